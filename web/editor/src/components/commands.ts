import type { Command } from "../editor/commands";
import type { Editor } from "../editor/editor";
import { detachInstances } from "./detach";
import { canCombine, combineAsVariants, createComponent, goToMain } from "./mains";
import { hasOverrides, resetOverrides } from "./overrides";

const instances = ({ selected }: Editor): number => selected.filter(({ type }) => type === "instance").length;

export const COMPONENT_COMMANDS: readonly Command[] = [
  {
    label: "Create component",
    keys: ["Mod+Alt+K"],
    run: createComponent,
    enabled: (editor) => editor.canEdit && editor.selected.some(({ type }) => !type.startsWith("component")),
  },
  {
    label: "Combine as variants",
    keys: [],
    run: combineAsVariants,
    enabled: (editor) => editor.canEdit && canCombine(editor),
  },
  {
    label: "Go to main component",
    keys: [],
    run: (editor) => editor.selected[0] && void goToMain(editor, editor.selected[0]),
    enabled: (editor) => editor.selected.length === 1 && instances(editor) === 1,
  },
  {
    label: "Reset overrides",
    keys: [],
    run: resetOverrides,
    enabled: (editor) => editor.canEdit && hasOverrides(editor),
  },
  {
    label: "Detach instance",
    keys: ["Mod+Alt+B"],
    run: detachInstances,
    enabled: (editor) => editor.canEdit && instances(editor) > 0,
  },
];
