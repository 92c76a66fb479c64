import { type ReactNode, useEffect, useState } from "react";
import { api } from "../api";
import { EmailInput, Form, type FormValues, Input } from "../ui/Form";
import { Door } from "./Door";
import { keptFiles, refreshSession } from "./session";

/** Stands in for whatever page was asked for, so signing in leads straight to it. */
export function SignIn(): ReactNode {
  const [unsent, setUnsent] = useState(false);
  useEffect(() => {
    void keptFiles().then((files) => setUnsent(files.some(({ unsavedBy }) => unsavedBy.length > 0)));
  }, []);
  return (
    <Door title="Sign in to Artel">
      {unsent && (
        <p className="banner">
          This browser holds unsent edits. They wait until their author signs in again.
        </p>
      )}
      <SignInForm />
      <p className="small-print">
        An administrator can invite you, or reset your password. On a new server, open the sign-in link that
        it printed.
      </p>
    </Door>
  );
}

export function SignInForm({ onSignedIn }: { onSignedIn?(): Promise<void> }): ReactNode {
  const signIn = async (value: FormValues): Promise<void> => {
    await api.post("/auth/sign-in", { body: { email: value("email"), password: value("password") } });
    await refreshSession();
    await onSignedIn?.();
  };
  return (
    <Form submit="Sign in" focus onSubmit={signIn}>
      <EmailInput autoComplete="username" />
      <Input label="Password" name="password" type="password" autoComplete="current-password" />
    </Form>
  );
}
