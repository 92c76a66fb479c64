import { placementIn } from "../actions/transform";
import { contains, middleOf, type Point, translation } from "../document/geometry";
import { frameAt } from "../document/hit";
import { deriveInstance } from "../document/instance";
import { isFrame, type Layer, readLayer } from "../document/layer";
import type { Model } from "../document/model";
import type { Editor } from "../editor/editor";
import { titleOf } from "./variants";

/** The component, with every component and layer that its instances show. */
export function sourcesOf(model: Model, component: string): Set<string> {
  const sources = new Set<string>();
  deriveInstance(model, readLayer("", "", { type: "instance", component }), sources, true);
  return sources;
}

/** Puts an instance around a point of the page, or else in the middle of the selected frame or the view. */
export function placeInstance(editor: Editor, id: string, at?: Point): void {
  const { model, state } = editor;
  const component = model.layer(id);
  if (component?.type !== "component" || !state.loaded) return;
  const frame = at ? undefined : selectedFrameInView(editor);
  const middle = at ?? middleOf(frame ? model.bounds([frame]) : editor.view);
  const parent = hostFor(model, id, frame?.id ?? frameAt(model, state.page, middle)) ?? state.page;
  const corner = {
    x: Math.round(middle.x - component.width / 2),
    y: Math.round(middle.y - component.height / 2),
  };
  editor.create((tx) => {
    const place = placementIn(model, parent, translation(corner));
    const props = { type: "instance", component: id, name: titleOf(model, component), ...place };
    return tx.create({ parent, props });
  });
}

/** The closest frame from `wanted` upward that is no set, and where the instance would not contain itself. */
function hostFor(model: Model, component: string, wanted: string): string | undefined {
  const sources = sourcesOf(model, component);
  const chain = [...model.layers([wanted]), ...model.ancestors(wanted)];
  const outside = chain.slice(chain.findLastIndex(({ id }) => sources.has(id)) + 1);
  return outside.find((layer) => isFrame(layer) && layer.type !== "componentSet")?.id;
}

function selectedFrameInView({ model, selected, view }: Editor): Layer | undefined {
  const chain = selected[0] ? [selected[0], ...model.ancestors(selected[0].id)] : [];
  // What lies inside an instance takes no children.
  const frame = chain.slice(chain.findLastIndex(({ type }) => type === "instance") + 1).find(isFrame);
  return frame && contains(view, middleOf(model.bounds([frame]))) ? frame : undefined;
}
