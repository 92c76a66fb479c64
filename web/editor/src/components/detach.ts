import type { PropsInput, Transaction } from "@artel/client";
import { deriveInstance, entriesOf, listEntries, refitted, withFields } from "../document/instance";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import type { Fields } from "../document/values";
import type { Editor } from "../editor/editor";
import { notify } from "../ui/Notices";

/** Turns the selected instances into frames that look the same. Instances nested in them stay instances. */
export function detachInstances(editor: Editor): void {
  const { model, file, selected } = editor;
  const frames = new Map<string, string>();
  editor.edit((tx) => {
    for (const instance of selected.filter(({ type }) => type === "instance")) {
      if (!file.get(instance.id)) notify("Detach the outer instance first.");
      else if (deriveInstance(model, instance, new Set()).broken)
        notify("An instance that cannot be drawn cannot be detached. Swap it for another component.");
      else frames.set(instance.id, detach(tx, model, instance));
    }
  });
  editor.select(selected.map(({ id }) => frames.get(id) ?? id));
}

/** An object's type is fixed, so a new frame takes the instance's place. */
function detach(tx: Transaction, model: Model, instance: Layer): string {
  const entries = entriesOf(instance.props);
  const copyChildren = (from: string, parent: string): void => {
    for (const { id, type } of model.children(from)) {
      const [stored, fields] = [model.storedProps(id), entries.get(id)];
      const props = fields ? refitted(withFields(stored, fields)) : stored;
      if (type === "instance") tx.create({ parent, props: handedDown(props, id, instance.props) });
      else {
        const frame = (type === "component" || type === "componentSet") && { type: "frame" };
        copyChildren(id, tx.create({ parent, props: { ...withoutNulls(props), ...frame } }));
      }
    }
  };
  const dropped = ["component", "description", ...listEntries(instance.props).map(({ key }) => key)];
  const frame = tx.create({
    parent: instance.parent,
    index: model.childIds(instance.parent).indexOf(instance.id),
    props: {
      ...withoutNulls(instance.props),
      ...Object.fromEntries(dropped.map((key) => [key, undefined])),
      type: "frame",
    },
  });
  copyChildren(String(instance.props.component), frame);
  tx.delete(instance.id);
  return frame;
}

/** A nested instance takes over the entries that the outer one had for its layers. */
function handedDown(nested: Fields, id: string, outer: Fields): PropsInput {
  const props: Record<string, unknown> = { ...nested };
  for (const { kind, path, field, value } of listEntries(outer)) {
    if (!path.startsWith(`${id};`)) continue;
    const inner = path.slice(id.length + 1);
    props[`override/${inner}/${field}`] = undefined;
    props[`${kind}/${inner}/${field}`] = value;
    if (field !== "text") continue;
    for (const outdated of ["glyphs", "textRuns"].flatMap((name) => [
      `derived/@/${name}`,
      `override/@/${name}`,
    ]))
      if (!(outdated.replace("@", path) in outer)) props[outdated.replace("@", inner)] = undefined;
  }
  return props as PropsInput;
}

/** Null stands for "none" only where something could be inherited. */
function withoutNulls(props: Fields): PropsInput {
  return Object.fromEntries(
    Object.entries(props).map(([key, value]) => [key, value ?? undefined]),
  ) as PropsInput;
}
