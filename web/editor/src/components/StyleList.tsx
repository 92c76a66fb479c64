import { type ArtelFile, ROOT } from "@artel/client";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useEditor, useEditorState } from "../editor/context";
import { Section } from "../panels/design/Section";
import { Menu } from "../ui/Menu";
import { matcher, SearchField } from "../ui/SearchField";
import { LibraryNote } from "./ComponentList";
import { useDefinitions } from "./library";
import { StyleChoices } from "./StyleChoices";
import { StyleDialog, type StyleDraft } from "./StyleDialog";
import { STYLE_NAMES, type StyleType, styleTypeOf } from "./styles";

const TYPES: readonly StyleType[] = ["text", "fill", "effect"];
const SEARCHED_FROM = 12;
const asked = new WeakSet<ArtelFile>();

/** All the file's styles, to edit them. */
export function StyleList(): ReactNode {
  const { file } = useEditor();
  // This list shows as a file opens, when a large one has better use for the network.
  const [everywhere, setEverywhere] = useState(() => asked.has(file));
  const { layers, ...library } = useDefinitions("style", everywhere);
  const whole = useEditorState(() => file.children(ROOT).every((page) => file.isLoaded(page)));
  const loadAll = (): void => {
    asked.add(file);
    setEverywhere(true);
  };
  const [draft, setDraft] = useState<StyleDraft>();
  const [query, setQuery] = useState("");
  const styles = layers.filter(styleTypeOf);
  const matches = matcher(query);
  const items = TYPES.map((type) => ({
    label: `${STYLE_NAMES[type]} style…`,
    run: () => setDraft({ type }),
  }));
  return (
    <Section title="Styles" action={<Menu label="New style" icon={Plus} items={items} />}>
      <LibraryNote {...library} />
      {!whole && !everywhere && (
        <p className="hint">
          Other pages may have more.{" "}
          <button type="button" className="text-button" onClick={loadAll}>
            Show all
          </button>
        </p>
      )}
      {styles.length === 0 && !library.loading && (whole || everywhere) && (
        <p className="hint">Keep colours, fonts and effects here, to change them everywhere at once.</p>
      )}
      {(styles.length >= SEARCHED_FROM || query) && (
        <SearchField label="Search styles" value={query} onChange={setQuery} />
      )}
      {TYPES.map((type) => {
        const found = styles.filter((style) => styleTypeOf(style) === type && matches(style.name));
        return (
          found.length > 0 && (
            <div key={type} className="choices">
              <h3>{STYLE_NAMES[type]} styles</h3>
              <StyleChoices styles={found} onPick={(style) => setDraft({ type, style })} />
            </div>
          )
        );
      })}
      {draft && <StyleDialog {...draft} onClose={() => setDraft(undefined)} />}
    </Section>
  );
}
