import type { IGroup, IUI } from "leafer-ui";
import type { Box } from "../document/geometry";
import type { Derived } from "../document/instance";
import type { Layer } from "../document/layer";
import { asList, asNumber } from "../document/values";
import { effectsReach, readEffects } from "./effects";
import type { Sprite } from "./sprite";

/** The Leafer nodes that were made for a layer. They are kept while it is out of view. */
export interface Built {
  /** Absent for a speck without colour. */
  root?: IUI | undefined;
  holder?: IGroup | undefined;
  /** Present while the layer moves and nothing inside it changes. */
  motion?: { steps: number; at: number; sprite?: Sprite } | undefined;
  speck: boolean;
  /** The only scale that its images and effects suit, or 0. */
  madeFor: number;
  /** The layer's extent when the nodes were last brought up to date. */
  extent: Box;
  /** The scale at which all that is inside has its nodes too, or 0. */
  wholeAt: number;
}

/** A layer in the scene, with whatever has been worked out about it so far. */
export class Item {
  layer: Layer;
  readonly parent: Item | undefined;
  /** Present for the inner layers of an instance, which the document does not hold. */
  readonly derived: Derived | undefined;
  /** Absent until someone looks inside. */
  children: Item[] | undefined;
  /** The SDK's list from which `children` was made. */
  listed: readonly string[] | undefined;
  /** Around all that it draws, in its parent's coordinates. */
  extent: Box | undefined;
  /** The extent assumes that the children stay inside. */
  rough = false;
  /** An instance that cannot be derived. */
  broken: boolean;
  built: Built | undefined;
  #reach: number | undefined;

  constructor(layer: Layer, parent: Item | undefined, derived?: Derived) {
    this.layer = layer;
    this.parent = parent;
    this.derived = derived;
    this.broken = derived?.broken ?? false;
  }

  /** As the model names it. */
  get id(): string {
    let instance: Item = this;
    while (instance.derived && instance.parent) instance = instance.parent;
    return this.derived ? `${instance.layer.id}/${this.layer.id}` : this.layer.id;
  }

  /** How far its shadows and blur go beyond what casts them. */
  get reach(): number {
    this.#reach ??= this.layer.props.effects ? effectsReach(readEffects(this.layer, Infinity)) : 0;
    return this.#reach;
  }

  /** How far its own paint may go beyond its box. */
  get overhang(): number {
    const { type, props } = this.layer;
    if (type === "text") return asNumber(props.fontSize, 12, 1, 4096) / 2;
    if (asList(props.strokes).length === 0) return 0;
    // A sharp mitre or an arrowhead reaches several widths from the line.
    const pointed = type === "line" || props.strokeGeometry || props.path || props.fillGeometry;
    return asNumber(props.strokeWidth, 1, 0) * (pointed ? 6 : 1);
  }

  get isClipped(): boolean {
    return this.parent !== undefined && (this.parent.layer.clip || this.parent.isClipped);
  }

  /** Returns whether it has only moved. */
  replace(layer: Layer): boolean {
    const shifted = onlyShifted(this.layer, layer);
    if (!shifted) this.forgetLook();
    this.layer = layer;
    return shifted;
  }

  forgetLook(): void {
    this.built = this.#reach = undefined;
  }
}

function onlyShifted({ props: before }: Layer, { props: after }: Layer): boolean {
  const same = (key: string): boolean => key === "x" || key === "y" || before[key] === after[key];
  return Object.keys(before).every(same) && Object.keys(after).every(same);
}
