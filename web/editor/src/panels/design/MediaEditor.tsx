import { RotateCwSquare, Scaling } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { MEDIA_TYPES, mediaPaint } from "../../actions/media";
import { asChoice, asList, asNumber, asString, type Fields } from "../../document/values";
import { useEditor } from "../../editor/context";
import { NumberField, Select } from "../../ui/Field";
import { FileButton } from "../../ui/FileButton";
import { IconButton } from "../../ui/IconButton";
import type { ListRow } from "./editing";

const FITS = { fill: "Fill", fit: "Fit", crop: "Crop", tile: "Tile" };
const WHOLE = [1, 0, 0, 1, 0, 0];
/** Places in a crop's matrix. */
const CROP = { X: 4, Y: 5, Width: 0, Height: 3 };

/** An address for a paint's image or video, once there is one. */
export function useMediaUrl({ type, hash }: Fields, width: number): string | undefined {
  const { file } = useEditor();
  const [loaded, setLoaded] = useState<{ hash: unknown; url: string }>();
  useEffect(() => {
    if (typeof hash !== "string" || (type !== "image" && type !== "video")) return;
    const stop = new AbortController();
    const { signal } = stop;
    const load = async (): Promise<void> => {
      const url =
        type === "video"
          ? await file.assetUrl(hash)
          : URL.createObjectURL(await file.loadAsset(hash, { width, signal }));
      if (signal.aborted) return URL.revokeObjectURL(url);
      signal.addEventListener("abort", () => URL.revokeObjectURL(url));
      setLoaded({ hash, url });
    };
    // The paint's average colour stands in.
    load().catch(() => undefined);
    return () => stop.abort();
  }, [file, type, hash, width]);
  return loaded && loaded.hash === hash ? loaded.url : undefined;
}

interface MediaEditorProps extends Omit<ListRow, "onRemove"> {
  /** The paint keeps the type it has until a file is chosen. */
  type: "image" | "video";
  onChoose(paint: Fields): void;
}

export function MediaEditor({ type, item: paint, onChange, onChoose }: MediaEditorProps): ReactNode {
  const editor = useEditor();
  const [busy, setBusy] = useState(false);
  const chosen = paint.type === type;
  const url = useMediaUrl(chosen ? paint : {}, 512);
  const fit = asChoice(paint.fit, ["fit", "crop", "tile"], "fill");
  const transform = WHOLE.map((whole, at) => asNumber(asList(paint.transform)[at], whole));
  const choose = async ([file]: File[]): Promise<void> => {
    setBusy(true);
    const media = file && (await mediaPaint(editor, file));
    setBusy(false);
    if (media) onChoose({ ...media.paint, fit: asString(paint.fit, "fill") });
  };
  return (
    <>
      {chosen && (
        <div className="design-row">
          <Select label="Fit" options={FITS} value={fit} onCommit={(value) => onChange({ fit: value })} />
          {fit === "tile" && (
            <NumberField
              label="Tile scale"
              prefix={<Scaling />}
              unit="%"
              min={1}
              max={10_000}
              value={asNumber(paint.scale, 1) * 100}
              onCommit={(value) => onChange({ scale: value / 100 })}
            />
          )}
          <IconButton
            icon={RotateCwSquare}
            label="Rotate by 90°"
            disabled={fit === "crop"}
            onClick={() => onChange({ rotation: (asNumber(paint.rotation) + 90) % 360 || undefined })}
          />
        </div>
      )}
      {chosen && fit === "crop" && (
        <div className="design-grid">
          {Object.entries(CROP).map(([name, at]) => (
            <NumberField
              key={name}
              label={`Crop ${name}`}
              prefix={name[0]}
              unit="%"
              min={at < 4 ? 1 : -1000}
              max={1000}
              value={(transform[at] ?? 0) * 100}
              onCommit={(value) => onChange({ transform: transform.with(at, value / 100) })}
            />
          ))}
        </div>
      )}
      <div className="swatch media-preview">
        {url && (type === "image" ? <img src={url} alt="" /> : <video src={url} muted preload="metadata" />)}
      </div>
      <div className="design-row">
        <FileButton
          accept={MEDIA_TYPES.filter((each) => each.startsWith(type)).join()}
          disabled={busy}
          onChoose={choose}
        >
          {busy ? "Reading…" : `Choose ${type}…`}
        </FileButton>
      </div>
    </>
  );
}
