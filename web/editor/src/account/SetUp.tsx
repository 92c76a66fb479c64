import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api";
import { ask } from "../ui/dialogs";
import { EmailInput, NameInput, NewPasswordInput } from "../ui/Form";
import { refreshSession, type User } from "./session";

/** The first account. Any other is given its address by an administrator. */
export function needsSetUp({ pending, admin, email, kind }: User): boolean {
  return pending && admin && email === null && kind === "account";
}

function setUp(): void {
  ask({
    title: "Set up your account",
    submit: "Save",
    content: (
      <>
        <p>You are this server's administrator. Once you have a password, its printed link stops working.</p>
        <NameInput autoComplete="name" />
        <EmailInput autoComplete="username" />
        <NewPasswordInput />
      </>
    ),
    async run(value) {
      await api.post("/auth/set-up", {
        body: { name: value("name"), email: value("email"), password: value("password") },
      });
      await refreshSession();
    },
  });
}

export function SetUpPrompt(): ReactNode {
  return (
    <div className="banner welcome">
      <KeyRound />
      <p>
        <strong>Welcome to Artel.</strong> Start designing now, and choose a name and password when you like.
      </p>
      <button type="button" className="button" onClick={setUp}>
        Set up your account
      </button>
    </div>
  );
}
