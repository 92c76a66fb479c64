import type { ReactNode } from "react";
import { Redirect, Route, Switch } from "wouter";
import { Invitation } from "./account/Invitation";
import { SignIn } from "./account/SignIn";
import { useSession } from "./account/session";
import { FilePage } from "./editor/FilePage";
import { Home } from "./home/Home";
import { LinkEntry } from "./share/LinkEntry";
import { Dialogs } from "./ui/dialogs";
import { Splash } from "./ui/Splash";

export function Routes(): ReactNode {
  return (
    <Switch>
      <Route path="/invitation">
        <Invitation />
      </Route>
      <Route path="/link">
        <LinkEntry />
      </Route>
      <Route>
        <SignedIn />
      </Route>
    </Switch>
  );
}

/** A file starts to open before the server has said who is signed in, and opens offline if it never does. */
function SignedIn(): ReactNode {
  const { status, user, unreachable } = useSession();
  if (status === "signed-out") return <SignIn />;
  if (status === "changing") return <Splash title="One moment…" busy />;
  return (
    <>
      <Switch>
        <Route path="/files/:id">{({ id }) => <FilePage key={id} id={id} />}</Route>
        <Route path="/sign-in">{status === "signed-in" ? <Redirect to="/" replace /> : <SignIn />}</Route>
        <Route>
          {user ? (
            <Home user={user} />
          ) : (
            <Splash title={unreachable ? "The server cannot be reached" : "Loading…"} busy={!unreachable}>
              {unreachable && <p>Artel keeps trying.</p>}
            </Splash>
          )}
        </Route>
      </Switch>
      <Dialogs />
    </>
  );
}
