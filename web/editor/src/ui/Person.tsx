import type { ReactNode } from "react";
import { colorOf } from "../editor/presence";
import { initialOf } from "../letters";

interface Someone {
  id: string;
  name: string;
  kind: string;
}

export function Face({ user }: { user: Pick<Someone, "id" | "name"> }): ReactNode {
  return (
    <span
      className="face"
      style={{ background: colorOf(user) }}
      data-initial={initialOf(user.name)}
      aria-hidden
    />
  );
}

/** Guests choose their own names, so they are marked. */
export function PersonName({ user }: { user: Someone }): ReactNode {
  return (
    <span className="person-name">
      <strong>{user.name}</strong>
      {user.kind === "guest" && <span className="badge">Guest</span>}
    </span>
  );
}

interface PersonRowProps {
  user: Someone;
  detail: ReactNode;
  children?: ReactNode;
}

/** For a list with the class `rows`. */
export function PersonRow({ user, detail, children }: PersonRowProps): ReactNode {
  return (
    <li>
      <Face user={user} />
      <div className="row-text">
        <PersonName user={user} />
        <small>{detail}</small>
      </div>
      {children}
    </li>
  );
}
