import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Section } from "../panels/design/shared";
import { Menu } from "../ui/Menu";
import { matcher, SearchField } from "../ui/SearchField";
import { LibraryNote } from "./ComponentList";
import { useDefinitions } from "./library";
import { StyleChoices } from "./StyleChoices";
import { StyleDialog, type StyleDraft } from "./StyleDialog";
import { STYLE_NAMES, type StyleType, styleTypeOf } from "./styles";

const TYPES: readonly StyleType[] = ["text", "fill", "effect"];
const SEARCHED_FROM = 12;

/** All the file's styles, to edit them. */
export function StyleList(): ReactNode {
  const { layers, ...library } = useDefinitions("style");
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
      {styles.length === 0 && (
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
