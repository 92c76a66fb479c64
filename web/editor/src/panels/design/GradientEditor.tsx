import { ArrowLeftRight, Minus, MoveHorizontal, Plus, RotateCw } from "lucide-react";
import { type MouseEvent, type ReactNode, useRef, useState } from "react";
import { clamp, round } from "../../document/geometry";
import { asString, fade } from "../../document/values";
import { NumberField, Select } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { ColorPicker, flat, swatchStyle, tintOf } from "./ColorField";
import type { ListRow } from "./editing";
import {
  type Axis,
  axisOf,
  colorAt,
  cssGradient,
  gradientFields,
  MOST_STOPS,
  type Stop,
  sorted,
  stopsOf,
  withAxis,
} from "./gradient";

/** Not diamond, which is drawn as radial. */
const OFFERED = { linear: "Linear", radial: "Radial", angular: "Angular" };

export function GradientEditor({ item: paint, onChange }: Omit<ListRow, "onRemove">): ReactNode {
  const bar = useRef<HTMLDivElement>(null);
  const [chosen, choose] = useState(0);
  // Stops are stored in order. These keep their order here while one is dragged past another.
  const [held, hold] = useState<Stop[]>();
  const stops = held ?? stopsOf(paint);
  const current = Math.min(chosen, stops.length - 1);
  const stop = stops[current];
  const axis = axisOf(paint);

  const write = (next: Stop[], at: number): void => {
    const ordered = sorted(next);
    onChange({ stops: ordered });
    if (held) hold(next);
    else choose(Math.max(0, ordered.indexOf(next[at] as Stop)));
  };
  const changeStop = (fields: Partial<Stop>): void =>
    write(
      stops.map((each, at) => (at === current ? { ...each, ...fields } : each)),
      current,
    );
  const add = (offset: number): void => {
    if (stops.length < MOST_STOPS) write([...stops, { offset, color: colorAt(stops, offset) }], stops.length);
  };
  const offsetAt = ({ clientX }: MouseEvent): number => {
    const { left = 0, width = 1 } = bar.current?.getBoundingClientRect() ?? {};
    return round(clamp((clientX - left) / width, 0, 1));
  };
  const axisField = (key: Exclude<keyof Axis, "angle">, label: string, prefix: ReactNode): ReactNode => (
    <NumberField
      {...{ label, prefix }}
      unit="%"
      min={key === "length" ? 1 : -1000}
      max={1000}
      value={Math.round(axis[key] * 100)}
      onCommit={(value) => onChange(withAxis(paint, { ...axis, [key]: value / 100 }))}
    />
  );
  const neighbour = stops[current + 1] ?? stops[current - 1];

  return (
    <>
      <div className="design-row">
        <Select
          label="Gradient type"
          options={OFFERED}
          value={asString(paint.type)}
          onCommit={(type) => onChange(gradientFields(type, stops))}
        />
        <NumberField
          label="Gradient angle"
          prefix={<RotateCw />}
          unit="°"
          value={Math.round(axis.angle)}
          onCommit={(angle) => onChange(withAxis(paint, { ...axis, angle }))}
        />
        <IconButton
          icon={ArrowLeftRight}
          label="Reverse gradient"
          onClick={() =>
            write(
              stops.map((each) => ({ ...each, offset: round(1 - each.offset) })),
              current,
            )
          }
        />
      </div>
      <div className="design-row">
        {axisField("x", "Gradient X", "X")}
        {axisField("y", "Gradient Y", "Y")}
        {axisField("length", "Gradient length", <MoveHorizontal />)}
      </div>
      <div
        ref={bar}
        className="swatch gradient-bar"
        style={swatchStyle(cssGradient(stops))}
        data-drags
        onPointerDown={(event) => event.target === bar.current && add(offsetAt(event))}
      >
        {[...stops.entries()].map(([place, { offset, color }]) => (
          <button
            key={place}
            type="button"
            className="swatch"
            aria-label={`Stop ${place + 1}`}
            aria-pressed={place === current}
            style={{ ...swatchStyle(flat(color)), left: `${offset * 100}%` }}
            onFocus={() => choose(place)}
            onPointerDown={({ currentTarget, pointerId }) => {
              choose(place);
              hold(stops);
              currentTarget.setPointerCapture(pointerId);
            }}
            onPointerMove={(event) => held && changeStop({ offset: offsetAt(event) })}
            onLostPointerCapture={() => {
              choose(Math.max(0, sorted(stops).indexOf(stop as Stop)));
              hold(undefined);
            }}
          />
        ))}
      </div>
      <div className="design-row">
        <span className="row-label">Stop</span>
        <NumberField
          label="Stop position"
          unit="%"
          min={0}
          max={100}
          value={(stop?.offset ?? 0) * 100}
          onCommit={(value) => changeStop({ offset: value / 100 })}
        />
        <IconButton
          icon={Plus}
          label="Add stop"
          disabled={stops.length >= MOST_STOPS}
          onClick={() => add(round(((stop?.offset ?? 0) + (neighbour?.offset ?? 1)) / 2))}
        />
        <IconButton
          icon={Minus}
          label="Remove stop"
          disabled={stops.length <= 2}
          onClick={() => write(stops.toSpliced(current, 1), 0)}
        />
      </div>
      {stop && (
        <ColorPicker
          tint={tintOf(stop.color)}
          onChange={({ color, opacity }) => changeStop({ color: fade(color, opacity) })}
        />
      )}
    </>
  );
}
