import type { Move, Page, Point } from "../workload";
import type { Site } from "./site";

export type Message = Uint8Array | string;

export interface Listener {
  /** The file is open. A server that sends it whole gives a function that reads its first page. */
  opened(readFirstPage?: () => Iterable<object>): void;
  /** Someone's move has arrived. */
  moved(x: number): void;
  acknowledged(): void;
}

/** What one client says and hears. It replays encoded messages, and keeps no document. */
export interface Protocol<Edit> {
  path: string;
  hello: Message[];
  /** As the system's own client sends it. */
  heartbeat?: { message: Message; everyMs: number };
  edit(edit: Edit, index: number): Message[];
  cursor(point: Point, index: number): Message;
  receive(data: Buffer, listener: Listener): void;
}

export interface Adapter<Edit = unknown> {
  /** Its nodes' properties leave out their parent and position. */
  hasTree?: boolean;
  /** Stores so many copies of the design, and returns their names. */
  seed(site: Site, count: number, pages: Page[]): Promise<string[]>;
  command(site: Site): { program: string; flags: string[]; env?: Record<string, string> };
  prepare(pages: Page[], moves: Move[]): Edit[];
  protocol(site: Site, file: string, client: number): Promise<Protocol<Edit>>;
  /** For a server that does not send the file over its socket. */
  readFirstPage?(site: Site, file: string): Promise<Iterable<object>>;
}
