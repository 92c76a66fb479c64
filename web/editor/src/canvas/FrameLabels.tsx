import { type ReactNode, useLayoutEffect, useRef } from "react";
import { apply, type Box, encloses, overlaps } from "../document/geometry";
import { isFrame, type Layer } from "../document/layer";
import { asColor } from "../document/values";
import { useEditor } from "../editor/context";
import type { Editor, EditorState } from "../editor/editor";
import { grown } from "../scene/boxes";
import { floatTo, viewFrom } from "./Floating";

/** In screen pixels. The name of a smaller frame would only cover its neighbours. */
const SMALLEST = { width: 28, height: 14 };
/** In screen pixels, how far around the view frames are labelled, so that most steps of a pan need no work. */
const SLACK = 600;

/** The names above artboards, by which they can be picked and dragged. React only provides their container. */
export function FrameLabels(): ReactNode {
  const editor = useEditor();
  const container = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (container.current ? showLabels(editor, container.current) : undefined), [editor]);
  return <div ref={container} className="floating" />;
}

function showLabels(editor: Editor, container: HTMLElement): () => void {
  const { file, model, store } = editor;
  const labels = new Map<string, HTMLElement>();
  const changed = new Set<string>();
  let covered: Box = editor.view;
  let shown: EditorState | undefined;

  const artboards = (parent: string): Layer[] =>
    model
      .frames(parent)
      .filter((layer) => isWorthNaming(layer, editor) && overlaps(covered, model.bounds([layer])))
      .flatMap((layer) => (layer.type === "section" ? [layer, ...artboards(layer.id)] : layer));

  const place = (layer: Layer): void => {
    const { id, name, type, locked, width } = layer;
    const { camera, selection } = editor.state;
    const label =
      labels.get(id) ??
      container.appendChild(Object.assign(document.createElement("span"), { className: "frame-label" }));
    labels.set(id, label);
    const { x, y } = apply(viewFrom(covered, camera), model.bounds([layer]));
    label.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    label.style.maxWidth = `${width * camera.zoom}px`;
    label.toggleAttribute("data-selected", selection.includes(id));
    if (label.dataset.type !== type) label.dataset.type = type;
    if (locked) delete label.dataset.label;
    else if (label.dataset.label !== id) label.dataset.label = id;
    if (label.textContent !== name) label.textContent = name;
  };

  const placeAll = ({ page, camera }: EditorState): void => {
    covered = grown(editor.view, SLACK / camera.zoom);
    const background = asColor(model.layer(page)?.props.background, "#ffffff");
    container.toggleAttribute("data-dark", Number.parseInt(background.slice(3, 5), 16) < 128);
    const gone = new Set(labels.keys());
    for (const layer of artboards(page)) {
      place(layer);
      gone.delete(layer.id);
    }
    for (const id of gone) {
      labels.get(id)?.remove();
      labels.delete(id);
    }
  };

  const placeWithContent = (layer: Layer): void =>
    [layer, ...(layer.type === "section" ? artboards(layer.id) : [])].forEach(place);

  /** Whether a change to it takes more than placing its own label and those of its content. */
  const affectsOthers = (layer: Layer): boolean => {
    if (layer.type === "page") return true;
    if (labels.has(layer.id)) return !isWorthNaming(layer, editor);
    return isFrame(layer) && /^(page|section)$/.test(model.layer(layer.parent)?.type ?? "");
  };

  const update = (): void => {
    const { state } = editor;
    const { page, camera, selection, structure } = state;
    const [before, layers] = [covered, model.layers([...changed])];
    const isSameView =
      page === shown?.page && camera.zoom === shown.camera.zoom && encloses(covered, editor.view);
    const isSameList = isSameView && selection === shown?.selection && structure === shown.structure;
    if (!isSameList || layers.some(affectsOthers)) placeAll(state);
    else layers.filter(({ id }) => labels.has(id)).forEach(placeWithContent);
    if (camera !== shown?.camera || covered !== before) floatTo(container, covered, camera);
    changed.clear();
    shown = state;
  };

  update();
  const stops = [
    store.subscribe(update),
    file.on("change", (change) => {
      for (const id of change.changed) changed.add(id);
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    container.replaceChildren();
  };
}

function isWorthNaming({ hidden, width, height }: Layer, { state: { camera } }: Editor): boolean {
  return !hidden && width * camera.zoom >= SMALLEST.width && height * camera.zoom >= SMALLEST.height;
}
