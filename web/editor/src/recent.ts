import { asFields, asList, asString } from "./document/values";

/** A file that was opened in this browser, and so can be opened again with no network. */
export interface RecentFile {
  id: string;
  name: string;
}

const KEY = "artel.recent";
const MOST = 50;

export function recentFiles(): RecentFile[] {
  try {
    const stored = asList(JSON.parse(localStorage.getItem(KEY) ?? "[]")).map(asFields);
    return stored.map(({ id, name }) => ({ id: asString(id), name: asString(name) }));
  } catch {
    return [];
  }
}

export function rememberFile({ id, name }: RecentFile): void {
  const files = [{ id, name }, ...recentFiles().filter((file) => file.id !== id)];
  try {
    localStorage.setItem(KEY, JSON.stringify(files.slice(0, MOST)));
  } catch {
    // The SDK meets the same refusal and reports it.
  }
}
