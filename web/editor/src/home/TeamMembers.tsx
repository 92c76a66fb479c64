import type { Schemas } from "@artel/client/api";
import type { ReactNode } from "react";
import { api, byName, useLive } from "../api";
import { AddPerson, RemoveButton, ROLE_NAMES, RoleSelect, TEAM_ROLES } from "../share/roles";
import { LiveNote } from "../ui/LiveNote";
import { attempt } from "../ui/Notices";
import { PersonRow } from "../ui/Person";
import { Page } from "./Page";
import { TeamLink } from "./TeamPages";
import type { Team } from "./teams";

export function TeamMembers({ team }: { team: Team }): ReactNode {
  const { id } = team;
  const members = useLive("teams", async (signal) =>
    (await api.all("/teams/{id}/members", { id, signal })).sort((a, b) => byName(a.user, b.user)),
  );
  const give = async (user: string, role: Schemas["TeamRole"]): Promise<void> => {
    await api.put("/teams/{id}/members/{user}", { id, user, body: { role } });
    await members.refresh();
  };
  const remove = (user: string): Promise<void> =>
    attempt("Nobody was removed.", () => api.delete("/teams/{id}/members/{user}", { id, user }));
  const admin = team.role === "admin";
  return (
    <Page title="Members" parent={<TeamLink team={team} />} narrow>
      <LiveNote of={members} />
      {admin && <AddPerson roles={TEAM_ROLES} onAdd={give} />}
      <ul className="rows ruled" aria-label="Members">
        {members.value?.map(({ user, email, role }) => (
          <PersonRow key={user.id} user={user} detail={email}>
            {admin ? (
              <>
                <RoleSelect
                  name={user.name}
                  roles={TEAM_ROLES}
                  role={role}
                  onChange={(next) => give(user.id, next)}
                />
                <RemoveButton name={user.name} onClick={() => remove(user.id)} />
              </>
            ) : (
              <span className="muted">{ROLE_NAMES[role]}</span>
            )}
          </PersonRow>
        ))}
      </ul>
    </Page>
  );
}
