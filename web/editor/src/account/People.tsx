import type { Schemas } from "@artel/client/api";
import { UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, byName, useLive } from "../api";
import { Page } from "../home/Page";
import { Dialog } from "../ui/Dialog";
import { ask, askIfSure, closeDialog, showDialog } from "../ui/dialogs";
import { CopyField, EmailInput, NameInput } from "../ui/Form";
import { LiveNote } from "../ui/LiveNote";
import { Menu, type MenuItem } from "../ui/Menu";
import { attempt } from "../ui/Notices";
import { PersonRow } from "../ui/Person";
import { fullTime } from "../ui/When";
import type { User } from "./session";

/** More rows than this are reached with the filter. */
const MOST_SHOWN = 200;

/** Every account, for administrators. */
export function People({ me }: { me: User }): ReactNode {
  const people = useLive("users", async (signal) => (await api.all("/users", { signal })).sort(byName));
  const [filter, setFilter] = useState("");
  const wanted = filter.trim().toLowerCase();
  const found = (people.value ?? []).filter(({ name, email }) =>
    `${name} ${email ?? ""}`.toLowerCase().includes(wanted),
  );
  const actions = (
    <>
      <input
        className="input filter"
        type="search"
        aria-label="Filter people"
        placeholder="Filter by name or email"
        value={filter}
        onChange={({ target }) => setFilter(target.value)}
      />
      <button type="button" className="button primary" onClick={invite}>
        <UserPlus /> Invite
      </button>
    </>
  );
  return (
    <Page title="People" actions={actions} narrow>
      <LiveNote of={people} />
      <ul className="rows ruled" aria-label="People">
        {found.slice(0, MOST_SHOWN).map((user) => (
          <PersonRow key={user.id} user={user} detail={user.email}>
            {user.admin && <span className="badge">Administrator</span>}
            {!user.active && <span className="badge plain">Deactivated</span>}
            {user.active && user.pending && <span className="badge plain">No password yet</span>}
            <Menu label={`Actions for ${user.name}`} items={actionsFor(user, me)} />
          </PersonRow>
        ))}
      </ul>
      {found.length > MOST_SHOWN && (
        <p className="muted">Filter to find the other {found.length - MOST_SHOWN}.</p>
      )}
    </Page>
  );
}

function invite(): void {
  ask({
    title: "Invite someone",
    submit: "Invite",
    content: (
      <>
        <NameInput />
        <EmailInput autoComplete="off" />
      </>
    ),
    async run(value) {
      await sendInvitation(
        await api.post("/users", { body: { name: value("name"), email: value("email") } }),
      );
    },
  });
}

async function sendInvitation(user: User): Promise<void> {
  showInvitation(user, await api.post("/users/{id}/invitation", { id: user.id }));
}

function showInvitation({ name, email }: User, { url, mailed, expiresAt }: Schemas["Invitation"]): void {
  showDialog(
    <Dialog title="Invitation" onClose={closeDialog}>
      <div className="form">
        <p>
          {mailed ? `This link is being mailed to ${email}.` : `Send this link to ${name}.`} It lets them
          choose a password, and works once{expiresAt && `, until ${fullTime(expiresAt)}`}.
        </p>
        <CopyField label="Invitation link" value={url} />
      </div>
    </Dialog>,
  );
}

function actionsFor(user: User, me: User): (MenuItem | false)[] {
  const { id, name, email, admin, active, pending } = user;
  const change = (body: Schemas["UserChange"]): Promise<User> => api.patch("/users/{id}", { id, body });
  const other = id !== me.id;
  const reachable = other && active && email !== null;
  const edit = (): void =>
    ask({
      title: "Edit account",
      submit: "Save",
      content: (
        <>
          <NameInput defaultValue={name} />
          {email !== null && <EmailInput defaultValue={email} autoComplete="off" />}
        </>
      ),
      run: (value) => change({ name: value("name"), email: value("email") || undefined }),
    });
  const reset = (): void =>
    askIfSure(
      "Reset the password?",
      "Reset",
      `${name} is signed out everywhere, and needs a new link.`,
      async () => showInvitation(user, await api.post("/users/{id}/reset", { id })),
    );
  const deactivate = (): void =>
    askIfSure(
      "Deactivate this account?",
      "Deactivate",
      `${name} loses all access at once. Their work stays.`,
      () => change({ active: false }),
    );
  return [
    { label: "Edit…", run: edit },
    reachable &&
      pending && {
        label: "Invite again",
        run: () => attempt("No invitation was made.", () => sendInvitation(user)),
      },
    reachable && !pending && { label: "Reset password…", run: reset },
    other && {
      label: admin ? "Remove as administrator" : "Make administrator",
      run: () => attempt("Nothing was changed.", () => change({ admin: !admin })),
    },
    other && active && { label: "Deactivate…", run: deactivate },
    !active && {
      label: "Reactivate",
      run: () => attempt("Nothing was changed.", () => change({ active: true })),
    },
  ];
}
