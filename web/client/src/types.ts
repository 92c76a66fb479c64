/** An object's id, written `session:counter`. */
export type ObjectId = string;

/** What JSON can say. Numbers are finite. */
export type Value = null | boolean | number | string | readonly Value[] | { readonly [key: string]: Value };

export type Props = { readonly [key: string]: Value };

/** A value to write. As in JSON, a field that is `undefined` is left out. */
export type ValueInput = null | boolean | number | string | readonly ValueInput[] | PropsInput;

/** Properties to write. `undefined` removes one. */
export type PropsInput = { readonly [key: string]: ValueInput | undefined };

/** An application's own properties, as they are read: any may be absent. */
export type Read<P> = string extends keyof P ? Props : { readonly [Key in keyof P]?: P[Key] };

/** An application's own properties, as they are written: `undefined` removes one. */
export type Written<P> = string extends keyof P
  ? PropsInput
  : { readonly [Key in keyof P]?: P[Key] | undefined };

/** An immutable snapshot. It is replaced when, and only when, the object changes. */
export interface ArtelObject<P = Props> {
  readonly id: ObjectId;
  readonly parent: ObjectId;
  /** Orders the object among its siblings, by plain string comparison. */
  readonly position: string;
  readonly props: Read<P>;
}

export interface User {
  readonly id: string;
  readonly name: string;
}

export type Role = "view" | "comment" | "edit";

export type Status = "connecting" | "online" | "offline" | "revoked" | "closed";

/** Each call takes effect at once, so later calls and `file.get` see it. */
export interface Transaction<P = Props> {
  /** `index` is the place among the siblings, back to front; last if omitted. */
  create(object: { parent: ObjectId; props?: Written<P>; index?: number }): ObjectId;
  set(id: ObjectId, props: Written<P>): void;
  unset(id: ObjectId, ...keys: (keyof P & string)[]): void;
  /** Keeps the object's spot on the canvas unless `props` gives `x` and `y`. */
  move(id: ObjectId, to: { parent: ObjectId; index?: number; props?: Written<P> }): void;
  /** Deletes the object and what is now inside it. */
  delete(id: ObjectId): void;
}

export type RefusalReason =
  | "invalid"
  | "missing"
  | "exists"
  | "parent-missing"
  | "parent-changed"
  | "value-changed"
  | "cycle"
  | "misplaced"
  | "fixed"
  | "last-page"
  | "read-only"
  | "key-limit"
  | "value-limit"
  | "nesting-limit"
  | "property-limit"
  | "depth-limit"
  | "position-limit"
  | "file-limit"
  | "batch-limit";

/** An operation that had no effect. The rest of its edit stands. */
export interface Refusal {
  readonly id: ObjectId;
  readonly reason: RefusalReason;
  readonly message: string;
}

export interface Edit {
  /** Resolves when the edit is durable. Rejects if the file is closed or access is lost before then. */
  readonly saved: Promise<{ readonly refused: readonly Refusal[] }>;
}

export interface Gesture {
  end(): void;
}

/** What differs from the last event. An object may be both `changed` and `moved`. */
export interface Change {
  /** Parents come before their children. */
  readonly created: readonly ObjectId[];
  /** Their properties differ. */
  readonly changed: readonly ObjectId[];
  /** Their parent or position differs. */
  readonly moved: readonly ObjectId[];
  /** Descendants included. */
  readonly deleted: readonly ObjectId[];
  /** Caused by `edit`, `undo` or `redo` on this file. */
  readonly local: boolean;
}

/** Something that the person should be told. It goes away when its cause does. */
export interface Problem {
  readonly code:
    | "server-storage"
    | "browser-storage"
    | "rewound"
    | "stranded"
    | "load"
    | "presence"
    | "asset";
  readonly message: string;
}

/** `width`, `height` and the average `color` are there if the platform can decode it as an image. */
export type Asset = {
  readonly hash: string;
  readonly bytes: number;
  readonly width?: number;
  readonly height?: number;
  readonly color?: string;
};

export interface AssetOptions {
  /** The pixels that an image's longer side needs. A smaller copy may then come. */
  width?: number;
  signal?: AbortSignal;
}

/** Another connection to the file. */
export interface Peer<S = Props> {
  /** Tells apart two tabs of one user. */
  readonly id: string;
  readonly user: User;
  readonly state: Read<S>;
}

export interface Presence<S = Props> {
  /** Merges keys into what the others see. `undefined` removes one. */
  set(state: Written<S>): void;
  readonly others: readonly Peer<S>[];
}

export interface FileEvents<S = Props> {
  change: Change;
  /** Also fires when `unsaved`, `problems`, `role`, `name`, `canUndo` or `canRedo` changes. */
  status: Status;
  presence: readonly Peer<S>[];
  refused: readonly Refusal[];
}

export interface ArtelFile<P = Props, S = Props> {
  readonly id: string;
  readonly name: string;
  readonly user: User;
  readonly role: Role;
  readonly status: Status;
  readonly problems: readonly Problem[];
  /** How many edits are not yet durable on the server. */
  readonly unsaved: number;
  readonly presence: Presence<S>;

  /** The visible pages, in order. */
  readonly pages: readonly ArtelObject[];
  get(id: ObjectId): ArtelObject<P> | undefined;
  /** Back to front. The same array until the order changes. */
  children(id: ObjectId): readonly ObjectId[];
  /** The last change from the server that is shown. */
  readonly seq: number;
  /** Of a page: its content is here. Of another object: it is here, and not just for reading. */
  isLoaded(id: ObjectId): boolean;
  /** Resolves when the page's objects can be read and edited. */
  loadPage(id: ObjectId, options?: PageOptions): Promise<void>;
  /**
   * Makes components and styles on pages that are not loaded readable: these, or else all.
   * Resolves with the ids of all that are readable in that way.
   */
  loadComponents(ids?: readonly ObjectId[]): Promise<readonly ObjectId[]>;
  /** An image or video to refer to by `hash`. It is usable at once, and uploaded before the edits that name it. */
  addAsset(blob: Blob): Promise<Asset>;
  loadAsset(hash: string, options?: AssetOptions): Promise<Blob>;
  /** For video, and with `font` for one of the team's fonts. The address expires within minutes. */
  assetUrl(hash: string, options?: { font?: boolean }): Promise<string>;

  /** Visible at once, and one undo step. If `build` throws, nothing changes. */
  edit(build: (tx: Transaction<P>) => void): Edit;
  /** Edits until `end()` are one undo step. */
  gesture(): Gesture;
  readonly canUndo: boolean;
  readonly canRedo: boolean;
  undo(): Edit;
  redo(): Edit;
  /** Resolves when nothing is unsaved. Rejects if the file is closed or access is lost before then. */
  saved(): Promise<void>;
  /** The unsaved edits, as JSON. */
  exportUnsaved(): Blob;

  /** Returns a function that removes the listener. */
  on<Name extends keyof FileEvents>(name: Name, listener: (event: FileEvents<S>[Name]) => void): () => void;
  /** Works offline until `connect()`. */
  disconnect(): void;
  /** Also ends the wait before the next attempt to reconnect. */
  connect(): void;
  close(): Promise<void>;
}

export interface PageOptions {
  /** Is given 0 to 1. */
  onProgress?: (fraction: number) => void;
  /** False not to wait for the components that the page shows from other pages. They are loaded all the same. */
  components?: boolean;
}

export interface OpenOptions {
  /** The server's address. In a browser, the page's own origin if omitted. */
  server?: string | URL;
  /** The file's id. */
  file: string;
  /** The page to load first. By default, or if there is no such page, the first visible one. */
  page?: ObjectId;
  /** Opens this version of the file, for reading only. */
  version?: string;
  /** An API key. With neither `key` nor `auth`, a browser's cookie is used. */
  key?: string;
  /** Fetches a grant from the application's own back end. Called for each new token. */
  auth?: () => Promise<string | { readonly grant: string }>;
  /** Keep the file and unsaved edits in IndexedDB. On by default in browsers. */
  offline?: boolean;
  /** Unpacks one zstd frame. The SDK's own decoder is small, and several times slower than a native one. */
  decompress?: (frame: Uint8Array) => Uint8Array | Promise<Uint8Array>;
  /** Makes the HTTP requests, in place of the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Gives up opening. It has no effect once the file is open. */
  signal?: AbortSignal;
}
