import type { ReactNode } from "react";
import { api, useLive } from "../api";
import { CopyField, Form, type FormValues } from "../ui/Form";
import { attempt } from "../ui/Notices";
import { fullTime } from "../ui/When";
import { FILE_ROLES, ROLE_NAMES, type Role, RoleOptions } from "./roles";

const HOUR_MS = 3_600_000;
const LIVES: Record<string, number> = {
  "Never expires": 0,
  "For an hour": HOUR_MS,
  "For a day": 24 * HOUR_MS,
  "For 7 days": 7 * 24 * HOUR_MS,
  "For 30 days": 30 * 24 * HOUR_MS,
};

export function Links({ id }: { id: string }): ReactNode {
  const links = useLive(`members:${id}`, async (signal) =>
    (await api.all("/files/{id}/links", { id, signal })).sort(
      (a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt),
    ),
  );
  const create = async (value: FormValues): Promise<void> => {
    const life = Number(value("life"));
    const expiresAt = life > 0 ? new Date(Date.now() + life).toISOString() : null;
    await api.post("/files/{id}/links", { id, body: { role: value("role") as Role, expiresAt } });
    await links.refresh();
  };
  const withdraw = (link: string): Promise<void> =>
    attempt("The link still works.", () => api.delete("/files/{id}/links/{link}", { id, link }));
  return (
    <section>
      <h3>Links</h3>
      <p className="muted">Anyone who has a link gets in, with no account.</p>
      <Form submit="Create link" inline onSubmit={create}>
        <select className="input" name="role" aria-label="The link's role">
          <RoleOptions roles={FILE_ROLES} />
        </select>
        <select className="input" name="life" aria-label="How long the link works">
          {Object.entries(LIVES).map(([label, ms]) => (
            <option key={label} value={ms}>
              {label}
            </option>
          ))}
        </select>
      </Form>
      <ul className="links" aria-label="Links">
        {links.value?.map(({ id: link, role, url, expiresAt }) => {
          const expired = expiresAt !== null && Date.parse(expiresAt) <= Date.now();
          return (
            <li key={link}>
              <div>
                <strong>{ROLE_NAMES[role]}</strong>
                <span className="muted">
                  {expiresAt && `${expired ? "Expired" : "Until"} ${fullTime(expiresAt)}`}
                </span>
                <button type="button" className="button quiet" onClick={() => withdraw(link)}>
                  {expired ? "Remove" : "Withdraw"}
                </button>
              </div>
              {!expired && <CopyField label={`Link to ${role}`} value={url} />}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
