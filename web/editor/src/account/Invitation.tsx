import { ArtelError } from "@artel/client";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { api } from "../api";
import { describeError } from "../editor/words";
import { EmailInput, Form, type FormValues, NameInput, NewPasswordInput } from "../ui/Form";
import { HomeLink, Splash } from "../ui/Splash";
import { Door, useCode } from "./Door";
import { refreshSession, type User, useSession } from "./session";

const read = (code: string): Promise<User> => api.post("/auth/invitation", { body: { code } });

/** For a new account, and for one whose password was reset. */
export function Invitation(): ReactNode {
  const { code, outcome } = useCode(read);
  const current = useSession(({ user }) => user);
  if (!outcome) return <Splash title="Opening the invitation…" busy />;
  const { value: invited, error } = outcome;
  if (!invited) {
    const gone = error instanceof ArtelError && error.status === 404;
    return (
      <Splash title="This invitation cannot be used">
        <p>
          {gone
            ? "It was used, replaced or has expired. Ask an administrator for a new one."
            : describeError(error)}
        </p>
        <HomeLink />
      </Splash>
    );
  }
  const accept = async (value: FormValues): Promise<void> => {
    await api.post("/auth/accept", { body: { code, name: value("name"), password: value("password") } });
    await refreshSession();
    navigate("/", { replace: true });
  };
  return (
    <Door title="Choose your password">
      {current && current.id !== invited.id && (
        <p className="banner">
          This signs {current.name} out of this browser. Any unsent edits wait here until they sign in again.
        </p>
      )}
      <Form submit="Continue" focus onSubmit={accept}>
        <EmailInput value={invited.email ?? ""} readOnly autoComplete="username" />
        <NameInput defaultValue={invited.name} autoComplete="name" />
        <NewPasswordInput />
      </Form>
    </Door>
  );
}
