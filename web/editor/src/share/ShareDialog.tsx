import "./share.css";
import type { Schemas } from "@artel/client/api";
import type { ReactNode } from "react";
import { api, byName, useLive } from "../api";
import { Dialog } from "../ui/Dialog";
import { closeDialog, showDialog } from "../ui/dialogs";
import { CopyField } from "../ui/Form";
import { LiveNote } from "../ui/LiveNote";
import { attempt } from "../ui/Notices";
import { PersonRow } from "../ui/Person";
import { Links } from "./Links";
import { AddPerson, FILE_ROLES, RemoveButton, ROLE_NAMES, type Role, RoleSelect } from "./roles";

type Member = Schemas["Member"];

const WAYS: Record<Member["via"], string | undefined> = {
  owner: "Owner",
  file: undefined,
  team: "Through the team",
  link: "By a link",
  grant: "Through an application",
};

export function share(id: string): void {
  showDialog(<ShareDialog id={id} />);
}

function ShareDialog({ id }: { id: string }): ReactNode {
  const file = useLive(`file:${id}`, (signal) => api.get("/files/{id}", { id, signal }));
  const { name, role, canShare = false } = file.value ?? {};
  return (
    <Dialog title={name ? `Share “${name}”` : "Share"} onClose={closeDialog}>
      <div className="share">
        <LiveNote of={file} />
        {role && !canShare && (
          <p className="muted">Only an editor who is a member of this file or its team can share it.</p>
        )}
        {role && role !== "view" && <Members id={id} canShare={canShare} />}
        {canShare && <Links id={id} />}
        {role && (
          <section>
            <h3>For those who have access already</h3>
            <CopyField label="The file's address" value={`${location.origin}/files/${id}`} />
          </section>
        )}
      </div>
    </Dialog>
  );
}

function Members({ id, canShare }: { id: string; canShare: boolean }): ReactNode {
  const members = useLive(`members:${id}`, async (signal) =>
    (await api.all("/files/{id}/members", { id, signal })).sort(
      (a, b) => Number(b.via === "owner") - Number(a.via === "owner") || byName(a.user, b.user),
    ),
  );
  const give = async (user: string, role: Role): Promise<void> => {
    await api.put("/files/{id}/members/{user}", { id, user, body: { role } });
    await members.refresh();
  };
  const remove = (user: string): Promise<void> =>
    attempt("Nobody was removed.", () => api.delete("/files/{id}/members/{user}", { id, user }));
  return (
    <section>
      {canShare && <AddPerson roles={FILE_ROLES} onAdd={give} />}
      <ul className="rows members" aria-label="People with access">
        {members.value?.map(({ user, email, role, fileRole, via }) => {
          // Their own role in the file can be changed, but a higher one from elsewhere is what counts.
          const editable = canShare && fileRole !== null && via !== "owner";
          const way =
            editable && via !== "file" ? `${WAYS[via]}: ${ROLE_NAMES[role].toLowerCase()}` : WAYS[via];
          return (
            <PersonRow key={user.id} user={user} detail={[email, way].filter(Boolean).join(" · ")}>
              {editable ? (
                <RoleSelect
                  name={user.name}
                  roles={FILE_ROLES}
                  role={fileRole}
                  onChange={(next) => give(user.id, next)}
                />
              ) : (
                <span className="muted">{ROLE_NAMES[role]}</span>
              )}
              {editable || (canShare && via === "link") ? (
                <RemoveButton name={user.name} onClick={() => remove(user.id)} />
              ) : (
                canShare && <span className="no-button" />
              )}
            </PersonRow>
          );
        })}
      </ul>
    </section>
  );
}
