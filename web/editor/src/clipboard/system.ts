// Copy, cut and paste through the system's clipboard, by the browser's own keys or from a menu.
import { remove } from "../actions/arrange";
import { placeMedia } from "../actions/media";
import type { Point } from "../document/geometry";
import { storedId } from "../document/inner";
import { asString } from "../document/values";
import type { Editor } from "../editor/editor";
import { showShortcut } from "../editor/keys";
import { describeError } from "../editor/words";
import { notify } from "../ui/Notices";
import { clip, fromHtml, holdsLayers, toHtml } from "./clipping";
import { pasteLayers, pasteText } from "./paste";

/** Where the paste that a menu has asked for goes. */
const spots = new WeakMap<Event, Point | undefined>();
/** This tab's last copy, for a menu's paste where the browser will not show the clipboard. */
let lastCopy: string | undefined;

export function serveClipboard(editor: Editor, signal: AbortSignal): void {
  const isOurs = ({ target, defaultPrevented }: Event): boolean =>
    !defaultPrevented &&
    editor.state.loaded &&
    !(target instanceof Element && target.closest("input, textarea, [role=dialog]"));
  const hasLayers = (event: Event): boolean =>
    isOurs(event) &&
    editor.selected.length > 0 &&
    !editor.state.dragging &&
    !document.getSelection()?.toString();
  const copy = (event: ClipboardEvent): void => {
    if (!event.clipboardData || !hasLayers(event)) return;
    event.preventDefault();
    const { selected } = editor;
    const cut = event.type === "cut" && editor.canEdit;
    try {
      lastCopy = toHtml(clip(editor, selected, cut));
      event.clipboardData.setData("text/html", lastCopy);
      event.clipboardData.setData(
        "text/plain",
        selected.map(({ props, name }) => asString(props.text, name)).join("\n"),
      );
      if (cut) remove(editor);
    } catch (error) {
      notify(describeError(error));
    }
  };
  const paste = (event: ClipboardEvent): void => {
    if (!event.clipboardData || !isOurs(event) || !editor.canEdit || editor.state.dragging) return;
    event.preventDefault();
    place(editor, event.clipboardData, spots.get(event)).catch((error) => notify(describeError(error)));
  };
  window.addEventListener("copy", copy, { signal });
  window.addEventListener("cut", copy, { signal });
  window.addEventListener("paste", paste, { signal });
  // Safari copies nothing unless text is selected or these are cancelled.
  for (const type of ["beforecopy", "beforecut"])
    window.addEventListener(type, (event) => hasLayers(event) && event.preventDefault(), { signal });
}

async function place(editor: Editor, data: DataTransfer, at: Point | undefined): Promise<void> {
  const [html, text] = [data.getData("text/html"), data.getData("text/plain")];
  if (holdsLayers(html)) await pasteLayers(editor, fromHtml(html), at);
  else if (data.files.length > 0) await placeMedia(editor, [...data.files], at);
  else if (text.trim()) pasteText(editor, text, at);
}

/** Raises the event that the keys would. Unlike `navigator.clipboard`, this also works over plain HTTP. */
export function copyFromMenu(command: "copy" | "cut"): void {
  document.getSelection()?.removeAllRanges();
  document.execCommand(command);
}

export async function pasteFromMenu(at?: Point): Promise<void> {
  const clipboardData = new DataTransfer();
  try {
    for (const item of await navigator.clipboard.read()) {
      for (const type of item.types) {
        const blob = await item.getType(type);
        if (type.startsWith("text/")) clipboardData.setData(type, await blob.text());
        else clipboardData.items.add(new File([blob], "Image", { type }));
      }
    }
  } catch {
    if (lastCopy) clipboardData.setData("text/html", lastCopy);
    else notify(`The browser does not let a menu read the clipboard. Press ${showShortcut("Mod+V")}.`);
  }
  // Firefox drops a `clipboardData` that is given to the constructor.
  const event = Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData });
  spots.set(event, at);
  document.body.dispatchEvent(event);
}

/** Copies the address of a page, or of a layer on it. */
export function copyLink({ file }: Editor, page: string, layer?: string): void {
  const version = new URLSearchParams(location.search).get("version");
  const query = [
    `page=${page}`,
    layer && `layer=${storedId(layer)}`,
    version && `version=${encodeURIComponent(version)}`,
  ];
  const link = `${location.origin}/files/${file.id}?${query.filter(Boolean).join("&")}`;
  const write = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", link);
  };
  window.addEventListener("copy", write, { capture: true });
  const copied = document.execCommand("copy");
  window.removeEventListener("copy", write, { capture: true });
  notify(
    copied ? "Link copied. It opens for those who have access to this file." : `Copy this link: ${link}`,
  );
}
