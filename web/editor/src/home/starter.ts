import { openFile } from "@artel/client";
import { navigate } from "wouter/use-browser-location";
import { api, take } from "../api";
import { BUNDLED_FONT } from "../document/text";
import { drawStarter } from "./starterDesign";

const NAME = "Getting started";
const KEY = "artel.starter";
const PATIENCE_MS = 30_000;

/** Gives the first user a file to look around in, unless they have, or have had, any. */
export async function addStarterOnce(user: string): Promise<void> {
  const has = async (trashed: boolean): Promise<boolean> =>
    (await take(api.each("/files", { trashed, limit: 1 }), 0)).more;
  try {
    // Claimed before the first request, so that a second tab does not make another.
    if (localStorage.getItem(KEY) === user) return;
    localStorage.setItem(KEY, user);
    if (!(await has(false)) && !(await has(true))) await createStarter(null);
  } catch {
    // Nobody asked for it, and the empty list offers it again.
  }
}

export async function openStarter(project: string | null): Promise<void> {
  navigate(`/files/${await createStarter(project)}`);
}

async function createStarter(project: string | null): Promise<string> {
  // Its texts are measured.
  await document.fonts.load(`16px "${BUNDLED_FONT}"`);
  const { id } = await api.post("/files", { body: { name: NAME, project } });
  const file = await openFile({ file: id, offline: false });
  // Closing rejects `saved`, which would otherwise wait through any outage.
  const timer = setTimeout(() => file.close(), PATIENCE_MS);
  try {
    await file.edit((tx) => drawStarter(tx, file.pages[0]?.id ?? "")).saved;
  } finally {
    clearTimeout(timer);
    await file.close();
  }
  return id;
}
