import type { Gesture } from "@artel/client";
import { clamp, contains, distance, round } from "../document/geometry";
import { toPage, zoomed } from "../editor/camera";
import { TOOLS } from "../editor/chrome";
import { AT_REST, type Editor } from "../editor/editor";
import { isForControl } from "../editor/keys";
import { handTool } from "../tools/hand";
import { moveTool, selectForMenu } from "../tools/move";
import type { Drag, Pointer, Tool } from "../tools/tool";

interface Press {
  pointerId: number;
  drag: Drag;
  gesture: Gesture;
  start: Pointer;
  last: Pointer;
  moved: boolean;
  /** Whether the view follows the pointer past its edges. */
  scrolls: boolean;
}

/** In screen pixels. A press that stays within it is a click. */
const CLICK_RADIUS = 3;
const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];
const PIXELS_PER_LINE = 16;
/** In screen pixels a frame. */
const FASTEST_SCROLL = 16;
const MODIFIERS = ["Shift", "Alt", "Control", "Meta"];

/** Hands the canvas's pointer events to the tool in hand, and pans and zooms with the wheel. */
export class PointerInput {
  readonly #editor: Editor;
  readonly #surface: HTMLElement;
  readonly #stop = new AbortController();
  #press: Press | undefined;
  /** The pointer is captured during a press, so a double click no longer says what lay under it. */
  #lastPress: Pointer | undefined;
  #spaceHeld = false;
  #scrolling = 0;

  constructor(editor: Editor, surface: HTMLElement) {
    this.#editor = editor;
    this.#surface = surface;
    const { signal } = this.#stop;
    surface.addEventListener("pointerdown", this.#down, { signal });
    surface.addEventListener("pointermove", this.#move, { signal });
    surface.addEventListener("pointerup", this.#up, { signal });
    surface.addEventListener("lostpointercapture", this.#up, { signal });
    surface.addEventListener("pointerleave", this.#leave, { signal });
    surface.addEventListener("dblclick", this.#doubleClick, { signal });
    surface.addEventListener("wheel", this.#wheel, { signal, passive: false });
    window.addEventListener("keydown", this.#space, { signal });
    window.addEventListener("keyup", this.#space, { signal });
    window.addEventListener("keydown", this.#modifier, { signal });
    window.addEventListener("keyup", this.#modifier, { signal });
    window.addEventListener("blur", () => this.#holdSpace(false), { signal });
    signal.addEventListener("abort", editor.store.subscribe(this.#showCursor));
  }

  destroy(): void {
    this.#stop.abort();
    this.#press?.gesture.end();
    cancelAnimationFrame(this.#scrolling);
  }

  get #tool(): Tool {
    // A page that is still arriving can only be looked at.
    if (this.#spaceHeld || !this.#editor.state.loaded) return handTool;
    const { state, canEdit } = this.#editor;
    return TOOLS.find(({ id, edits }) => id === state.tool && (canEdit || !edits)) ?? moveTool;
  }

  #read(event: MouseEvent): Pointer {
    const { left, top } = this.#surface.getBoundingClientRect();
    const screen = { x: event.clientX - left, y: event.clientY - top };
    const target = event.target instanceof Element ? event.target : undefined;
    return {
      ...toPage(this.#editor.state.camera, screen),
      screen,
      shift: event.shiftKey,
      alt: event.altKey,
      mod: event.ctrlKey || event.metaKey,
      handle: target?.getAttribute("data-handle") ?? undefined,
      label: target?.getAttribute("data-label") ?? undefined,
    };
  }

  readonly #down = (event: PointerEvent): void => {
    const editor = this.#editor;
    if (this.#press || isOnControl(event)) return;
    // A field commits when it loses focus, which must come before the selection changes.
    this.#surface.focus();
    const start = this.#read(event);
    editor.update({ menuAt: { x: start.x, y: start.y } });
    if (event.button === RIGHT && editor.state.loaded) selectForMenu(editor, start);
    if (event.button !== LEFT && event.button !== MIDDLE) return;
    this.#surface.setPointerCapture(event.pointerId);
    const gesture = editor.file.gesture();
    const tool = event.button === MIDDLE ? handTool : this.#tool;
    const drag = tool.press(editor, start);
    const scrolls = tool !== handTool;
    this.#press = { pointerId: event.pointerId, drag, gesture, start, last: start, moved: false, scrolls };
    this.#lastPress = start;
    editor.update({ dragging: true, hovered: undefined });
  };

  readonly #move = (event: PointerEvent): void => {
    const pointer = this.#read(event);
    const press = this.#press;
    this.#editor.file.presence.set({ cursor: { x: round(pointer.x), y: round(pointer.y) } });
    if (!press) {
      this.#tool.hover?.(this.#editor, pointer);
    } else if (press.pointerId === event.pointerId) {
      press.last = pointer;
      press.moved ||= distance(press.start.screen, pointer.screen) > CLICK_RADIUS;
      if (press.moved) press.drag.move?.(pointer);
      const isOutside = !contains({ x: 0, y: 0, ...this.#editor.state.viewport }, pointer.screen);
      if (press.moved && press.scrolls && isOutside) this.#scrolling ||= requestAnimationFrame(this.#scroll);
    }
  };

  /** Repeats the drag's last step, for when the keys or the view have changed under a resting pointer. */
  #repeat(changes: Partial<Pointer> = {}): void {
    const press = this.#press;
    if (!press?.moved) return;
    press.last = { ...press.last, ...toPage(this.#editor.state.camera, press.last.screen), ...changes };
    press.drag.move?.(press.last);
  }

  readonly #modifier = (event: KeyboardEvent): void => {
    if (!this.#press || !MODIFIERS.includes(event.key)) return;
    // Alt alone would go to the browser's menu.
    event.preventDefault();
    this.#repeat({ shift: event.shiftKey, alt: event.altKey, mod: event.ctrlKey || event.metaKey });
  };

  readonly #scroll = (): void => {
    this.#scrolling = 0;
    if (!this.#press) return;
    const { camera, viewport } = this.#editor.state;
    const { screen } = this.#press.last;
    const past = (at: number, size: number): number =>
      Math.round(clamp((at - clamp(at, 0, size)) / 4, -FASTEST_SCROLL, FASTEST_SCROLL));
    const [x, y] = [past(screen.x, viewport.width), past(screen.y, viewport.height)];
    if (x === 0 && y === 0) return;
    this.#editor.update({ camera: { ...camera, x: camera.x - x, y: camera.y - y } });
    this.#repeat();
    this.#scrolling = requestAnimationFrame(this.#scroll);
  };

  readonly #up = (event: PointerEvent): void => {
    const press = this.#press;
    if (press?.pointerId !== event.pointerId) return;
    this.#press = undefined;
    try {
      press.drag.end?.(press.last, press.moved);
    } finally {
      press.gesture.end();
      this.#editor.update({ ...AT_REST, hovered: undefined });
    }
  };

  readonly #leave = (): void => {
    this.#editor.file.presence.set({ cursor: undefined });
    this.#editor.update({ hovered: undefined, aim: undefined });
  };

  readonly #doubleClick = (event: MouseEvent): void => {
    if (this.#lastPress && !isOnControl(event)) this.#tool.doubleClick?.(this.#editor, this.#lastPress);
  };

  readonly #wheel = (event: WheelEvent): void => {
    event.preventDefault();
    const { camera } = this.#editor.state;
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
    let [x, y] = [event.deltaX * unit, event.deltaY * unit];
    // A pinch arrives as a wheel with Ctrl, in far smaller steps than a mouse's notch.
    if (event.ctrlKey || event.metaKey) {
      const zoom = camera.zoom * Math.exp(-clamp(y, -25, 25) / 100);
      this.#editor.update({ camera: zoomed(camera, zoom, this.#read(event).screen) });
      return;
    }
    if (event.shiftKey && x === 0) [x, y] = [y, 0];
    this.#editor.update({ camera: { ...camera, x: camera.x - x, y: camera.y - y } });
  };

  readonly #space = (event: KeyboardEvent): void => {
    if (event.key !== " ") return;
    const down = event.type === "keydown" && !isForControl(event);
    if (down) event.preventDefault();
    this.#holdSpace(down);
  };

  #holdSpace(held: boolean): void {
    this.#spaceHeld = held;
    this.#showCursor();
  }

  readonly #showCursor = (): void => {
    const { id, cursor } = this.#tool;
    if (this.#surface.dataset.tool === id) return;
    this.#surface.dataset.tool = id;
    this.#surface.style.cursor = cursor;
  };
}

function isOnControl({ target }: Event): boolean {
  return target instanceof Element && target.closest(".control") !== null;
}
