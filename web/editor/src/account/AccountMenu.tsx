import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { ask } from "../ui/dialogs";
import { Menu } from "../ui/Menu";
import { attempt } from "../ui/Notices";
import { Face } from "../ui/Person";
import { needsSetUp } from "./SetUp";
import { hasAccount, signOut, type User } from "./session";
import { sendUnsent, UnsentList } from "./unsent";

export function AccountMenu({ user }: { user: User }): ReactNode {
  const items = [
    { label: "Account settings", run: () => navigate("/account") },
    { label: "Sign out", run: () => attempt("You are still signed in.", () => leave(user)) },
  ];
  return (
    <Menu label={`Account: ${user.name}`} items={items}>
      <Face user={user} />
      <span className="account-name">{user.name}</span>
      <ChevronDown className="small" />
    </Menu>
  );
}

/** Asks first if anything would be left behind. */
async function leave(user: User): Promise<void> {
  const unsent = await sendUnsent(user.id);
  const go = async (): Promise<void> => {
    await signOut();
    navigate("/");
  };
  if (unsent.length === 0 && hasAccount(user) && !needsSetUp(user)) return go();
  ask({
    title: "Sign out?",
    submit: "Sign out",
    danger: true,
    content: (
      <>
        {needsSetUp(user) && (
          <p>You have no password yet. To come back you need the link that the server prints.</p>
        )}
        {!hasAccount(user) && <p>A guest cannot sign in again. Opening a link makes you a new guest.</p>}
        {unsent.length > 0 && (
          <>
            <p>
              Some of your edits could not be sent.{" "}
              {hasAccount(user)
                ? "They wait in this browser until you sign in again."
                : "They will be lost unless you download them."}
            </p>
            <UnsentList files={unsent} />
          </>
        )}
      </>
    ),
    run: go,
  });
}
