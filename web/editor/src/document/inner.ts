// The layers inside an instance are not stored, but can be selected and overridden. Their id is `INSTANCE/PATH`.
import type { PropsInput, Transaction } from "@artel/client";
import { type Derived, deriveInstance } from "./instance";
import type { Layer } from "./layer";
import type { Model } from "./model";

export function isInner(id: string): boolean {
  return id.includes("/");
}

export function splitInner(id: string): { instance: string; path: string } | undefined {
  const slash = id.indexOf("/");
  return slash < 0 ? undefined : { instance: id.slice(0, slash), path: id.slice(slash + 1) };
}

/** The object that holds this layer: itself, or its outermost instance. */
export function storedId(id: string): string {
  return splitInner(id)?.instance ?? id;
}

/** One instance's layers by id, itself included. */
export type InnerLayers = ReadonlyMap<string, { layer: Layer; children: readonly string[] }>;

export function innerLayers(model: Model, instance: Layer): InnerLayers {
  const found = new Map<string, { layer: Layer; children: string[] }>();
  const add = (layer: Layer, below: readonly Derived[]): string => {
    const children = below.map((child) =>
      add({ ...child.layer, id: `${instance.id}/${child.layer.id}`, parent: layer.id }, child.children),
    );
    found.set(layer.id, { layer, children });
    return layer.id;
  };
  add(instance, deriveInstance(model, instance, new Set(), true).children);
  return found;
}

/** Turns writes to inner layers into overrides of their instance. Deleting one hides it. */
export function overriding(tx: Transaction, model: Model): Transaction {
  const set = (id: string, props: PropsInput): void => {
    const inner = splitInner(id);
    if (!inner) {
      tx.set(id, props);
      return;
    }
    const write = (entries: [string, PropsInput[string]][]): void =>
      tx.set(
        inner.instance,
        Object.fromEntries(entries.map(([key, value]) => [`override/${inner.path}/${key}`, value])),
      );
    write(Object.entries(props).map(([key, value]) => [key, value ?? undefined]));
    // A removal needs an override only where the component's value would show through.
    const removed = Object.keys(props).filter((key) => (props[key] ?? null) === null);
    const showing = removed.filter((key) => (model.layer(id)?.props[key] ?? null) !== null);
    write(showing.map((key) => [key, null]));
  };
  return {
    ...tx,
    set,
    unset: (id, ...keys) => set(id, Object.fromEntries(keys.map((key) => [key, undefined]))),
    delete: (id) => (isInner(id) ? set(id, { hidden: true }) : tx.delete(id)),
  };
}
