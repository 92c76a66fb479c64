import type { ReactNode } from "react";
import { Route, Switch } from "wouter";
import { FilePage } from "./editor/FilePage";
import { Home } from "./home/Home";
import { HomeLink, Splash } from "./ui/Splash";

export function Routes(): ReactNode {
  return (
    <Switch>
      <Route path="/">
        <Home />
      </Route>
      <Route path="/files/:id">{({ id }) => <FilePage key={id} id={id} />}</Route>
      <Route>
        <Splash title="There is no such page">
          <HomeLink />
        </Splash>
      </Route>
    </Switch>
  );
}
