import { Blend, ChevronUp, Eye, EyeOff, Image, Minus, Square, SquarePlay } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { alphaOf, asColor, asNumber, asString, type Fields, fade } from "../../document/values";
import { averageColor, isGradient, isMedia } from "../../scene/paints";
import { Select } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { BLEND_MODES } from "./blendModes";
import { ColorPicker, flat, HexField, OpacityField, swatchStyle, type Tint } from "./ColorField";
import { type ListRow, rowsOf, type Update } from "./editing";
import { Flyout } from "./Flyout";
import { GradientEditor } from "./GradientEditor";
import { cssGradient, gradientFields, stopsOf } from "./gradient";
import { MediaEditor, useMediaUrl } from "./MediaEditor";
import { Segments } from "./Segments";

const KINDS = {
  solid: ["Solid", Square],
  gradient: ["Gradient", Blend],
  image: ["Image", Image],
  video: ["Video", SquarePlay],
} as const;
type Kind = keyof typeof KINDS;

/** Removes what belongs to one kind of paint. */
const CLEARED: Fields = Object.fromEntries(
  "color stops from to across hash fit transform scale rotation".split(" ").map((key) => [key, undefined]),
);
export const FURTHER_PAINT: Fields = { type: "solid", color: "#000000", opacity: 0.2 };

interface PaintListProps {
  /** What one paint is called, such as "Fill". */
  name: string;
  paints: unknown;
  update: Update<readonly unknown[]>;
}

export function PaintList({ name, paints, update }: PaintListProps): ReactNode {
  return rowsOf(paints, update).map(({ place, ...row }) => <PaintRow key={place} name={name} {...row} />);
}

/** The CSS image that stands for a paint. */
export function paintImage(paint: Fields): string {
  return isGradient(paint) ? cssGradient(stopsOf(paint)) : flat(averageColor(paint) || "#0000");
}

/** A solid paint may have an alpha as well as an opacity. They are shown, and written back, as one. */
function tinting({ item: paint, onChange }: Omit<ListRow, "onRemove">): {
  tint: Tint;
  onChange(tint: Tint): void;
} {
  const solid = paint.type === "solid";
  const stored = solid ? asColor(paint.color, "#000000") : "#000000";
  return {
    tint: { color: stored.slice(0, 7), opacity: asNumber(paint.opacity, 1, 0, 1) * alphaOf(stored) },
    onChange: ({ color, opacity }) =>
      onChange({ ...(solid && { color }), opacity: opacity < 1 ? opacity : undefined }),
  };
}

function PaintRow({ name, onRemove, ...row }: ListRow & { name: string }): ReactNode {
  const { item: paint } = row;
  const type = asString(paint.type, "unknown");
  const lower = name.toLowerCase();
  return (
    <div className="design-row list-row" data-hidden={paint.hidden === true || undefined}>
      <div className="color-field">
        <Flyout
          title={`${name} picker`}
          trigger={<Swatch paint={paint} aria-label={`Pick ${lower} colour`} />}
        >
          <PaintPicker {...row} />
        </Flyout>
        {type === "solid" ? (
          <HexField name={name} {...tinting(row)} />
        ) : (
          <span className="paint-type">{type}</span>
        )}
        <OpacityField name={name} {...tinting(row)} />
      </div>
      <RowButtons name={lower} {...row} onRemove={onRemove} />
    </div>
  );
}

function Swatch({ paint, ...button }: ComponentProps<"button"> & { paint: Fields }): ReactNode {
  const url = useMediaUrl(paint.type === "image" ? paint : {}, 128);
  const style = swatchStyle(url ? `url("${url}")` : paintImage(paint));
  return <button type="button" className="swatch" style={style} {...button} />;
}

export function RowButtons({
  name,
  item,
  onChange,
  onRemove,
  onRaise,
}: ListRow & { name: string }): ReactNode {
  const hidden = item.hidden === true;
  return (
    <>
      <IconButton
        icon={hidden ? EyeOff : Eye}
        label={`${hidden ? "Show" : "Hide"} ${name}`}
        onClick={() => onChange({ hidden: !hidden || undefined })}
      />
      <IconButton icon={Minus} label={`Remove ${name}`} onClick={onRemove} />
      {onRaise && (
        <IconButton
          icon={ChevronUp}
          className="icon-button raise"
          label={`Bring ${name} forward`}
          onClick={onRaise}
        />
      )}
    </>
  );
}

function PaintPicker(row: Omit<ListRow, "onRemove">): ReactNode {
  const { item: paint, onChange } = row;
  const [awaited, setAwaited] = useState<"image" | "video">();
  const stored = isGradient(paint)
    ? "gradient"
    : isMedia(paint) || paint.type === "solid"
      ? paint.type
      : undefined;
  const kind = awaited ?? (stored as Kind | undefined);
  const become = (fields: Fields): void => {
    onChange({ ...CLEARED, ...fields });
    setAwaited(undefined);
  };
  const switchTo = (next: Kind): void => {
    const color = (stopsOf(paint)[0]?.color ?? asColor(paint.color, "#d9d9d9")).slice(0, 7);
    const stops = [0, 1].map((offset) => ({ offset, color: fade(color, 1 - offset) }));
    if (next === stored) setAwaited(undefined);
    else if (next === "solid") become({ type: "solid", color });
    else if (next === "gradient") become(gradientFields("linear", stops));
    else setAwaited(next);
  };
  return (
    <>
      <div className="design-grid">
        <Segments value={kind} options={KINDS} onCommit={switchTo} />
        <Select
          label="Paint blend mode"
          options={BLEND_MODES}
          value={asString(paint.blendMode, "normal")}
          onCommit={(mode) => onChange({ blendMode: mode === "normal" ? undefined : mode })}
        />
      </div>
      {kind === "solid" && <ColorPicker {...tinting(row)} />}
      {kind === "gradient" && <GradientEditor {...row} />}
      {(kind === "image" || kind === "video") && <MediaEditor type={kind} {...row} onChoose={become} />}
    </>
  );
}
