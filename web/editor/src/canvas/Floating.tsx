import { type ReactNode, useLayoutEffect, useRef } from "react";
import { apply, type Matrix, type Point } from "../document/geometry";
import { type Camera, toScreen } from "../editor/camera";
import { useEditor } from "../editor/context";

/**
 * Holds an SVG drawing that moves with a point of the page, in screen pixels from that point. A pan or a drag
 * then only shifts it, with no work for React and nothing to paint.
 */
export function Floating({ origin, children }: { origin(): Point; children: ReactNode }): ReactNode {
  const { store } = useEditor();
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const follow = (): void => {
      if (element.current) floatTo(element.current, origin(), store.getState().camera);
    };
    follow();
    return store.subscribe(follow);
  }, [store, origin]);
  return (
    <div ref={element} className="floating">
      <svg className="selection" aria-hidden>
        {children}
      </svg>
    </div>
  );
}

/** From the page to what floats at `origin`. */
export function viewFrom(origin: Point, { zoom }: Camera): Matrix {
  return toScreen({ x: -origin.x * zoom, y: -origin.y * zoom, zoom });
}

/** It keeps to the device's pixels, or its lines would blur. */
export function floatTo({ style }: HTMLElement, origin: Point, camera: Camera): void {
  const { x, y } = apply(toScreen(camera), origin);
  const whole = (length: number): number => Math.round(length * devicePixelRatio) / devicePixelRatio;
  style.transform = `translate(${whole(x)}px, ${whole(y)}px)`;
}
