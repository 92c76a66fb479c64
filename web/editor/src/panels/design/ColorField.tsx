import { Pipette } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { HexAlphaColorPicker } from "react-colorful";
import { alphaOf, fade } from "../../document/values";
import { Field, NumberField } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { Flyout } from "./Flyout";

declare global {
  interface Window {
    EyeDropper?: new () => { open(): Promise<{ sRGBHex: string }> };
  }
}

/** Red, green and blue as `#rrggbb`, and an opacity that keeps more digits than a colour's alpha can. */
export interface Tint {
  color: string;
  opacity: number;
}

interface TintProps {
  /** What has the colour, such as "Fill". */
  name: string;
  tint: Tint;
  onChange(tint: Tint): void;
}

export function tintOf(color: string): Tint {
  return { color: color.slice(0, 7), opacity: alphaOf(color) };
}

/** For `.swatch`, which shows any CSS image over a chequerboard. */
export function swatchStyle(image: string): CSSProperties {
  return { "--paint": image } as CSSProperties;
}

export function flat(color: string): string {
  return `linear-gradient(${color}, ${color})`;
}

export function HexField({ name, tint, onChange }: TintProps): ReactNode {
  const commit = (text: string): void => {
    const digits = /^#?([0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8})$/.exec(text.trim().toLowerCase())?.[1];
    if (digits?.length === 8) onChange(tintOf(`#${digits}`));
    else if (digits)
      onChange({ ...tint, color: `#${digits.length === 3 ? digits.replace(/./g, "$&$&") : digits}` });
  };
  return <Field label={`${name} colour`} value={tint.color.slice(1).toUpperCase()} onCommit={commit} />;
}

export function OpacityField({ name, tint, onChange }: TintProps): ReactNode {
  return (
    <NumberField
      label={`${name} opacity`}
      unit="%"
      min={0}
      max={100}
      value={Math.round(tint.opacity * 100)}
      onCommit={(value) => onChange({ ...tint, opacity: value / 100 })}
    />
  );
}

export function ColorPicker({ tint, onChange }: Omit<TintProps, "name">): ReactNode {
  const shown = fade(tint.color, tint.opacity);
  const picked = (color: string): void =>
    onChange({
      color: color.slice(0, 7),
      opacity: alphaOf(color) === alphaOf(shown) ? tint.opacity : Math.round(alphaOf(color) * 100) / 100,
    });
  const { EyeDropper } = window;
  const sample = async (): Promise<void> => {
    // It rejects when the person gives up.
    const result = EyeDropper && (await new EyeDropper().open().catch(() => undefined));
    if (result && /^#[0-9a-f]{6}$/i.test(result.sRGBHex)) onChange({ ...tint, color: result.sRGBHex });
  };
  return (
    <>
      <HexAlphaColorPicker color={shown} onChange={picked} data-drags />
      <div className="design-row">
        {EyeDropper && <IconButton icon={Pipette} label="Sample a colour" onClick={sample} />}
        <div className="color-field">
          <HexField name="Picked" tint={tint} onChange={onChange} />
          <OpacityField name="Picked" tint={tint} onChange={onChange} />
        </div>
      </div>
    </>
  );
}

interface ColorFieldProps {
  name: string;
  color: string;
  onChange(color: string): void;
}

/** A colour with its alpha. */
export function ColorField({ name, color, onChange }: ColorFieldProps): ReactNode {
  const edit = { tint: tintOf(color), onChange: (tint: Tint) => onChange(fade(tint.color, tint.opacity)) };
  const label = `Pick ${name.toLowerCase()} colour`;
  return (
    <div className="color-field">
      <Flyout
        title={`${name} picker`}
        trigger={
          <button type="button" className="swatch" aria-label={label} style={swatchStyle(flat(color))} />
        }
      >
        <ColorPicker {...edit} />
      </Flyout>
      <HexField name={name} {...edit} />
      <OpacityField name={name} {...edit} />
    </div>
  );
}
