import type { PropsInput, Transaction } from "@artel/client";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Layer } from "../document/layer";
import { asList, type Fields } from "../document/values";
import { useEditor } from "../editor/context";
import { EffectList, NEW_EFFECT } from "../panels/design/EffectList";
import type { Update } from "../panels/design/editing";
import { FontFields } from "../panels/design/FontFields";
import { FURTHER_PAINT, PaintList } from "../panels/design/PaintList";
import { Dialog } from "../ui/Dialog";
import { Form, type FormValues, NameInput } from "../ui/Form";
import { IconButton } from "../ui/IconButton";
import { attempt } from "../ui/Notices";
import { changeStyle, createStyle, deleteStyle, heldBy, STYLE_NAMES, type StyleType } from "./styles";

export interface StyleDraft {
  type: StyleType;
  /** The one to edit. Without it, a new one is made. */
  style?: Layer;
  /** What a new one starts with. */
  value?: Fields;
  /** Part of the edit that makes it. */
  onCreate?(tx: Transaction, style: Layer): void;
}

const FIRST: Record<StyleType, Fields> = {
  fill: { fills: [{ type: "solid", color: "#0a72d6" }] },
  text: { fontSize: 16 },
  effect: { effects: [NEW_EFFECT] },
};

/** Nothing is written before Save, since a change to a style rewrites every layer that uses it. */
export function StyleDialog({
  type,
  style,
  value,
  onCreate,
  onClose,
}: StyleDraft & { onClose(): void }): ReactNode {
  const editor = useEditor();
  const [changes, setChanges] = useState<PropsInput>({});
  const [opener] = useState(document.activeElement);
  const close = (): void => {
    onClose();
    // The dialog holds on to the focus until it has gone.
    if (opener instanceof HTMLElement)
      setTimeout(() => document.activeElement === document.body && opener.focus());
  };
  const given = value && Object.values(value).some((each) => each !== undefined) ? value : FIRST[type];
  const start = heldBy(type, style?.props ?? given);
  const props = { ...start, ...changes };
  const write = (change: (now: Fields) => PropsInput): void =>
    setChanges((before) => ({ ...before, ...change({ ...start, ...before }) }));
  const list = type === "fill" ? "fills" : "effects";
  const update: Update<readonly unknown[]> = (change) =>
    write((now) => ({ [list]: change(asList(now[list])) }) as PropsInput);

  const save = async (field: FormValues): Promise<void> => {
    const name = field("name").trim();
    if (!name) throw new Error("a style needs a name");
    if (style) await changeStyle(editor, style.id, { ...changes, ...(name !== style.name && { name }) });
    else
      editor.edit((tx) => {
        const made = createStyle(tx, editor.model, type, name, props);
        if (made) onCreate?.(tx, made);
      });
    close();
  };
  const remove = (id: string): Promise<void> =>
    attempt("The style was not deleted.", () => deleteStyle(editor, id).then(close));

  const aside = style && (
    <button type="button" className="text-button delete-style" onClick={() => remove(style.id)}>
      Delete style
    </button>
  );

  return (
    <Dialog
      title={`${style ? "Edit" : "New"} ${STYLE_NAMES[type].toLowerCase()} style`}
      narrow
      onClose={close}
    >
      <Form submit={style ? "Save" : "Create"} focus aside={aside} onSubmit={save} onCancel={close}>
        <NameInput defaultValue={style?.name} />
        <div className="style-fields">
          <header className="section-header">
            <h2>Properties</h2>
            {type !== "text" && (
              <IconButton
                icon={Plus}
                label={type === "fill" ? "Add paint" : "Add effect"}
                onClick={() => update((now) => [...now, type === "fill" ? FURTHER_PAINT : NEW_EFFECT])}
              />
            )}
          </header>
          {type === "fill" && <PaintList name="Paint" paints={props.fills} update={update} />}
          {type === "effect" && <EffectList effects={props.effects} update={update} />}
          {type === "text" && <FontFields texts={[props]} write={write} />}
        </div>
      </Form>
    </Dialog>
  );
}
