import { Changes } from "../document/change.js";
import { Document } from "../document/document.js";
import { ROOT } from "../document/id.js";
import type { Node } from "../document/node.js";
import type { Effect, Operation } from "../document/operation.js";
import { run } from "../document/rules.js";
import type { Change, ObjectId } from "../types.js";
import type { Differences } from "./differences.js";
import { ReadOnlyLayers } from "./read-only.js";

/** One of the client's own operations, and what the view made of it when it last ran. */
export interface Prediction {
  operation: Operation;
  applied: boolean;
  /** Exact only after `View.refreshInverses`. */
  inverse: Operation[];
  /** The owner has sequenced it. */
  settled: boolean;
}

/** Per property, the latest operation that has to do with it. */
class Claims {
  private readonly objects = new Map<ObjectId, Map<string, Prediction>>();

  add(id: ObjectId, key: string, prediction: Prediction): void {
    const keys = this.objects.get(id) ?? new Map<string, Prediction>();
    this.objects.set(id, keys.set(key, prediction));
  }

  has(id: ObjectId, key: string): boolean {
    return this.objects.get(id)?.get(key)?.settled === false;
  }
}

/** The unsequenced operations as a layer on the confirmed document, and what their outcome rests on. */
class Layer {
  readonly document: Document;
  readonly created = new Map<ObjectId, Prediction>();
  readonly written = new Claims();
  readonly read = new Claims();
  isEmpty = true;

  constructor(confirmed: Document, differences: Differences) {
    this.document = new Document(confirmed, differences);
  }

  run(prediction: Prediction, withInverse: boolean): void {
    const { operation } = prediction;
    this.isEmpty = false;
    prediction.settled = false;
    if (withInverse) prediction.inverse = [];
    const dependsOn = (id: ObjectId, key: string): void => this.read.add(id, key, prediction);
    const changes = new Changes(this.document, withInverse ? prediction.inverse : undefined, dependsOn);
    prediction.applied = run(changes, operation) === undefined;
    if (!prediction.applied) return;
    if (operation.kind === "create") this.created.set(operation.id, prediction);
    else if (operation.kind === "set") this.written.add(operation.id, operation.key, prediction);
    else if (operation.kind === "move") {
      for (const [key] of operation.props) this.written.add(operation.id, key, prediction);
    }
  }

  /** Lets a colleague's change show through. False if the operations might now turn out otherwise. */
  absorb(effect: Effect): boolean {
    if (effect.kind !== "update" || effect.place) return false;
    const { id, props } = effect;
    if (props.some(([key]) => this.read.has(id, key))) return false;
    if (this.document.holds(id) && this.created.get(id)?.settled !== false) {
      const unclaimed = props.filter(([key]) => !this.written.has(id, key));
      if (unclaimed.length > 0) this.document.update(id, undefined, unclaimed);
    }
    return true;
  }
}

/**
 * What the user sees: always equal to the confirmed document with the unsequenced operations replayed,
 * though it replays them only when their outcome may have changed.
 */
export class View {
  /** What is shown of absent pages. */
  readonly readOnly: ReadOnlyLayers;
  private readonly differences: Differences;
  private layer: Layer;
  private stale = true;
  private inversesExact = true;

  constructor(
    private confirmed: Document,
    private readonly unsequenced: () => Iterable<Prediction>,
  ) {
    this.readOnly = new ReadOnlyLayers(() => this.layer.document);
    this.differences = this.readOnly.differences;
    this.layer = new Layer(confirmed, this.differences);
    confirmed.observer = this.differences;
  }

  /** The next read replays the outbox. */
  get isStale(): boolean {
    return this.stale;
  }

  /** What the rules run on. */
  get document(): Document {
    this.refresh();
    return this.layer.document;
  }

  get(id: ObjectId): Node | undefined {
    this.refresh();
    return this.readOnly.get(id);
  }

  children(parent: ObjectId): readonly ObjectId[] {
    this.refresh();
    return this.differences.children(parent);
  }

  /** What differs from the last call. */
  takeChange(local: boolean): Change | undefined {
    this.refresh();
    return this.differences.take(local);
  }

  predict(operation: Operation): Prediction {
    this.refresh();
    const prediction: Prediction = { operation, applied: false, inverse: [], settled: false };
    this.layer.run(prediction, true);
    return prediction;
  }

  /** The unsequenced operations are no longer those that were predicted. */
  invalidate(): void {
    this.stale = true;
  }

  refreshInverses(): void {
    if (this.stale || !this.inversesExact) this.replay(true);
  }

  applyRemote(effects: readonly Effect[]): void {
    if (!this.layer.isEmpty) {
      this.inversesExact = false;
      this.stale ||= !effects.every((effect) => !this.hidesOrShowsPage(effect) && this.layer.absorb(effect));
    }
    this.confirmed.apply(effects);
  }

  /** The owner ran the oldest operations on the same document with the same outcome, so the layer stands. */
  applyPredicted(effects: readonly Effect[]): void {
    this.confirmed.apply(effects);
  }

  replaceConfirmed(confirmed: Document): void {
    this.confirmed.announce(this.differences);
    confirmed.announce(this.differences);
    confirmed.observer = this.differences;
    this.confirmed = confirmed;
    this.stale = true;
  }

  /** Which pages are visible decides where orphans go, and which page is the last. */
  private hidesOrShowsPage(effect: Effect): boolean {
    const writesHidden = effect.kind === "update" && effect.props.some(([key]) => key === "hidden");
    return writesHidden && this.confirmed.get(effect.id)?.parent === ROOT;
  }

  private refresh(): void {
    if (this.stale) this.replay(false);
  }

  private replay(withInverses: boolean): void {
    this.layer.document.announce(this.differences);
    this.layer = new Layer(this.confirmed, this.differences);
    for (const prediction of this.unsequenced()) this.layer.run(prediction, withInverses);
    this.stale = false;
    this.inversesExact = withInverses || this.layer.isEmpty;
  }
}
