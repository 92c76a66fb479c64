// The open file's name, role and sharing, in the editor's top bar.
import { ChevronDown } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { api, useLive } from "../api";
import { useEditor, useFileState } from "../editor/context";
import { fileActions } from "../home/fileActions";
import { Menu } from "../ui/Menu";
import { notify } from "../ui/Notices";
import type { Role } from "./roles";
import { share } from "./ShareDialog";

const NEW_ROLE: Record<Role, string> = {
  view: "You can now only view this file.",
  comment: "You can now view this file and comment on it.",
  edit: "You can now edit this file.",
};

export function FileName(): ReactNode {
  const { file } = useEditor();
  const { id } = file;
  const role = useFileState((each) => each.role);
  const revoked = useFileState(({ status }) => status === "revoked");
  const opened = useFileState((each) => each.name);
  const info = useLive(revoked ? undefined : `file:${id}`, (signal) =>
    api.get("/files/{id}", { id, signal }),
  ).value;
  const name = info?.name ?? opened;
  useEffect(() => {
    let known = file.role;
    return file.on("status", () => {
      if (file.role !== known) notify(NEW_ROLE[file.role]);
      known = file.role;
    });
  }, [file]);
  return (
    <div className="file-name">
      <title>{`${name} – Artel`}</title>
      <Link href="/">Files</Link>
      <span aria-hidden>/</span>
      <h1>{name}</h1>
      {info && (
        <Menu label="File actions" items={fileActions(info)}>
          <ChevronDown className="small" />
        </Menu>
      )}
      {(revoked || role !== "edit") && (
        <span className="badge">{role === "comment" && !revoked ? "Can comment" : "View only"}</span>
      )}
    </div>
  );
}

export function ShareButton(): ReactNode {
  const { id } = useEditor().file;
  const revoked = useFileState(({ status }) => status === "revoked");
  return (
    <button type="button" className="button primary" disabled={revoked} onClick={() => share(id)}>
      Share
    </button>
  );
}
