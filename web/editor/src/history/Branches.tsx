import { GitBranch, GitMerge, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { api, useLive } from "../api";
import { useEditor, useFileState } from "../editor/context";
import { askIfSure, askName } from "../ui/dialogs";
import { IconButton } from "../ui/IconButton";
import { Menu, type MenuItem } from "../ui/Menu";
import { attempt } from "../ui/Notices";
import { When } from "../ui/When";
import { review } from "./Review";
import { type Branch, type Lineage, savedSeq, useLineage, usePreview } from "./state";

export function Branches(): ReactNode {
  const editor = useEditor();
  const lineage = useLineage(editor.file.id).value;
  return lineage ? <BranchList {...lineage} /> : null;
}

function BranchList({ main, branch: open }: Lineage): ReactNode {
  const editor = useEditor();
  const { id } = main;
  const [, navigate] = useLocation();
  const [withArchived, setWithArchived] = useState(false);
  const branches =
    useLive(`history:${id}`, (signal) => api.all("/files/{id}/branches", { id, signal })).value ?? [];
  const isShown = (branch: Branch): boolean => withArchived || !branch.archivedAt || branch.id === open?.id;
  const hidden = branches.filter((branch) => !isShown(branch)).length;
  const create = (): void =>
    askName("New branch", "Create", "", async (name) => {
      await savedSeq(editor);
      navigate(`/files/${(await api.post("/files/{id}/branches", { id, body: { name } })).id}`);
    });
  const actions = ({ id: branch, name, archivedAt }: Branch): (MenuItem | false)[] => {
    const change = (body: { name?: string; archived?: boolean }): Promise<unknown> =>
      api.patch("/files/{id}/branches/{branch}", { id, branch, body });
    const remove = async (): Promise<void> => {
      await api.delete("/files/{id}/branches/{branch}", { id, branch });
      if (branch === open?.id) navigate(`/files/${id}`);
    };
    const warning = `“${name}” goes with its comments and versions. This cannot be undone.`;
    if (main.role !== "edit") return [];
    return [
      !archivedAt &&
        branch === open?.id && { label: "Update from main…", run: () => review(editor, open, "update") },
      {
        label: "Rename…",
        run: () => askName("Rename branch", "Rename", name, (next) => change({ name: next })),
      },
      {
        label: archivedAt ? "Reopen" : "Archive",
        run: () => attempt("The branch was not changed.", () => change({ archived: !archivedAt })),
      },
      archivedAt !== null &&
        main.canShare && {
          label: "Delete for good…",
          run: () => askIfSure("Delete this branch?", "Delete", warning, remove),
        },
    ];
  };
  return (
    <section>
      <div className="section-header">
        <h2>Branches</h2>
        {main.role === "edit" && !open && <IconButton icon={Plus} label="New branch" onClick={create} />}
      </div>
      <ul className="entries" aria-label="Branches">
        {branches.length > 0 && (
          <li>
            <Link href={`/files/${id}`} aria-current={!open || undefined}>
              <strong>Main file</strong>
            </Link>
          </li>
        )}
        {branches.filter(isShown).map((branch) => (
          <li key={branch.id}>
            <Link href={`/files/${branch.id}`} aria-current={branch.id === open?.id || undefined}>
              <strong>{branch.name}</strong>
              <small>
                {branch.archivedAt && (branch.mergedAt ? "Merged " : "Archived ")}
                <When time={branch.archivedAt ?? branch.updatedAt} /> · {branch.createdBy.name}
              </small>
            </Link>
            <Menu label="Branch actions" items={actions(branch)} />
          </li>
        ))}
      </ul>
      {hidden > 0 && (
        <button type="button" className="hint" onClick={() => setWithArchived(true)}>
          Show {hidden} archived
        </button>
      )}
    </section>
  );
}

/** In the top bar of a branch. */
export function BranchBar(): ReactNode {
  const editor = useEditor();
  const revoked = useFileState(({ status }) => status === "revoked");
  const { main, branch } = useLineage(editor.file.id).value ?? {};
  const preview = usePreview();
  if (!main || !branch || revoked) return null;
  return (
    <>
      <Link href={`/files/${main.id}`} className="badge branch-of" title="Open the main file">
        <GitBranch className="small" />
        <span>
          {branch.archivedAt ? "Archived branch" : "Branch"} of {main.name}
        </span>
      </Link>
      {!branch.archivedAt && !preview && (
        <button type="button" className="button" onClick={() => review(editor, branch, "merge")}>
          <GitMerge /> Review
        </button>
      )}
    </>
  );
}
