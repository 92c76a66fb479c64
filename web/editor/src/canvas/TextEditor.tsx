import { type CSSProperties, type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import { remove } from "../actions/arrange";
import { setText } from "../actions/style";
import { multiply } from "../document/geometry";
import { isInner } from "../document/inner";
import { type Layer, readLayer } from "../document/layer";
import { readTypography } from "../document/text";
import { asColor, asFields, asList, asString } from "../document/values";
import { toScreen } from "../editor/camera";
import { useEditor, useEditorState, useRevision } from "../editor/context";
import { measureText } from "../scene/text";
import { LONGEST_TEXT } from "../tools/text";
import { difference, withBoth } from "./splice";

const CASES = new Map<unknown, CSSProperties["textTransform"]>([
  ["upper", "uppercase"],
  ["lower", "lowercase"],
  ["title", "capitalize"],
]);

/** A real text field over the layer, so that input methods and the browser's editing keys work. */
export function TextEditor(): ReactNode {
  const editor = useEditor();
  const typing = useEditorState((state) => state.typing);
  useRevision();
  const layer =
    typeof typing === "object"
      ? readLayer("", typing.parent, typing.props)
      : editor.model.layer(typing ?? "");
  const gone = typing !== undefined && !(layer && editor.model.layer(layer.parent));
  useEffect(() => {
    if (gone) editor.update({ typing: undefined });
  }, [editor, gone]);
  return layer && !gone && <Field layer={layer} />;
}

function Field({ layer }: { layer: Layer }): ReactNode {
  const editor = useEditor();
  const camera = useEditorState((state) => state.camera);
  const field = useRef<HTMLTextAreaElement>(null);
  const text = asString(layer.props.text);

  /** While an input method composes: the text that the field last agreed with. */
  const composingFrom = useRef<string>(undefined);

  // Changing the field would end a composition, so a colleague's change waits for its end.
  useLayoutEffect(() => {
    if (field.current && composingFrom.current === undefined) mergeInto(field.current, text);
  }, [text]);

  useEffect(() => {
    const gesture = editor.file.gesture();
    field.current?.focus({ preventScroll: true });
    field.current?.select();
    return () => gesture.end();
  }, [editor]);

  const write = (value: string): void => {
    const { typing } = editor.state;
    let id = layer.id;
    editor.edit((tx) => {
      if (typeof typing === "object") id = tx.create(typing);
      const current = editor.model.layer(id);
      if (current) setText(tx, current, { text: value });
    });
    if (id && id !== typing) editor.update({ typing: id, selection: [id] });
  };

  const stored = (): string => asString(editor.model.layer(layer.id)?.props.text);

  const typed = (value: string): void => {
    const base = composingFrom.current;
    if (base !== undefined && base !== stored()) return;
    if (base !== undefined) composingFrom.current = value;
    write(value);
  };

  const composed = (area: HTMLTextAreaElement): void => {
    const merged = withBoth(composingFrom.current ?? "", area.value, stored());
    composingFrom.current = undefined;
    mergeInto(area, merged);
    if (merged !== stored()) write(merged);
  };

  const finish = (): void => {
    // Switching to another window blurs the field too, and the text must still be there afterwards.
    if (document.activeElement === field.current) return;
    const empty = editor.model.layer(layer.id)?.props.text === "";
    if (empty && !isInner(layer.id)) remove(editor, [layer]);
    editor.update({ typing: undefined });
  };

  const { a, b, c, d, e, f } = multiply(
    toScreen(camera),
    multiply(editor.model.toPage(layer.parent), layer.matrix),
  );
  const { italic, lineHeight, verticalAlign, ...font } = readTypography(layer.props);
  const spare = verticalAlign === "top" ? 0 : Math.max(0, layer.height - measureText(layer.props).height);
  const style: CSSProperties = {
    ...font,
    fontStyle: italic ? "italic" : "normal",
    lineHeight: `${lineHeight}px`,
    textTransform: CASES.get(layer.props.textCase),
    color: asColor(asFields(asList(layer.props.fills).at(-1)).color, "#000000"),
    whiteSpace: layer.props.autoWidth === true ? "pre" : "pre-wrap",
    // The caret needs room after the last character.
    width: layer.width + (layer.props.autoWidth === true ? 2 : 0),
    height: layer.height,
    paddingTop: verticalAlign === "middle" ? spare / 2 : spare,
    transform: `matrix(${a},${b},${c},${d},${e},${f})`,
  };
  return (
    <textarea
      ref={field}
      className="control text-editor"
      aria-label="Text"
      spellCheck={false}
      style={style}
      maxLength={LONGEST_TEXT}
      onInput={(event) => typed(event.currentTarget.value)}
      onCompositionStart={(event) => {
        composingFrom.current = event.currentTarget.value;
      }}
      onCompositionEnd={(event) => composed(event.currentTarget)}
      onBlur={finish}
      onContextMenu={(event) => event.stopPropagation()}
      onKeyDown={(event) => {
        if (event.key === "Escape" && !event.nativeEvent.isComposing) event.currentTarget.blur();
      }}
    />
  );
}

/** Replaces only the stretch that differs, so that the caret stays with its characters. */
function mergeInto(field: HTMLTextAreaElement, text: string): void {
  if (field.value === text) return;
  const { start, end, inserted } = difference(field.value, text);
  field.setRangeText(inserted, start, end, "preserve");
}
