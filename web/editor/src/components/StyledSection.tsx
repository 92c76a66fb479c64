import { LayoutGrid, Pencil, Plus, Unlink } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Layer } from "../document/layer";
import { useEditor, useLayer } from "../editor/context";
import { common, editEach, type SectionProps } from "../panels/design/editing";
import { Flyout } from "../panels/design/Flyout";
import { Section } from "../panels/design/Section";
import { IconButton } from "../ui/IconButton";
import { matcher, SearchField } from "../ui/SearchField";
import { LibraryNote } from "./ComponentList";
import { useDefinitions } from "./library";
import { StyleChoices, StyleIcon } from "./StyleChoices";
import { StyleDialog, type StyleDraft } from "./StyleDialog";
import {
  applyStyle,
  isBehind,
  LINKS,
  type Link,
  linkedId,
  STYLE_NAMES,
  type StyleType,
  styleTypeOf,
  unlinkStyle,
  valueAt,
} from "./styles";

interface StyledSectionProps extends SectionProps {
  title: string;
  link: Link;
  action?: ReactNode;
  /** The controls for what a style holds. They give way to the style while the layers share one. */
  children: ReactNode;
  footer?: ReactNode;
}

export function StyledSection({
  title,
  link,
  layers,
  action,
  children,
  footer,
}: StyledSectionProps): ReactNode {
  const editor = useEditor();
  const [draft, setDraft] = useState<StyleDraft>();
  const type = LINKS[link];
  const linked = useLayer(common(layers, (layer) => linkedId(layer, link)) || undefined);
  const style = linked && styleTypeOf(linked) === type ? linked : undefined;
  const name = link.replace("Style", " style");
  // `layers` follows a colleague's change a moment later than the style does.
  const current = (): Layer[] => editor.model.layers(layers.map(({ id }) => id));
  const apply = (picked: Layer): void =>
    editEach(editor, layers, (tx, layer) => applyStyle(tx, layer, link, picked));
  const create = (): void =>
    setDraft({
      type,
      value: layers[0] && valueAt(layers[0], link),
      onCreate(tx, made) {
        for (const layer of current()) applyStyle(tx, layer, link, made);
      },
    });
  const picker = (trigger: ReactNode): ReactNode => (
    <Flyout title={`${STYLE_NAMES[type]} styles`} trigger={trigger}>
      {(close) => (
        <StylePicker
          type={type}
          current={style?.id ?? ""}
          onPick={(picked) => {
            close();
            if (picked) apply(picked);
            else create();
          }}
        />
      )}
    </Flyout>
  );
  const actions = (
    <>
      {picker(<IconButton icon={LayoutGrid} label={`Choose ${name}`} />)}
      {!style && action}
    </>
  );
  return (
    <Section title={title} action={actions}>
      {style ? (
        <div className="design-row list-row">
          {picker(
            <button type="button" className="field chooser" aria-label={`${title} style: ${style.name}`}>
              <span>
                <StyleIcon style={style} />
              </span>
              <strong>{style.name}</strong>
            </button>,
          )}
          <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setDraft({ type, style })} />
          <IconButton
            icon={Unlink}
            label={`Unlink ${name}`}
            onClick={() => editEach(editor, layers, (tx, layer) => unlinkStyle(tx, layer, link))}
          />
        </div>
      ) : (
        children
      )}
      {style && current().some((layer) => isBehind(layer, link, style)) && (
        <p className="hint">
          This differs from its style.{" "}
          <button type="button" className="text-button" onClick={() => apply(style)}>
            Update
          </button>
        </p>
      )}
      {footer}
      {draft && <StyleDialog {...draft} onClose={() => setDraft(undefined)} />}
    </Section>
  );
}

interface StylePickerProps {
  type: StyleType;
  current: string;
  /** With no style, a new one is wanted. */
  onPick(style?: Layer): void;
}

function StylePicker({ type, current, onPick }: StylePickerProps): ReactNode {
  const { layers, ...library } = useDefinitions("style");
  const [query, setQuery] = useState("");
  const matches = matcher(query);
  const styles = layers.filter((style) => styleTypeOf(style) === type && matches(style.name));
  return (
    <>
      <SearchField label="Search styles" value={query} onChange={setQuery} />
      <LibraryNote {...library} />
      <div className="choices">
        {styles.length === 0 && !library.loading && (
          <p className="hint">{query ? "No style has that name." : "This file has none yet."}</p>
        )}
        <StyleChoices styles={styles} current={current} onPick={onPick} />
      </div>
      <div className="design-row">
        <button type="button" className="button" onClick={() => onPick()}>
          <Plus className="small" /> New style…
        </button>
      </div>
    </>
  );
}
