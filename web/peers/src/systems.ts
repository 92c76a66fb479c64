// Who is measured. Each is loaded only by the process that measures it.
import type { Library } from "./libraries/library";
import type { Adapter } from "./servers/adapter";

export const ARTEL = "Artel";

export const SERVERS: Record<string, () => Promise<Adapter>> = {
  [ARTEL]: async () => (await import("./servers/artel")).adapter,
  Hocuspocus: async () => (await import("./servers/hocuspocus")).adapter,
  "Hocuspocus, 50 ms": async () => (await import("./servers/hocuspocus")).gathering,
  "tldraw sync": async () => (await import("./servers/tldraw")).adapter,
  "y-sweet": async () => (await import("./servers/y-sweet")).adapter,
};

export const LIBRARIES: Record<string, () => Promise<Library>> = {
  [ARTEL]: async () => (await import("./libraries/artel")).library,
  Yjs: async () => (await import("./libraries/yjs")).library,
  Loro: async () => (await import("./libraries/loro")).library,
  Automerge: async () => (await import("./libraries/automerge")).library,
};
