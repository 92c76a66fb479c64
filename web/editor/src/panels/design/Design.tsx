import "./design.css";
import type { Gesture } from "@artel/client";
import { memo, type PointerEvent, type ReactNode, useEffect, useRef } from "react";
import { shallow } from "zustand/shallow";
import { ComponentSection } from "../../components/ComponentSection";
import type { Layer } from "../../document/layer";
import { isLine } from "../../document/shapes";
import { useCanEdit, useEditor, useEditorState } from "../../editor/context";
import { AlignButtons } from "../AlignButtons";
import { Appearance } from "./Appearance";
import { Effects } from "./Effects";
import type { SectionProps } from "./editing";
import { Geometry } from "./Geometry";
import { PageDesign } from "./PageDesign";
import { Paints } from "./Paints";
import { Typography } from "./Typography";
import { useSelected } from "./useSelected";

/** With more layers than this, even their position waits for the end of a drag. */
const MOST_FOLLOWED = 200;

export function Design(): ReactNode {
  const canEdit = useCanEdit();
  const selection = useEditorState((state) => state.selection);
  const beginDrag = useDragGesture();
  return (
    // The key drops what was typed for another selection.
    <fieldset key={selection.join()} className="design" disabled={!canEdit} onPointerDownCapture={beginDrag}>
      {selection.length === 0 ? (
        <PageDesign />
      ) : (
        <>
          <ComponentSection />
          <AlignButtons />
          <LiveGeometry />
          <Looks />
        </>
      )}
    </fieldset>
  );
}

/** A drag that begins on a control marked `data-drags`, in a flyout too, is one undo step. */
function useDragGesture(): (event: PointerEvent) => void {
  const { file } = useEditor();
  const gesture = useRef<Gesture>(undefined);
  useEffect(() => {
    const stop = new AbortController();
    const end = (): void => {
      gesture.current?.end();
      gesture.current = undefined;
    };
    for (const name of ["pointerup", "pointercancel"])
      window.addEventListener(name, end, { signal: stop.signal });
    return () => {
      stop.abort();
      end();
    };
  }, []);
  return ({ target }) => {
    if (target instanceof Element && target.closest("[data-drags]")) gesture.current ??= file.gesture();
  };
}

function LiveGeometry(): ReactNode {
  const layers = useSelected(useEditor().state.selection.length <= MOST_FOLLOWED);
  return layers.length > 0 && <Geometry layers={layers} />;
}

function Looks(): ReactNode {
  const { model } = useEditor();
  const selected = useSelected();
  // A group has no paint of its own, so recolouring it recolours what it holds.
  const open = (found: readonly Layer[]): Layer[] =>
    found.flatMap((layer) => (layer.type === "group" ? open(model.layers(model.childIds(layer.id))) : layer));
  return selected.length > 0 && <LookSections layers={selected} painted={open(selected)} />;
}

const LookSections = memo(
  function LookSections({ layers, painted }: SectionProps & { painted: readonly Layer[] }): ReactNode {
    const texts = painted.filter(({ type }) => type === "text");
    const filled = painted.filter((layer) => !isLine(layer));
    return (
      <>
        <Appearance layers={layers} />
        {texts.length > 0 && <Typography layers={texts} />}
        {filled.length > 0 && <Paints layers={filled} kind="fills" />}
        {painted.length > 0 && <Paints layers={painted} kind="strokes" />}
        <Effects layers={layers} />
      </>
    );
  },
  (a, b) => shallow(a.layers, b.layers) && shallow(a.painted, b.painted),
);
