import { type CSSProperties, type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import { setText } from "../actions/style";
import { multiply } from "../document/geometry";
import { type Layer, readLayer } from "../document/layer";
import { readTypography } from "../document/text";
import { asColor, asFields, asList, asString } from "../document/values";
import { toScreen } from "../editor/camera";
import { useEditor, useEditorState, useRevision } from "../editor/context";
import { measureText } from "../scene/text";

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

  useLayoutEffect(() => {
    if (field.current) mergeInto(field.current, text);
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

  const finish = (): void => {
    // Switching to another window blurs the field too, and the text must still be there afterwards.
    if (document.activeElement === field.current) return;
    if (editor.model.layer(layer.id)?.props.text === "") editor.edit((tx) => tx.delete(layer.id));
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
      onInput={(event) => write(event.currentTarget.value)}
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
  const { value } = field;
  if (value === text) return;
  const shorter = Math.min(value.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && value[head] === text[head]) head++;
  while (head + tail < shorter && value.at(-1 - tail) === text.at(-1 - tail)) tail++;
  field.setRangeText(text.slice(head, text.length - tail), head, value.length - tail, "preserve");
}
