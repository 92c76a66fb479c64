import { ArtelError } from "@artel/client";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { Door, useCode } from "../account/Door";
import { SignInForm } from "../account/SignIn";
import { refreshSession } from "../account/session";
import { api } from "../api";
import { describeError } from "../editor/words";
import { Form, NameInput } from "../ui/Form";
import { HomeLink, Splash } from "../ui/Splash";

/** Someone who is signed in needs no name. */
async function enter(code: string, name?: string): Promise<void> {
  const { file } = await api.post("/auth/link", { body: { code, name } });
  await refreshSession();
  navigate(`/files/${file}`, { replace: true });
}

export function LinkEntry(): ReactNode {
  const { code, outcome } = useCode(enter);
  const [hasAccount, setHasAccount] = useState(false);
  const error = outcome?.error;
  if (!error) return <Splash title="Opening the link…" busy />;
  const { code: cause, status }: Partial<ArtelError> = error instanceof ArtelError ? error : {};
  if (cause !== "name-required") {
    return (
      <Splash title="This link cannot be used">
        <p>{status === 404 ? "It has expired or was withdrawn. Ask for a new one." : describeError(error)}</p>
        <HomeLink />
      </Splash>
    );
  }
  return (
    <Door title="A file was shared with you">
      {hasAccount ? (
        <SignInForm onSignedIn={() => enter(code)} />
      ) : (
        <Form submit="Open as a guest" focus onSubmit={(value) => enter(code, value("name"))}>
          <NameInput label="Your name" hint="Others see it by your cursor and comments" autoComplete="name" />
        </Form>
      )}
      <button type="button" className="button quiet" onClick={() => setHasAccount(!hasAccount)}>
        {hasAccount ? "Continue as a guest instead" : "I have an account"}
      </button>
    </Door>
  );
}
