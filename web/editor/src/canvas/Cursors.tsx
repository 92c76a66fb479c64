import type { Peer } from "@artel/client";
import { type ReactNode, useEffect, useRef } from "react";
import { apply, contains, mix, type Point } from "../document/geometry";
import { toScreen } from "../editor/camera";
import { useEditor } from "../editor/context";
import type { Editor } from "../editor/editor";
import { colorOf, whereabouts } from "../editor/presence";

/** Updates come ten times a second, or once a second for people far away in a large room. */
const [FAST_MS, SLOW_MS] = [110, 1050];
/** Up to this many others, everyone's updates come at the full rate. */
const SMALL_ROOM = 50;
/** With more cursors in view, their names would hide the design. */
const MOST_NAMED = 30;

interface Glide {
  element: HTMLElement;
  from: Point;
  to: Point;
  start: number;
  duration: number;
}

/** Other people's pointers. They move every frame, so React only provides their container. */
export function Cursors(): ReactNode {
  const editor = useEditor();
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => (container.current ? showCursors(editor, container.current) : undefined), [editor]);
  return <div ref={container} className="overlay cursors" aria-hidden />;
}

function showCursors({ file, store }: Editor, container: HTMLElement): () => void {
  const glides = new Map<string, Glide>();
  let frame = 0;

  const draw = (): void => {
    const now = performance.now();
    const { camera, viewport } = store.getState();
    const [view, screen] = [toScreen(camera), { x: 0, y: 0, ...viewport }];
    let [moving, shown] = [false, 0];
    for (const glide of glides.values()) {
      const { element } = glide;
      const at = apply(view, positionOf(glide, now));
      const seen = contains(screen, at, 20);
      moving ||= now < glide.start + glide.duration;
      if (element.hidden === seen) element.hidden = !seen;
      if (!seen) continue;
      shown++;
      element.style.transform = `translate(${at.x}px, ${at.y}px)`;
    }
    container.toggleAttribute("data-crowded", shown > MOST_NAMED);
    frame = moving ? requestAnimationFrame(draw) : 0;
  };

  const update = (): void => {
    const now = performance.now();
    const { others } = file.presence;
    const gone = new Set(glides.keys());
    for (const peer of others) {
      const { cursor, page } = whereabouts(peer);
      if (!cursor || page !== store.getState().page) continue;
      gone.delete(peer.id);
      const known = glides.get(peer.id);
      if (!known) {
        const element = container.appendChild(createCursor(peer));
        glides.set(peer.id, { element, from: cursor, to: cursor, start: now, duration: 0 });
      } else if (cursor.x !== known.to.x || cursor.y !== known.to.y) {
        // The wait since the last update is the best guess of the wait until the next.
        const longest = others.length >= SMALL_ROOM ? SLOW_MS : FAST_MS;
        const waited = now - known.start;
        const duration = waited > SLOW_MS * 1.5 ? FAST_MS : Math.min(longest, Math.max(FAST_MS, waited));
        Object.assign(known, { from: positionOf(known, now), to: cursor, start: now, duration });
      }
    }
    for (const id of gone) {
      glides.get(id)?.element.remove();
      glides.delete(id);
    }
    if (glides.size > 0) frame ||= requestAnimationFrame(draw);
  };

  update();
  const stops = [
    file.on("presence", update),
    store.subscribe(({ page, camera, viewport }, before) => {
      if (page !== before.page || camera !== before.camera || viewport !== before.viewport) update();
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    cancelAnimationFrame(frame);
    container.replaceChildren();
  };
}

function positionOf({ from, to, start, duration }: Glide, now: number): Point {
  const done = now >= start + duration ? 1 : (now - start) / duration;
  return mix(from, to, done);
}

function createCursor({ user }: Peer): HTMLElement {
  const element = document.createElement("div");
  element.className = "cursor";
  element.hidden = true;
  element.style.setProperty("--color", colorOf(user));
  element.innerHTML = '<svg width="18" height="20"><path d="M1 1v16l4.6-4.4 6.9-.6z"/></svg>';
  element.appendChild(document.createElement("span")).textContent = user.name;
  return element;
}
