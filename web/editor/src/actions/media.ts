import type { PropsInput } from "@artel/client";
import { middleOf, type Point, type Size, translation } from "../document/geometry";
import { frameAt } from "../document/hit";
import type { Editor } from "../editor/editor";
import { describeError } from "../editor/words";
import { notify } from "../ui/Notices";
import { placementIn } from "./transform";

export const MEDIA_TYPES: readonly string[] = [
  "image/png",
  "image/jpeg",
  "image/gif",
  "image/webp",
  "video/mp4",
  "video/webm",
];

/** Between layers that are placed together. */
const GAP = 20;
/** The share of the view that a new layer may cover. */
const LARGEST = 0.8;

/** Adds an image or a video to the file. Gives its paint and its size, or tells the person why not. */
export async function mediaPaint(
  { file }: Editor,
  blob: Blob,
): Promise<{ paint: PropsInput; size: Size } | undefined> {
  try {
    if (!MEDIA_TYPES.includes(blob.type)) {
      notify("Only PNG, JPEG, GIF, WebP, MP4 and WebM files can be placed.");
      return undefined;
    }
    const type = blob.type.startsWith("video/") ? "video" : "image";
    const size = await (type === "video" ? videoSize : imageSize)(blob);
    if (!size) {
      notify(`This ${type} cannot be read.`);
      return undefined;
    }
    const { hash, color } = await file.addAsset(blob);
    return { paint: { type, hash, fit: "fill", color }, size };
  } catch (error) {
    notify(describeError(error));
    return undefined;
  }
}

/** Makes a layer of each file, in a row that begins around `at`, or else in the middle of the view. */
export async function placeMedia(editor: Editor, files: readonly File[], at?: Point): Promise<void> {
  if (!editor.canEdit || !editor.state.loaded) return;
  const { page, camera, viewport } = editor.state;
  const middle = at ?? middleOf(editor.view);
  const media = await Promise.all(files.map((file) => mediaPaint(editor, file)));
  const ids: string[] = [];
  editor.edit((tx) => {
    const parent = frameAt(editor.model, page, middle);
    let x: number | undefined;
    for (const [index, each] of media.entries()) {
      if (!each) continue;
      const room =
        Math.min(viewport.width / each.size.width, viewport.height / each.size.height) / camera.zoom;
      const scale = Math.min(1, room * LARGEST);
      const width = Math.max(1, Math.round(each.size.width * scale));
      const height = Math.max(1, Math.round(each.size.height * scale));
      x ??= Math.round(middle.x - width / 2);
      const place = placementIn(
        editor.model,
        parent,
        translation({ x, y: Math.round(middle.y - height / 2) }),
      );
      const name = files[index]?.name.replace(/\.\w+$/, "");
      ids.push(
        tx.create({
          parent,
          props: { type: "rectangle", name, ...place, width, height, fills: [each.paint] },
        }),
      );
      x += width + GAP;
    }
  });
  if (ids.length > 0) editor.select(ids);
}

/** Asks for files, and places them in the middle of the view. */
export function chooseMedia(editor: Editor): void {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    accept: MEDIA_TYPES.join(),
  });
  input.addEventListener("change", () => placeMedia(editor, [...(input.files ?? [])]));
  input.click();
}

async function imageSize(blob: Blob): Promise<Size | undefined> {
  const bitmap = await createImageBitmap(blob).catch(() => undefined);
  const size = bitmap && { width: bitmap.width, height: bitmap.height };
  bitmap?.close();
  return size;
}

async function videoSize(blob: Blob): Promise<Size | undefined> {
  const video = document.createElement("video");
  video.src = URL.createObjectURL(blob);
  await new Promise((settled) => {
    for (const name of ["loadedmetadata", "error"]) video.addEventListener(name, settled);
  });
  URL.revokeObjectURL(video.src);
  return video.videoWidth > 0 ? { width: video.videoWidth, height: video.videoHeight } : undefined;
}
