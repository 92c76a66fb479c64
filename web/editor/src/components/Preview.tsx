import { type ReactNode, useMemo } from "react";
import { type Derived, deriveInstance } from "../document/instance";
import { contours, cornerRadii, isPrimitive, type Layer, readLayer, stretch } from "../document/layer";
import { readTypography } from "../document/text";
import { asNumber, asString } from "../document/values";
import { useEditor, useEditorState } from "../editor/context";
import { averageColor, visiblePaints } from "../scene/paints";

const MOST_LAYERS = 150;
const MOST_CHARACTERS = 40;
const ANCHORS = {
  left: [0, "start"],
  justify: [0, "start"],
  center: [0.5, "middle"],
  right: [1, "end"],
} as const;

/** A sketch of a component in flat colours, which is enough to tell it from others in a list. */
export function Preview({ component }: { component: Layer }): ReactNode {
  const { model } = useEditor();
  // It rests during a drag, which changes the file at every frame.
  const revision = useEditorState((state) => (state.dragging ? -1 : state.revision));
  // biome-ignore lint/correctness/useExhaustiveDependencies: the model changes in place, as the revision tells
  const picture = useMemo(() => {
    let budget = MOST_LAYERS;
    const draw = ({ layer, children }: Derived): ReactNode => {
      if (--budget < 0 || layer.mask) return null;
      const { a, b, c, d, e, f } = layer.matrix;
      return (
        <g key={layer.id} transform={`matrix(${a} ${b} ${c} ${d} ${e} ${f})`} opacity={layer.opacity}>
          {shapeOf(layer)}
          {layer.clip ? <g style={{ clipPath: clipOf(layer) }}>{children.map(draw)}</g> : children.map(draw)}
        </g>
      );
    };
    return draw(
      deriveInstance(model, readLayer("", "", { type: "instance", component: component.id }), new Set()),
    );
  }, [model, component.id, revision]);
  return (
    <span className="asset-preview">
      <svg viewBox={`0 0 ${component.width || 1} ${component.height || 1}`} aria-hidden>
        {picture}
      </svg>
    </span>
  );
}

function clipOf(layer: Layer): string {
  return `xywh(0 0 ${layer.width}px ${layer.height}px round ${cornerRadii(layer)[0]}px) view-box`;
}

function colorOf(paints: unknown): string {
  return averageColor(visiblePaints(paints).at(-1) ?? {}) || "none";
}

function shapeOf(layer: Layer): ReactNode {
  const { type, props, width, height } = layer;
  const [fill, stroke] = [colorOf(props.fills), colorOf(props.strokes)];
  const pen = { stroke, strokeWidth: asNumber(props.strokeWidth, 1, 0) };
  if (type === "group") return null;
  if (type === "text") {
    const { fontFamily, fontSize, fontWeight, lineHeight, textAlign, verticalAlign } = readTypography(props);
    const [along, textAnchor] = ANCHORS[textAlign];
    const y = verticalAlign === "middle" ? height / 2 : lineHeight / 2;
    return (
      <text
        x={width * along}
        y={y}
        dominantBaseline="central"
        {...{ fill, textAnchor, fontFamily, fontSize, fontWeight }}
      >
        {asString(props.text).slice(0, MOST_CHARACTERS).split("\n")[0]}
      </text>
    );
  }
  if (type === "line") return <path d={`M0 0H${width}`} {...pen} />;
  if (type === "ellipse")
    return <ellipse cx={width / 2} cy={height / 2} rx={width / 2} ry={height / 2} fill={fill} {...pen} />;
  if (isPrimitive(layer))
    return <rect width={width} height={height} rx={cornerRadii(layer)[0]} fill={fill} {...pen} />;
  const { x, y } = stretch(layer);
  const [area, outline] = [contours(layer, "fillGeometry"), contours(layer, "strokeGeometry")];
  const join = (parts: typeof area): string => parts.map(({ path }) => path).join("");
  return (
    <g transform={`scale(${x} ${y})`}>
      <path d={join(area)} fill={fill} fillRule={area[0]?.evenOdd ? "evenodd" : "nonzero"} />
      {outline.length > 0 ? (
        <path d={join(outline)} fill={stroke} />
      ) : (
        <path d={asString(props.path)} fill="none" {...pen} />
      )}
    </g>
  );
}
