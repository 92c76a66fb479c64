import { memo, type ReactNode, useEffect, useState } from "react";
import { setText } from "../../actions/style";
import { StyleList } from "../../components/StyleList";
import { DEFAULT_BACKGROUND } from "../../document/layer";
import { familyOf } from "../../document/text";
import { asColor } from "../../document/values";
import { useEditor, useEditorState, useLayer } from "../../editor/context";
import type { Editor } from "../../editor/editor";
import { ColorField } from "./ColorField";
import { MissingFonts } from "./FontPicker";
import { editEach, Section } from "./shared";

/** Finding a page's fonts reads all its layers, so it waits for a pause. */
const PAUSE_MS = 400;

/** Shown while nothing is selected. */
export const PageDesign = memo(function PageDesign(): ReactNode {
  const editor = useEditor();
  const page = useEditorState((state) => state.page);
  const background = useLayer(page)?.props.background;
  return (
    <>
      <Section title="Page">
        <div className="design-row">
          <ColorField
            name="Background"
            color={asColor(background, DEFAULT_BACKGROUND)}
            onChange={(color) => editor.edit((tx) => tx.set(page, { background: color }))}
          />
        </div>
        <PageFonts key={page} page={page} />
      </Section>
      <StyleList />
    </>
  );
});

function PageFonts({ page }: { page: string }): ReactNode {
  const editor = useEditor();
  const [families, setFamilies] = useState<string[]>([]);
  useEffect(() => {
    const read = (): void => setFamilies([...textsByFamily(editor, page).keys()]);
    let timer = setTimeout(read, PAUSE_MS);
    const stop = editor.file.on("change", ({ created, changed, deleted }) => {
      const isText = (id: string): boolean => editor.file.get(id)?.props.type === "text";
      if (deleted.length === 0 && !created.some(isText) && !changed.some(isText)) return;
      clearTimeout(timer);
      timer = setTimeout(read, PAUSE_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [editor, page]);
  const replace = (missing: string, fontFamily: string): void => {
    const texts = editor.model.layers(textsByFamily(editor, page).get(missing) ?? []);
    editEach(editor, texts, (tx, layer) => setText(tx, layer, { fontFamily }));
  };
  return <MissingFonts families={families} onReplace={replace} />;
}

function textsByFamily({ file }: Editor, page: string): Map<string, string[]> {
  const all = [page];
  for (const id of all) for (const child of file.children(id)) all.push(child);
  const texts = all.filter((id) => file.get(id)?.props.type === "text");
  return Map.groupBy(texts, (id) => familyOf(file.get(id)?.props ?? {}));
}
