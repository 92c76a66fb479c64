import type { Schemas } from "@artel/client/api";
import { type ReactNode, useId } from "react";
import { hasAccount, useSession } from "../account/session";
import { api } from "../api";
import { share } from "../share/ShareDialog";
import { ask, askIfSure, askName } from "../ui/dialogs";
import { LiveNote } from "../ui/LiveNote";
import type { MenuItem } from "../ui/Menu";
import { attempt, notify } from "../ui/Notices";
import { canAddTo, useTeams } from "./teams";

export type FileInfo = Schemas["File"];

/** A file's menu, on its card and beside its name in the editor. */
export function fileActions(file: FileInfo): (MenuItem | false)[] {
  const { id, name, canShare, canManage, trashedAt } = file;
  const { user } = useSession.getState();
  const restore = (): Promise<void> =>
    attempt("The file was not restored.", () => api.post("/files/{id}/restore", { id }));
  if (trashedAt) {
    const warning = `“${name}” goes with its comments and history. This cannot be undone.`;
    return [
      { label: "Restore", run: restore },
      {
        label: "Delete for good…",
        run: () => askIfSure("Delete this file?", "Delete", warning, () => api.delete("/files/{id}", { id })),
      },
    ];
  }
  const rename = (): void =>
    askName("Rename file", "Rename", name, (next) => api.patch("/files/{id}", { id, body: { name: next } }));
  const duplicate = (): Promise<void> =>
    attempt("No copy was made.", async () => {
      const project = canManage ? file.project : null;
      const copy = await api.post("/files/{id}/duplicate", { id, body: { project } });
      notify(`“${copy.name}” is in ${project ? "the same project" : "your drafts"}.`);
    });
  const move = (): void =>
    ask({
      title: "Move file",
      submit: "Move",
      content: <Destination file={file} />,
      run: (value) => api.post("/files/{id}/move", { id, body: { project: value("project") || null } }),
    });
  const trash = (): Promise<void> =>
    attempt("The file was not moved.", async () => {
      await api.post("/files/{id}/trash", { id });
      notify(`“${name}” is in the trash.`);
    });
  return [
    canShare && { label: "Share…", run: () => share(id) },
    canShare && { label: "Rename…", run: rename },
    user !== undefined && hasAccount(user) && { label: "Duplicate", run: duplicate },
    canManage && { label: "Move…", run: move },
    canManage && { label: "Move to trash", run: trash },
  ];
}

function Destination({ file }: { file: FileInfo }): ReactNode {
  const teams = useTeams();
  const id = useId();
  return (
    <>
      <div className="labelled">
        <label htmlFor={id}>Move to</label>
        {/* Made anew when the options come, so that it starts on the file's own project. */}
        <select
          key={String(!teams.value)}
          id={id}
          name="project"
          className="input"
          defaultValue={file.project ?? ""}
          required={!teams.value}
        >
          <option value="">{teams.value ? "My drafts" : "Loading…"}</option>
          {teams.value?.filter(canAddTo).map((team) => (
            <optgroup key={team.id} label={team.name}>
              {team.projects.map((project) => (
                <option key={project.id} value={project.id}>
                  {project.name}
                </option>
              ))}
            </optgroup>
          ))}
        </select>
      </div>
      <LiveNote of={teams} />
      <p className="muted">Its own members and links stay. A team reaches only the files in its projects.</p>
    </>
  );
}
