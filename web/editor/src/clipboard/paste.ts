import { Copier, referencesOf, withInstances } from "../actions/copies";
import { areBoards, besideBoards } from "../actions/duplicate";
import { placementIn } from "../actions/transform";
import { type Box, middleOf, multiply, overlaps, type Point, translation } from "../document/geometry";
import { frameAt } from "../document/hit";
import { storedId } from "../document/inner";
import { isFrame } from "../document/layer";
import { asString } from "../document/values";
import type { Editor } from "../editor/editor";
import { measureText } from "../scene/text";
import { whole } from "../tools/constrain";
import { LONGEST_TEXT, TEXT_LOOK } from "../tools/text";
import { notify } from "../ui/Notices";
import type { Clipping } from "./clipping";
import { importAssets, importDefinitions, shelfOf } from "./imports";

interface Landing {
  parent: string;
  /** From where the layers were on their page. */
  by: Point;
}

/** Longer lines of pasted text wrap. */
const WIDEST_TEXT = 600;

/** One undo step. With `at`, the layers' corner goes to that point of the page. */
export async function pasteLayers(editor: Editor, clipping: Clipping, at?: Point): Promise<void> {
  const { model, file } = editor;
  const foreign = clipping.file !== file.id;
  const landings = landingsFor(editor, clipping, at);
  const missing = foreign ? await importAssets(editor, clipping) : 0;
  const revived = foreign ? new Set<string>() : await cutComponents(editor, clipping);
  const shelf = foreign && clipping.definitions.length > 0 && shelfOf(editor);
  // Offline the shelf may be out of reach, and the definitions are then made anew.
  if (shelf) await file.loadPage(shelf).catch(() => undefined);

  const pasted: string[] = [];
  editor.edit((tx) => {
    const copier = new Copier(tx);
    if (foreign) importDefinitions(editor, tx, copier, clipping);
    for (const { parent, by } of landings) {
      for (const { tree, toPage } of clipping.layers) {
        const props = placementIn(model, parent, multiply(translation(by), toPage));
        const made = withInstances(tree, (id) => foreign || revived.has(id));
        pasted.push(copier.create(made, { parent, props }, revived));
      }
      copier.link((id) => (foreign ? undefined : id));
      revived.clear();
    }
  });
  editor.select(pasted);
  editor.reveal(editor.selected);
  if (missing > 0) {
    const count = missing === 1 ? "One image" : `${missing} images`;
    notify(`${count} could not be fetched from the file that the layers were copied in.`);
  }
}

/** A cut component waits on a hidden page. It is moved and not copied, so that its instances keep it. */
async function cutComponents({ model, file }: Editor, { cut, layers }: Clipping): Promise<Set<string>> {
  const ids = layers.flatMap(({ tree }) =>
    tree.filter(({ props }) => props.type === "component").map(({ id }) => id),
  );
  if (!cut || ids.length === 0) return new Set();
  await file.loadComponents(ids);
  const waiting = model
    .layers(ids)
    .filter(({ parent }) => model.layer(parent)?.type === "page" && model.layer(parent)?.hidden);
  for (const page of new Set(waiting.map(({ parent }) => parent))) await file.loadPage(page);
  return new Set(waiting.map(({ id }) => id));
}

/** Into each selected frame, or else beside the selected layer, or else on the page. */
function landingsFor(editor: Editor, clipping: Clipping, at: Point | undefined): Landing[] {
  const { model, file, state, selected } = editor;
  const { bounds, origin, layers } = clipping;
  const here = clipping.file === file.id ? layers : [];
  const copied = new Set(here.map(({ tree }) => asString(tree[0]?.id)));
  // Inside its own component, an instance would contain itself.
  const barred = new Set([...copied, ...here.flatMap(({ tree }) => [...referencesOf(tree)])]);
  if (at)
    return [
      {
        parent: frameAt(model, state.page, at, barred),
        by: whole({ x: at.x - bounds.x, y: at.y - bounds.y }),
      },
    ];
  if (areBoards(editor, selected) && selected.some(({ id }) => copied.has(id)))
    return [{ parent: state.page, by: besideBoards(editor, bounds) }];

  const centred = (box: Box): Point => {
    const [from, to] = [middleOf(bounds), middleOf(box)];
    return whole({ x: to.x - from.x, y: to.y - from.y });
  };
  const holders = model.layers(selected.map(({ id }) => storedId(id))).map((layer) => {
    const chain = [layer, ...model.ancestors(layer.id)];
    const allowed = chain.slice(chain.findLastIndex(({ id }) => barred.has(id)) + 1);
    return allowed.find((each) => isFrame(each) || (each !== layer && each.type === "group"));
  });
  const targets = selected.every(isFrame) ? holders : holders.slice(0, 1);
  return [...new Set(targets.length > 0 ? targets : [undefined])].map((holder) => {
    const frame = holder && [holder, ...model.ancestors(holder.id)].find(isFrame);
    if (!holder || !frame) {
      const by = overlaps(editor.view, bounds) ? { x: 0, y: 0 } : centred(editor.view);
      return { parent: holder?.id ?? state.page, by };
    }
    const room = model.bounds([frame]);
    const by = { x: room.x - (origin ?? room).x, y: room.y - (origin ?? room).y };
    const fits = overlaps(room, { ...bounds, x: bounds.x + by.x, y: bounds.y + by.y });
    return { parent: holder.id, by: fits ? by : centred(room) };
  });
}

export function pasteText(editor: Editor, text: string, at: Point = middleOf(editor.view)): void {
  if (text.length > LONGEST_TEXT)
    throw new Error(`A text can have ${LONGEST_TEXT.toLocaleString("en")} characters.`);
  const { model, state } = editor;
  const parent = frameAt(model, state.page, at);
  const unwrapped = { ...TEXT_LOOK, text: text.replaceAll("\r\n", "\n"), autoWidth: true };
  const wrapped = { ...unwrapped, autoWidth: undefined, autoHeight: true, width: WIDEST_TEXT };
  const look = measureText(unwrapped).width > WIDEST_TEXT ? wrapped : unwrapped;
  const props = { ...look, ...measureText(look), ...placementIn(model, parent, translation(whole(at))) };
  editor.create((tx) => tx.create({ parent, props }));
}
