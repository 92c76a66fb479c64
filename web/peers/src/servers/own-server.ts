import { join } from "node:path";
import type { Adapter } from "./adapter";

/** The command for a peer that is a library for Node, which `serve.ts` makes a server of. */
export function ownServer(name: string): Adapter["command"] {
  return ({ folder, port }) => ({
    program: process.execPath,
    flags: ["--max-old-space-size=8192", join(import.meta.dirname, "serve.js"), name, folder, `${port}`],
  });
}
