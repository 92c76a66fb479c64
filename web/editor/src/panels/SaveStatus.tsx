import { CloudAlert, CloudCheck, CloudOff, CloudUpload } from "lucide-react";
import type { ReactNode } from "react";
import { useFileState } from "../editor/context";
import { saveState } from "../editor/words";
import { Tip } from "../ui/IconButton";

const ICONS = { saved: CloudCheck, saving: CloudUpload, offline: CloudOff, failing: CloudAlert };

export function SaveStatus(): ReactNode {
  const { kind, label, detail } = saveState({
    status: useFileState((file) => file.status),
    unsaved: useFileState((file) => file.unsaved),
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
