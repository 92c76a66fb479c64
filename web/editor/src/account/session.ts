// Who is signed in, and the rule that this browser caches files for that person alone.
import { ArtelError, forgetFiles, type StoredFile, storedFiles } from "@artel/client";
import type { Live, LiveState, Schemas } from "@artel/client/api";
import { create, type StoreApi, type UseBoundStore } from "zustand";
import { api } from "../api";
import { notify } from "../ui/Notices";

export type User = Schemas["User"];

export interface Session {
  /** `unknown` until the server answers. `changing` while one person's files make way for the next's. */
  status: "unknown" | "changing" | "signed-in" | "signed-out";
  /** While the status is `unknown`, whoever was signed in last. */
  user: User | undefined;
  unreachable: boolean;
}

const KEY = "artel.user";

export const useSession: UseBoundStore<StoreApi<Session>> = create<Session>(() => ({
  status: "unknown",
  user: remembered(),
  unreachable: false,
}));

let me: Live<User> | undefined;
let settled: Promise<void> = Promise.resolve();

export function watchSession(): void {
  me = api.live("me", (signal) => api.get("/me", { signal }), heard);
  // Another tab has signed in or out.
  window.addEventListener("storage", ({ key }) => key === KEY && void me?.refresh());
}

/** To call after anything that changes the cookie or the account. */
export async function refreshSession(): Promise<void> {
  await me?.refresh();
  await settled;
}

export async function signOut(): Promise<void> {
  await api.post("/auth/sign-out").catch((error: unknown) => {
    if (!(error instanceof ArtelError && error.status === 401)) throw error;
  });
  heard({ status: "denied", value: undefined, error: undefined });
  await settled;
}

/** None, if the browser denies storage. */
export function keptFiles(): Promise<StoredFile[]> {
  return storedFiles().catch(() => []);
}

export function hasAccount({ kind }: User): boolean {
  return kind === "account" || kind === "system";
}

function heard({ status, value }: LiveState<User>): void {
  useSession.setState({ unreachable: status === "offline" });
  if (status === "denied" || value) settled = settled.then(() => become(value));
}

async function become(user: User | undefined): Promise<void> {
  const before = useSession.getState().user;
  const kept = await keptFiles();
  const replaced = before !== undefined && before.id !== user?.id;
  if (replaced || kept.some(({ cached }) => cached && cached.user !== user?.id)) {
    // This closes the open file too.
    useSession.setState({ status: "changing" });
    await forgetEverything(kept.length > 0);
  }
  remember(user);
  useSession.setState({ status: user ? "signed-in" : "signed-out", user });
}

async function forgetEverything(hadFiles: boolean): Promise<void> {
  const forgetCaches = async (): Promise<unknown> => {
    const names = (await globalThis.caches?.keys()) ?? [];
    return Promise.all(names.filter((name) => name.startsWith("artel-")).map((name) => caches.delete(name)));
  };
  const results = await Promise.allSettled([forgetFiles(), forgetCaches()]);
  if (hadFiles && results.some(({ status }) => status === "rejected")) {
    notify("The files kept in this browser could not be removed. Clear this site's data in its settings.");
  }
}

function remembered(): User | undefined {
  try {
    const user: User | null = JSON.parse(localStorage.getItem(KEY) ?? "null");
    return typeof user?.id === "string" && typeof user.name === "string" ? user : undefined;
  } catch {
    return undefined;
  }
}

function remember(user: User | undefined): void {
  try {
    if (user) localStorage.setItem(KEY, JSON.stringify(user));
    else localStorage.removeItem(KEY);
  } catch {
    // With storage denied, no file is kept either.
  }
}
