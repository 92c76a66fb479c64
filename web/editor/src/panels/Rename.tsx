import type { ReactNode } from "react";
import type { Layer } from "../document/layer";
import { useEditor } from "../editor/context";
import { Field } from "../ui/Field";

export function Rename({ layer: { id, name } }: { layer: Layer }): ReactNode {
  const editor = useEditor();
  return (
    <Field
      label="Name"
      value={name}
      onCommit={(value) => value.trim() && editor.edit((tx) => tx.set(id, { name: value }))}
      onDone={() => editor.update({ renaming: undefined })}
    />
  );
}
