import type { Box, Size } from "../document/geometry";
import type { Camera } from "./camera";
import type { Editor } from "./editor";
import { whereabouts } from "./presence";

/** The camera covers about two thirds of the way to the leader's view in this time. */
const EASE_MS = 70;

/** Keeps the page and the camera with whoever `state.following` names. Returns a function that stops it. */
export function followOthers(editor: Editor): () => void {
  const { file, store } = editor;
  /** Each call to follow is obeyed once, so that someone who has left stays free. */
  const calls = new Map<string, number>();
  let steering = false;
  let frame = 0;
  let steppedAt = 0;

  const steer = (move: () => void): void => {
    steering = true;
    move();
    steering = false;
  };

  const step = (): void => {
    frame = 0;
    const { following, page, camera, viewport } = editor.state;
    const leader = file.presence.others.find(({ id }) => id === following);
    if (!leader) {
      if (following) editor.update({ following: undefined });
      return;
    }
    const theirs = whereabouts(leader);
    // Two who follow each other would zoom out without end.
    if (theirs.following || !theirs.viewport || viewport.width === 0) return;
    if (!file.pages.some(({ id }) => id === theirs.page)) return;
    if (theirs.page !== page) steer(() => void editor.showPage(theirs.page));
    const goal = showing(theirs.viewport, viewport);
    const now = performance.now();
    const share = 1 - Math.exp(-Math.min(now - steppedAt, EASE_MS) / EASE_MS);
    steppedAt = now;
    const miss = Math.hypot(
      goal.x - camera.x,
      goal.y - camera.y,
      (goal.zoom / camera.zoom - 1) * viewport.width,
    );
    if (miss === 0) return;
    const ease = (key: keyof Camera): number => camera[key] + (goal[key] - camera[key]) * share;
    const arrived = miss < 1 || theirs.page !== page;
    steer(() =>
      editor.update({ camera: arrived ? goal : { x: ease("x"), y: ease("y"), zoom: ease("zoom") } }),
    );
    if (!arrived) wake();
  };

  const wake = (): void => {
    if (editor.state.following) frame ||= requestAnimationFrame(step);
  };

  const heard = (): void => {
    for (const peer of file.presence.others) {
      const { presenting } = whereabouts(peer);
      if (!presenting || calls.get(peer.id) === presenting) continue;
      calls.set(peer.id, presenting);
      editor.update({ following: peer.id, presenting: undefined });
    }
    const { following } = editor.state;
    const leader = file.presence.others.find(({ id }) => id === following);
    if (leader && calls.has(leader.id) && !whereabouts(leader).presenting) {
      calls.delete(leader.id);
      editor.update({ following: undefined });
    }
    wake();
  };

  heard();
  const stops = [
    file.on("presence", heard),
    store.subscribe((state, before) => {
      if (!state.following || steering) return;
      const tookOver = state.camera !== before.camera || state.page !== before.page || state.dragging;
      if (tookOver) editor.update({ following: undefined });
      else wake();
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    cancelAnimationFrame(frame);
  };
}

function showing(box: Box, { width, height }: Size): Camera {
  const zoom = Math.min(256, Math.max(0.005, Math.min(width / box.width, height / box.height)));
  return {
    zoom,
    x: width / 2 - (box.x + box.width / 2) * zoom,
    y: height / 2 - (box.y + box.height / 2) * zoom,
  };
}
