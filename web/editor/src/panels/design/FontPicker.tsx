import { Check, ChevronDown, TriangleAlert, Upload } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { api, useLive } from "../../api";
import { DEFAULT_FAMILY, readTypography } from "../../document/text";
import { useEditor } from "../../editor/context";
import { describeError } from "../../editor/words";
import { loadTeamFont, refreshTeamFonts, useTeamFonts } from "../../scene/fonts";
import { FileButton } from "../../ui/FileButton";
import { matcher, SearchField } from "../../ui/SearchField";
import { Flyout } from "./Flyout";
import { isInstalled, uploadFont, useIsMissing } from "./fonts";

/** Offered where this computer has them. */
const WIDESPREAD = ["Arial", "Courier New", "Georgia", "Helvetica", "Times New Roman", "Verdana"];
const MOST_CHECKED = 50;
const PATIENCE_MS = 3000;

interface FontProps {
  family: string | undefined;
  onPick(family: string): void;
}

export function FontButton({ family, onPick }: FontProps): ReactNode {
  const name = family ?? "Mixed";
  return (
    <FontFlyout family={family} onPick={onPick}>
      <button type="button" className="field chooser" aria-label={`Font: ${name}`}>
        <strong>{name}</strong>
        <ChevronDown />
      </button>
    </FontFlyout>
  );
}

function FontFlyout({ family, onPick, children }: FontProps & { children: ReactNode }): ReactNode {
  return (
    <Flyout title="Fonts" trigger={children}>
      {(close) => (
        <FontList
          family={family}
          onPick={async (picked) => {
            close();
            // Texts are measured as their font is set, so it should be here by then.
            await Promise.race([loadTeamFont(picked), new Promise((done) => setTimeout(done, PATIENCE_MS))]);
            onPick(picked);
          }}
        />
      )}
    </Flyout>
  );
}

interface MissingFontsProps {
  families: Iterable<string>;
  onReplace(missing: string, family: string): void;
}

/** Shows nothing if all of these are at hand. */
export function MissingFonts({ families, onReplace }: MissingFontsProps): ReactNode {
  const isMissing = useIsMissing();
  const missing = [...new Set(families)].slice(0, MOST_CHECKED).filter(isMissing).sort();
  if (missing.length === 0) return null;
  return (
    <div className="banner design-note" role="status">
      <strong>
        <TriangleAlert className="small" /> {missing.length > 1 ? "Missing fonts" : "Missing font"}
      </strong>
      {missing.map((family) => (
        <div key={family}>
          <span>{family}</span>
          <FontFlyout family={undefined} onPick={(picked) => onReplace(family, picked)}>
            <button type="button" className="text-button" aria-label={`Replace ${family}`}>
              Replace
            </button>
          </FontFlyout>
        </div>
      ))}
      <p>Imported text keeps its look until it is edited. After that, Inter stands in.</p>
    </div>
  );
}

function FontList({ family, onPick }: FontProps): ReactNode {
  const [query, setQuery] = useState("");
  const team = useTeamFonts() ?? [];
  useEffect(() => void refreshTeamFonts(), []);
  const local = [...WIDESPREAD, query.trim()].filter(
    (name, at, all) =>
      ![DEFAULT_FAMILY, "", ...team, ...all.slice(0, at)].some(
        (each) => each.toLowerCase() === name.toLowerCase(),
      ) && isInstalled(name),
  );
  const groups = Object.entries({ Bundled: [DEFAULT_FAMILY], Team: team, "On this computer only": local })
    .map(([heading, names]) => ({ heading, names: names.filter(matcher(query)) }))
    .filter(({ names }) => names.length > 0);
  return (
    <>
      <SearchField label="Search fonts" value={query} onChange={setQuery} />
      <div className="choices">
        {groups.length === 0 && <p className="hint">No font has that name.</p>}
        {groups.map(({ heading, names }) => (
          <section key={heading} aria-label={heading}>
            <h3>{heading}</h3>
            {names.map((name) => (
              <button
                key={name}
                type="button"
                className="choice font"
                aria-pressed={name === family}
                style={{ fontFamily: readTypography({ fontFamily: name }).fontFamily }}
                onClick={() => onPick(name)}
              >
                <span>{name}</span>
                {name === family && <Check className="small" />}
              </button>
            ))}
          </section>
        ))}
      </div>
      <FontUpload />
    </>
  );
}

function FontUpload(): ReactNode {
  const { id } = useEditor().file;
  const [busy, setBusy] = useState(false);
  const [failures, setFailures] = useState<string[]>([]);
  const { value: file } = useLive(`file:${id}`, (signal) => api.get("/files/{id}", { id, signal }));
  if (!file) return null;
  const { team } = file;
  if (!team) return <p className="hint">Move this file to a team's project to upload fonts.</p>;
  const upload = async (files: File[]): Promise<void> => {
    setBusy(true);
    const failed: string[] = [];
    for (const each of files)
      await uploadFont(team, each).catch((error: unknown) =>
        failed.push(`${each.name}: ${describeError(error)}`),
      );
    setFailures(failed);
    setBusy(false);
  };
  return (
    <>
      <div className="design-row">
        <FileButton accept=".ttf,.otf,.woff,.woff2" multiple disabled={busy} onChoose={upload}>
          <Upload className="small" /> {busy ? "Uploading…" : "Upload to the team…"}
        </FileButton>
      </div>
      {failures.length > 0 ? (
        <p className="hint form-error" role="alert">
          {failures.join(" ")}
        </p>
      ) : (
        <p className="hint">Anyone who can open a file of the team can download its fonts.</p>
      )}
    </>
  );
}
