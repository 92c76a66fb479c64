import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, take, useLive } from "../api";
import { useEditor } from "../editor/context";
import { Thumbnail } from "../transfer/Thumbnail";
import { askName } from "../ui/dialogs";
import { IconButton } from "../ui/IconButton";
import { LiveNote } from "../ui/LiveNote";
import { Menu } from "../ui/Menu";
import { When } from "../ui/When";
import { Branches } from "./Branches";
import { DifferenceList } from "./DifferenceList";
import {
  type Preview,
  savedSeq,
  showLayer,
  titleOf,
  useCanEditLive,
  useLiveEditor,
  usePreview,
  useVersionInAddress,
  type Version,
} from "./state";

const AT_A_TIME = 50;

export function HistoryPanel(): ReactNode {
  const live = useLiveEditor();
  const { id } = live.file;
  const preview = usePreview();
  const canEdit = useCanEditLive();
  const [wanted, show] = useVersionInAddress();
  const [count, setCount] = useState(AT_A_TIME);
  const versions = useLive(
    `history:${id}`,
    (signal) => take(api.each("/files/{id}/versions", { id, signal }), count),
    String(count),
  );
  const save = (): void =>
    askName("Save a version", "Save", "", async (name) => {
      await api.post("/files/{id}/versions", { id, body: { name, seq: await savedSeq(live) } });
      await versions.refresh();
    });
  const rename = (version: Version): void =>
    askName("Name this version", "Save", version.name ?? "", (name) =>
      api.patch("/files/{id}/versions/{version}", { id, version: version.id, body: { name } }),
    );
  return (
    <div className="history-panel">
      {preview ? <Comparison {...preview} versions={versions.value?.items ?? []} /> : <Branches />}
      <div className="section-header">
        <h2>Versions</h2>
        {canEdit && !wanted && <IconButton icon={Plus} label="Save a version" onClick={save} />}
      </div>
      <LiveNote of={versions} />
      <ul className="entries" aria-label="Versions">
        <li>
          <button type="button" aria-current={!wanted || undefined} onClick={() => show(undefined)}>
            <strong>Current file</strong>
          </button>
        </li>
        {versions.value?.items.map((version) => {
          const people = version.authors.length > 0 ? version.authors : [version.createdBy];
          return (
            <li key={version.id}>
              <button
                type="button"
                aria-current={version.id === wanted || undefined}
                onClick={() => show(version.id)}
              >
                <span className="version-cover">
                  <Thumbnail file={id} version={version.id} time={version.createdAt} />
                </span>
                {version.name ? <strong>{version.name}</strong> : <span>{titleOf(version)}</span>}
                <small>
                  <When time={version.createdAt} />
                  {people.map((person, at) => person && `${at > 0 ? "," : " ·"} ${person.name}`)}
                </small>
              </button>
              <Menu
                label="Version actions"
                items={[canEdit && { label: "Name…", run: () => rename(version) }]}
              />
            </li>
          );
        })}
      </ul>
      {versions.value?.items.length === 0 && (
        <p className="hint">No versions yet. One is saved by itself about half an hour after editing.</p>
      )}
      {versions.value?.more && (
        <button type="button" className="button older" onClick={() => setCount(count + AT_A_TIME)}>
          Show older versions
        </button>
      )}
    </div>
  );
}

function Comparison(props: Preview & { versions: readonly Version[] }): ReactNode {
  const { version, versions, since, compareWith, differences } = props;
  const editor = useEditor();
  return (
    <section className="comparison">
      <div className="section-header">
        <h2>Changes</h2>
        <select aria-label="Compare with" value={since} onChange={(event) => compareWith(event.target.value)}>
          <option value="">from the version before</option>
          <option value="present">from the current file</option>
          {versions
            .filter(({ id }) => id !== version.id || id === since)
            .map((other) => (
              <option key={other.id} value={other.id}>
                from {titleOf(other)}
              </option>
            ))}
        </select>
      </div>
      {typeof differences === "object" ? (
        <DifferenceList of={differences} onPick={({ page, object }) => showLayer(editor, page, object)} />
      ) : (
        <p className="hint">{differences ?? "Comparing…"}</p>
      )}
    </section>
  );
}
