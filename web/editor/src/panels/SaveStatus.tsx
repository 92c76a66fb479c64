import { CloudAlert, CloudCheck, CloudOff, CloudUpload } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useEditorState, useFileState } from "../editor/context";
import { saveState } from "../editor/words";
import { Tip } from "../ui/IconButton";

const ICONS = { saved: CloudCheck, saving: CloudUpload, offline: CloudOff, failing: CloudAlert };

export function SaveStatus(): ReactNode {
  const { kind, label, detail } = saveState({
    status: useFileState((file) => file.status),
    unsaved: useUnsaved(),
    problems: useFileState((file) => file.problems),
  });
  const Icon = ICONS[kind];
  return (
    <Tip text={detail}>
      <output className="save-status" aria-label="Save status" data-kind={kind}>
        <Icon />
        {label}
      </output>
    </Tip>
  );
}

/** While all is well only "none or some" is shown, and a drag counts as unsaved until it ends, lest that flicker. */
function useUnsaved(): number {
  const dragging = useEditorState((state) => state.dragging);
  const wasUnsaved = useRef(false);
  return useFileState(({ status, problems, unsaved }) => {
    wasUnsaved.current = unsaved > 0 || (dragging && wasUnsaved.current);
    return status === "online" && problems.length === 0 ? Number(wasUnsaved.current) : unsaved;
  });
}
