import { History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../api";
import { corners, multiply, round } from "../document/geometry";
import { toScreen } from "../editor/camera";
import { useEditor, useEditorState, useRevision } from "../editor/context";
import { attempt, notify } from "../ui/Notices";
import { fullTime } from "../ui/When";
import {
  type Difference,
  newKey,
  type Preview,
  savedSeq,
  titleOf,
  useCanEditLive,
  usePreview,
  useVersionInAddress,
} from "./state";

/** Over a version: outlines of what differs, and the way out. */
export function PreviewOverlay(): ReactNode {
  const preview = usePreview();
  if (!preview) return null;
  return (
    <>
      {typeof preview.differences === "object" && <Highlights items={preview.differences.items} />}
      <PreviewBar {...preview} />
    </>
  );
}

function Highlights({ items }: { items: readonly Difference[] }): ReactNode {
  const { model } = useEditor();
  const page = useEditorState((state) => state.page);
  const view = toScreen(useEditorState((state) => state.camera));
  useRevision();
  const trace = (kind: Difference["kind"]): string =>
    model
      .layers(items.filter((each) => each.kind === kind && each.page === page).map(({ object }) => object))
      .filter(({ id }) => id !== page)
      .map((layer) => {
        const { box, matrix } = model.outline(layer);
        const points = corners({ box, matrix: multiply(view, matrix) });
        return `M${points.map(({ x, y }) => `${round(x)} ${round(y)}`).join("L")}Z`;
      })
      .join("");
  return (
    <svg className="overlay highlights" aria-hidden>
      <path data-change="changed" d={trace("changed")} />
      <path data-change="added" d={trace("added")} />
    </svg>
  );
}

function PreviewBar({ live, version, leaving }: Preview): ReactNode {
  const [, show] = useVersionInAddress();
  const canEdit = useCanEditLive();
  const [busy, setBusy] = useState(false);
  // Kept across tries, so that one whose answer was lost is not done again.
  const [idempotencyKey] = useState(newKey);
  const { id } = live.file;
  const restore = async (): Promise<void> => {
    setBusy(true);
    await attempt("The version was not restored.", async () => {
      await savedSeq(live);
      await api.post("/files/{id}/versions/{version}/restore", { id, version: version.id, idempotencyKey });
      show(undefined);
      notify(`“${titleOf(version)}” is restored. The file as it was is in the history.`);
    });
    setBusy(false);
  };
  return (
    <section className="preview-bar control" aria-label="Version preview">
      <History />
      <p>
        <strong>{titleOf(version)}</strong> <span>{fullTime(version.createdAt)}</span>
      </p>
      {canEdit && (
        <button type="button" className="button primary" disabled={busy || leaving} onClick={restore}>
          Restore this version
        </button>
      )}
      <button type="button" className="button" onClick={() => show(undefined)}>
        Done
      </button>
    </section>
  );
}
