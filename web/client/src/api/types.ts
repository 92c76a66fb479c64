import type { ArtelError } from "../error.js";
import type { components, paths } from "../gen/openapi.js";
import type { Caller } from "../net/request.js";

/** The objects of the HTTP API by name, such as `Schemas["Thread"]`. */
export type Schemas = components["schemas"];

export type ApiOptions = Caller;

export type Method = "get" | "post" | "put" | "patch" | "delete";

type Routes = { [Full in keyof paths as Full extends `/api/v1${infer Short}` ? Short : never]: paths[Full] };

/** The routes that take this method, without `/api/v1`. */
export type Path<M extends Method> = {
  [P in keyof Routes]: Routes[P][M] extends { responses: unknown } ? P : never;
}[keyof Routes];

type Operation<M extends Method, P> = P extends keyof Routes ? Routes[P][M] : never;

type Part<O, Where extends "path" | "query"> = O extends { parameters: { [W in Where]?: infer Fields } }
  ? [NonNullable<Fields>] extends [never]
    ? unknown
    : NonNullable<Fields>
  : never;

type Body<O> = O extends { requestBody: { content: infer Content } }
  ? { body: Content extends { "application/json": infer Json } ? Json : Blob | ArrayBuffer | Uint8Array }
  : { body?: never };

/** The path's and the query's parameters by name, beside the body. */
export type Input<M extends Method, P> = Part<Operation<M, P>, "path"> &
  Part<Operation<M, P>, "query"> &
  Body<Operation<M, P>> & { idempotencyKey?: string; signal?: AbortSignal };

type Decoded<Answer> = Answer extends { content: infer Content }
  ? Content extends { "application/json": infer Json }
    ? Json
    : Response
  : undefined;

/** Parsed if it is JSON, `undefined` if there is none, and else the `Response`. */
export type Reply<M extends Method, P> =
  Operation<M, P> extends { responses: infer Answers }
    ? Decoded<Answers[Exclude<keyof Answers, "default">]>
    : never;

type Arguments<I> = Record<never, never> extends I ? [input?: I] : [input: I];

export type Call<M extends Method> = <P extends Path<M>>(
  path: P,
  ...input: Arguments<Input<M, P>>
) => Promise<Reply<M, P>>;

export type ListPath = {
  [P in Path<"get">]: Reply<"get", P> extends { items: unknown[]; next: string | null } ? P : never;
}[Path<"get">];

export type Item<P> = Reply<"get", P> extends { items: (infer Each)[] } ? Each : never;

/** What the server can watch. A file's id follows the colon. */
export type LiveQuery =
  "me" | "users" | "teams" | "files" | "inbox" | `${"file" | "members" | "threads" | "history"}:${string}`;

export interface LiveState<T> {
  /** `offline` keeps the last value and goes on trying. `denied` drops it and stops. */
  readonly status: "loading" | "live" | "offline" | "denied";
  readonly value: T | undefined;
  readonly error: ArtelError | undefined;
}

export interface Live<T> {
  /** The same object until it changes. */
  readonly state: LiveState<T>;
  /** Loads again now, also after a denial. Resolves once `state` has the outcome. */
  refresh(): Promise<void>;
  stop(): void;
}

/** Each call is one attempt, and rejects with an `ArtelError`. */
export interface Api {
  readonly get: Call<"get">;
  readonly post: Call<"post">;
  readonly put: Call<"put">;
  readonly patch: Call<"patch">;
  readonly delete: Call<"delete">;
  /** A list's items, fetching each page when it is reached. */
  each<P extends ListPath>(path: P, ...input: Arguments<Input<"get", P>>): AsyncGenerator<Item<P>, void>;
  /** A whole list. */
  all<P extends ListPath>(path: P, ...input: Arguments<Input<"get", P>>): Promise<Item<P>[]>;
  /** Calls `load` now and whenever the server says that `query` has changed, and `listener` with each new state. */
  live<T>(
    query: LiveQuery,
    load: (signal: AbortSignal) => Promise<T>,
    listener: (state: LiveState<T>) => void,
  ): Live<T>;
}
