// The controls that a file's members and a team's members share.
import type { Schemas } from "@artel/client/api";
import { X } from "lucide-react";
import { type ReactNode, useId, useRef, useState } from "react";
import { api, useLive } from "../api";
import { EmailInput, Form, type FormValues } from "../ui/Form";
import { attempt } from "../ui/Notices";

export type Role = Schemas["Role"];
type AnyRole = Schemas["TeamRole"];

export const FILE_ROLES: readonly Role[] = ["view", "comment", "edit"];
export const TEAM_ROLES: readonly AnyRole[] = [...FILE_ROLES, "admin"];
export const ROLE_NAMES: Record<AnyRole, string> = {
  view: "Can view",
  comment: "Can comment",
  edit: "Can edit",
  admin: "Team admin",
};

export function RoleOptions({ roles }: { roles: readonly AnyRole[] }): ReactNode {
  return roles.map((role) => (
    <option key={role} value={role}>
      {ROLE_NAMES[role]}
    </option>
  ));
}

interface RoleSelectProps<R> {
  /** Whose role it is. */
  name: string;
  roles: readonly R[];
  role: R;
  onChange(role: R): Promise<void>;
}

export function RoleSelect<R extends AnyRole>({
  name,
  roles,
  role,
  onChange,
}: RoleSelectProps<R>): ReactNode {
  const [wanted, setWanted] = useState<R>();
  // Arrow keys step through the roles faster than the server answers, and the last step must stand.
  const queue = useRef(Promise.resolve());
  const choose = (next: R): void => {
    setWanted(next);
    const done = queue.current.then(async () => {
      await attempt("The role was not changed.", () => onChange(next));
      if (queue.current === done) setWanted(undefined);
    });
    queue.current = done;
  };
  return (
    <select
      className="input quiet"
      aria-label={`Role of ${name}`}
      value={wanted ?? role}
      onChange={({ target }) => choose(target.value as R)}
    >
      <RoleOptions roles={roles} />
    </select>
  );
}

export function RemoveButton({ name, onClick }: { name: string; onClick(): void }): ReactNode {
  return (
    <button
      type="button"
      className="icon-button"
      aria-label={`Remove ${name}`}
      title="Remove"
      onClick={onClick}
    >
      <X />
    </button>
  );
}

interface AddPersonProps<R> {
  roles: readonly R[];
  onAdd(user: string, role: R): Promise<void>;
}

/** Takes any account's address, and suggests those of teammates. */
export function AddPerson<R extends AnyRole>({ roles, onAdd }: AddPersonProps<R>): ReactNode {
  const list = useId();
  const known = useLive("teams", async (signal) => (await api.get("/users", { limit: 200, signal })).items);
  const add = async (value: FormValues): Promise<void> => {
    const email = value("email").trim();
    const [user] = (await api.get("/users", { email })).items;
    if (!user) throw new Error(`No account has the address ${email}. An administrator can invite them.`);
    await onAdd(user.id, value("role") as R);
  };
  return (
    <Form submit="Add" inline reset focus onSubmit={add}>
      <EmailInput
        label="Add someone by email"
        placeholder="name@example.com"
        list={list}
        autoComplete="off"
      />
      <datalist id={list}>
        {known.value?.map(
          ({ id, name, email, active }) => email && active && <option key={id} value={email} label={name} />,
        )}
      </datalist>
      <select className="input" name="role" aria-label="Their role" defaultValue="edit">
        <RoleOptions roles={roles} />
      </select>
    </Form>
  );
}
