import {
  Circle,
  Combine,
  Component,
  Diamond,
  Frame,
  Image,
  type LucideIcon,
  MoveUpRight,
  PanelTop,
  Pentagon,
  Shapes,
  Slash,
  Spline,
  Square,
  SquareDashed,
  Star,
  Type,
} from "lucide-react";
import type { Layer } from "../../document/layer";
import { asFields, asList } from "../../document/values";

const ICONS = new Map<string, LucideIcon>([
  ["frame", Frame],
  ["group", SquareDashed],
  ["section", PanelTop],
  ["rectangle", Square],
  ["ellipse", Circle],
  ["line", Slash],
  ["polygon", Pentagon],
  ["star", Star],
  ["vector", Spline],
  ["boolean", Combine],
  ["text", Type],
  ["component", Component],
  ["componentSet", Component],
  ["instance", Diamond],
]);

export function iconOf({ type, props }: Layer): LucideIcon {
  const picture =
    type === "rectangle" && asList(props.fills).some((paint) => asFields(paint).type === "image");
  if (props.arrow === true) return MoveUpRight;
  return picture ? Image : (ICONS.get(type) ?? Shapes);
}
