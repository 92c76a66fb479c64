import { Download } from "lucide-react";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { storedId } from "../document/inner";
import { useEditor } from "../editor/context";
import type { Editor } from "../editor/editor";
import { Dialog } from "../ui/Dialog";
import { Form, type FormValues } from "../ui/Form";
import { IconButton } from "../ui/IconButton";
import { saveAs } from "./save";

const FORMATS = { png: "PNG", svg: "SVG", json: "JSON", artel: "Artel archive" };
const SCALES = { "": "Automatic", "0.5": "0.5×", "1.0": "1×", "2.0": "2×", "3.0": "3×", "4.0": "4×" };
const EXTRAS = { all: "Versions and comments", versions: "Versions", comments: "Comments", none: "Neither" };

export function ExportButton(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Download} label="Export" onClick={() => setOpen(true)} />
      {open && <ExportDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function ExportDialog({ onClose }: { onClose(): void }): ReactNode {
  const editor = useEditor();
  const [format, setFormat] = useState("png");
  const canSelect = editor.state.selection.length > 0 && format !== "json";
  const parts = { ...(canSelect && { selection: "Selection" }), page: "This page", file: "All pages" };
  const submit = async (value: FormValues): Promise<void> => {
    await download(editor, value);
    onClose();
  };
  return (
    <Dialog title="Export" onClose={onClose}>
      <Form submit="Download" onSubmit={submit} onCancel={onClose}>
        <Choice
          label="Format"
          name="format"
          options={FORMATS}
          onChange={({ target }) => setFormat(target.value)}
        />
        {format === "artel" ? (
          <Choice key="extras" label="Include" name="extras" options={EXTRAS} />
        ) : (
          <Choice key="part" label="What" name="part" options={parts} />
        )}
        {format === "png" && <Choice label="Scale" name="scale" options={SCALES} />}
      </Form>
    </Dialog>
  );
}

interface ChoiceProps extends ComponentProps<"select"> {
  label: string;
  options: Record<string, string>;
}

function Choice({ label, options, ...select }: ChoiceProps): ReactNode {
  const id = useId();
  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      <select id={id} className="input" {...select}>
        {Object.entries(options).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

async function download({ file, state, selected }: Editor, value: FormValues): Promise<void> {
  if (file.status !== "online") throw new Error("Exports are made by the server, which cannot be reached.");
  // The server exports what is saved.
  await file.saved();
  const [format, part, extras] = [value("format"), value("part"), value("extras")];
  const query = new URLSearchParams({ format });
  if (part === "page" || part === "selection") query.set("page", state.page);
  if (part === "selection") query.set("objects", [...new Set(state.selection.map(storedId))].join(","));
  if (value("scale")) query.set("scale", value("scale"));
  for (const extra of ["versions", "comments"]) {
    if (extras === extra || extras === "all") query.set(extra, "true");
  }
  const url = `/api/v1/files/${encodeURIComponent(file.id)}/${format === "json" ? "document" : "export"}?${query}`;
  const name = (part === "selection" && selected.length === 1 && selected[0]?.name) || file.name;
  // A picture can be refused, and the reason belongs in the dialog. The others are streamed to disk.
  saveAs(`${name}.${format}`, format === "png" || format === "svg" ? await fetchPicture(url) : url);
}

async function fetchPicture(url: string): Promise<Blob> {
  const response = await fetch(url);
  if (response.ok) return response.blob();
  // A proxy's refusal has no problem details.
  const problem: { detail?: string } = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered with status ${response.status}.`);
}
