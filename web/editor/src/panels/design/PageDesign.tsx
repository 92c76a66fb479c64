import { memo, type ReactNode, useEffect, useState } from "react";
import { setText } from "../../actions/style";
import { StyleList } from "../../components/StyleList";
import { survey } from "../../components/survey";
import { DEFAULT_BACKGROUND } from "../../document/layer";
import { familyOf } from "../../document/text";
import { asColor } from "../../document/values";
import { useEditor, useEditorState, useLayer } from "../../editor/context";
import type { Editor } from "../../editor/editor";
import { ColorField } from "./ColorField";
import { editEach } from "./editing";
import { MissingFonts } from "./FontPicker";
import { Section } from "./Section";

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
    const { file } = editor;
    let reading = new AbortController();
    let timer: number | undefined;
    const read = async ({ signal }: AbortController): Promise<void> => {
      const texts = await textsByFamily(editor, page, signal);
      if (!signal.aborted) setFamilies([...texts.keys()]);
    };
    const stop = (): void => {
      clearTimeout(timer);
      reading.abort();
    };
    const restart = (): void => {
      stop();
      reading = new AbortController();
      timer = window.setTimeout(read, PAUSE_MS, reading);
    };
    const isText = (id: string): boolean => file.get(id)?.props.type === "text";
    const off = file.on("change", ({ created, changed, deleted }) => {
      if (created.length + deleted.length > 0 || changed.some(isText)) restart();
    });
    restart();
    return () => {
      off();
      stop();
    };
  }, [editor, page]);
  const replace = async (missing: string, fontFamily: string): Promise<void> => {
    const texts = editor.model.layers((await textsByFamily(editor, page)).get(missing) ?? []);
    editEach(editor, texts, (tx, layer) => setText(tx, layer, { fontFamily }));
  };
  return <MissingFonts families={families} onReplace={replace} />;
}

async function textsByFamily(
  { file }: Editor,
  page: string,
  signal?: AbortSignal,
): Promise<Map<string, string[]>> {
  const texts: string[] = [];
  await survey(file, [page], (id) => file.get(id)?.props.type === "text" && texts.push(id), signal);
  return Map.groupBy(texts, (id) => familyOf(file.get(id)?.props ?? {}));
}
