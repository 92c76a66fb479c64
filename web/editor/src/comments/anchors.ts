// Where a thread's pin is. It is worked out from the document each time, so no edit has to move it.
import { apply, invert, middleOf, type Point, round } from "../document/geometry";
import { layersAt } from "../document/hit";
import type { Editor } from "../editor/editor";
import { type Anchor, commentsOf, type Thread } from "./state";

export interface Place {
  page: string;
  point: Point;
  /** The layer that the pin follows at present. */
  layer: string | undefined;
}

/** In screen pixels. */
const SLACK = 3;

/** On its object while that is on a visible page, and else at its own point. */
export function placeOf({ file, model }: Editor, { page, point, object, offset }: Anchor): Place {
  const visible = (id: string | undefined): id is string => file.pages.some((each) => each.id === id);
  const home = object ? model.pageOf(object) : undefined;
  if (object && visible(home)) {
    return { page: home, point: apply(model.toPage(object), offset ?? { x: 0, y: 0 }), layer: object };
  }
  return { page: visible(page) ? page : (file.pages[0]?.id ?? page), point, layer: undefined };
}

/** Pins to `object`, or else to the innermost layer at the point. */
export function anchorAt({ model, state }: Editor, point: Point, object?: string): Anchor {
  const { page, camera } = state;
  const layer = object ?? layersAt(model, page, point, SLACK / camera.zoom).at(-1)?.id;
  const rounded = ({ x, y }: Point): Point => ({ x: round(x), y: round(y) });
  const anchor = { page, point: rounded(point) };
  return layer
    ? { ...anchor, object: layer, offset: rounded(apply(invert(model.toPage(layer)), point)) }
    : anchor;
}

/** For the keyboard: in the middle of the first selected layer, or else of the view. */
export function startThread(editor: Editor): void {
  const [layer] = editor.selected;
  const point = middleOf(layer ? editor.model.bounds([layer]) : editor.view);
  centre(editor, point);
  commentsOf(editor).setState({ open: anchorAt(editor, point, layer?.id) });
}

/** Goes to the thread's page and pin, and opens it. */
export async function showThread(editor: Editor, { id, anchor }: Thread): Promise<void> {
  const { page } = placeOf(editor, anchor);
  if (page !== editor.state.page || !editor.state.loaded) await editor.showPage(page);
  if (page !== editor.state.page) return;
  centre(editor, placeOf(editor, anchor).point);
  commentsOf(editor).setState({ open: id });
}

/** Left of the middle, which leaves room for the thread beside it. */
function centre(editor: Editor, { x, y }: Point): void {
  const { camera, viewport } = editor.state;
  const { zoom } = camera;
  editor.update({
    camera: {
      zoom,
      x: Math.round(viewport.width * 0.4 - x * zoom),
      y: Math.round(viewport.height * 0.45 - y * zoom),
    },
  });
}
