import type { Schemas } from "@artel/client/api";
import type { ReactNode } from "react";
import { isColor } from "../document/values";
import { nameOfKey } from "./DifferenceList";
import type { Conflict } from "./state";

type Side = Schemas["Side"];

const CAUSES: Record<Conflict["kind"], string> = {
  property: "changed on both",
  place: "moved on both",
  "deleted-on-main": "deleted on main, changed on the branch",
  "deleted-on-branch": "deleted on the branch, changed on main",
  cycle: "the two moves would put it inside itself",
  type: "of another type on each",
  "last-page": "no page would be left",
};

interface ChoiceProps {
  conflict: Conflict;
  chosen: Side | undefined;
  onChoose(side: Side): void;
}

export function ConflictChoice({ conflict, chosen, onChoose }: ChoiceProps): ReactNode {
  const { id, name, type, object, key, kind } = conflict;
  return (
    <fieldset className="conflict">
      <legend>
        <strong>{name || type || object}</strong>{" "}
        <span>
          {key && nameOfKey(key)} {CAUSES[kind]}
        </span>
      </legend>
      {(["main", "branch"] as const).map((side) => (
        <label key={side}>
          <input type="radio" name={id} checked={chosen === side} onChange={() => onChoose(side)} />
          <strong>{side === "main" ? "Main" : "Branch"}</strong> <span>{outcome(conflict, side)}</span>
        </label>
      ))}
    </fieldset>
  );
}

function outcome(conflict: Conflict, side: Side): ReactNode {
  const { kind, large, [side]: value } = conflict;
  if (kind === `deleted-on-${side}`) return "Delete it";
  if (kind.startsWith("deleted-on-")) return "Keep it, with the changes";
  if (kind === "last-page") return "Keep its first page";
  if (kind === "place" || kind === "cycle")
    return typeof value === "string" ? `Its place in ${value}` : "Its place there";
  if (large) return "A value too long to show";
  if (value === undefined) return "Not set";
  const colors = (Array.isArray(value) ? value.map((paint) => paint?.color) : [value]).filter(isColor);
  if (colors.length === 0) return typeof value === "string" ? value : JSON.stringify(value);
  return [...new Set(colors)].map((color) => (
    <span key={color} className="color-value">
      <i style={{ background: color }} /> {color}
    </span>
  ));
}
