import { ChevronRight, Eye, EyeOff, Lock, LockOpen } from "lucide-react";
import { type DragEvent, type KeyboardEvent, type MouseEvent, type ReactNode, useState } from "react";
import { toggle } from "../../actions/arrange";
import { isInner } from "../../document/inner";
import { isFrame } from "../../document/layer";
import { useAtRest, useCanEdit, useEditor, useEditorState } from "../../editor/context";
import { isFocusByKeyboard } from "../../editor/keys";
import { Rename } from "../Rename";
import { iconOf } from "./icons";
import { DRAG_TYPE, type DropZone, dropSelection, type Row, takesDrop } from "./rows";

interface LayerRowProps {
  row: Row;
  top: number;
  selected: boolean;
  /** Tab stops at one row, and the arrow keys lead to the others. */
  tabbable: boolean;
  /** Undefined for a layer without children. */
  expanded: boolean | undefined;
  onToggle(): void;
  onPick(event: MouseEvent): void;
}

const INDENT = 14;
const DEEPEST_INDENT = 10;

export function LayerRow({
  row: { id, depth },
  top,
  selected,
  tabbable,
  expanded,
  onToggle,
  onPick,
}: LayerRowProps): ReactNode {
  const editor = useEditor();
  const canEdit = useCanEdit();
  const layer = useAtRest(() => editor.model.layer(id));
  const renaming = useEditorState((state) => state.renaming === id);
  const [zone, setZone] = useState<DropZone>();
  if (!layer) return null;

  const Icon = iconOf(layer);
  const claim = (): void => {
    if (!selected) editor.select([id]);
  };
  const zoneOf = ({ clientY, currentTarget }: DragEvent): DropZone => {
    const { y, height } = currentTarget.getBoundingClientRect();
    const part = (clientY - y) / height;
    const holds = isFrame(layer) || layer.type === "group";
    if (holds && part > 0.25 && (part < 0.75 || expanded)) return "inside";
    return part < 0.5 ? "above" : "below";
  };
  const flag = (key: "hidden" | "locked", label: string, icon: ReactNode): ReactNode => (
    <button
      type="button"
      className="icon-button flag"
      aria-label={label}
      aria-pressed={layer[key]}
      tabIndex={-1}
      disabled={!canEdit}
      onDoubleClick={(event) => event.stopPropagation()}
      onClick={(event) => {
        event.stopPropagation();
        toggle(editor, [layer], key);
      }}
    >
      {icon}
    </button>
  );
  // After a click on a row the arrow keys nudge its layer, as in Figma.
  const pressed = (event: KeyboardEvent): void => {
    const { key, currentTarget: row } = event;
    if (event.target !== row || !isFocusByKeyboard()) return;
    const neighbour = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[key];
    if (neighbour instanceof HTMLElement) neighbour.focus();
    else if (key === (expanded ? "ArrowLeft" : "ArrowRight") && expanded !== undefined) onToggle();
    else if (key === " ") editor.toggleSelected(id);
    else if (key === "Enter" && !selected) claim();
    else if (!key.startsWith("Arrow")) return;
    event.preventDefault();
  };

  return (
    <div
      className="layer-row"
      role="treeitem"
      tabIndex={tabbable ? 0 : -1}
      aria-label={layer.name}
      aria-level={depth + 1}
      aria-selected={selected}
      aria-expanded={expanded}
      data-type={layer.type}
      data-inner={isInner(id) || undefined}
      data-hidden={layer.hidden || undefined}
      data-drop={zone}
      style={{ top, paddingLeft: Math.min(depth, DEEPEST_INDENT) * INDENT }}
      draggable={canEdit && !renaming && !isInner(id)}
      onClick={onPick}
      onKeyDown={pressed}
      onFocus={({ currentTarget: row }) => row.toggleAttribute("data-walked", row.matches(":focus-visible"))}
      onContextMenu={claim}
      onDoubleClick={() => canEdit && editor.update({ renaming: id })}
      onPointerEnter={() => editor.update({ hovered: id })}
      onPointerLeave={() => editor.update({ hovered: undefined })}
      onDragStart={(event) => {
        claim();
        event.dataTransfer.setData(DRAG_TYPE, id);
      }}
      onDragOver={(event) => {
        if (!event.dataTransfer.types.includes(DRAG_TYPE) || !takesDrop(editor, id)) return;
        event.preventDefault();
        setZone(zoneOf(event));
      }}
      onDragLeave={() => setZone(undefined)}
      onDrop={(event) => {
        setZone(undefined);
        if (event.dataTransfer.types.includes(DRAG_TYPE)) dropSelection(editor, id, zoneOf(event));
      }}
    >
      <button
        type="button"
        className="twisty"
        aria-label={expanded ? "Collapse" : "Expand"}
        tabIndex={-1}
        disabled={expanded === undefined}
        onDoubleClick={(event) => event.stopPropagation()}
        onClick={(event) => {
          event.stopPropagation();
          onToggle();
        }}
      >
        <ChevronRight className="small" />
      </button>
      <Icon className="kind" />
      {renaming ? <Rename layer={layer} /> : <span className="name">{layer.name}</span>}
      {flag("locked", "Locked", layer.locked ? <Lock /> : <LockOpen />)}
      {flag("hidden", "Hidden", layer.hidden ? <EyeOff /> : <Eye />)}
    </div>
  );
}
