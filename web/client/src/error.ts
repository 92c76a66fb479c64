export class ArtelError extends Error {
  override readonly name = "ArtelError";
  /** Stable, for programs. When the server refused a request, this is its code. */
  readonly code: string;
  /** The HTTP status, if the server refused a request. */
  readonly status: number | undefined;
  /** The problem details of such a refusal, with whatever it adds, such as a merge's `conflicts`. */
  readonly problem: object | undefined;
  /** From `openFile` with no access: the edits that this browser still holds, as `exportUnsaved` gives them. */
  unsaved: Blob | undefined;

  constructor(
    code: string,
    message: string,
    options: { status?: number; problem?: object; cause?: unknown } = {},
  ) {
    super(message, options);
    this.code = code;
    this.status = options.status;
    this.problem = options.problem;
  }

  /** Each entry point is a bundle with its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "ArtelError";
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof ArtelError ? error.status : undefined;
}

/** Access is lacking, so asking again cannot help. */
export function isDenial(error: unknown): error is ArtelError {
  return [401, 403, 404].includes(statusOf(error) ?? 0);
}

/** Stored or received data that contradicts itself. */
export function damaged(message: string): ArtelError {
  return new ArtelError("damaged", `The file is damaged: ${message}`);
}

/** A call whose arguments cannot be sent. */
export function invalid(message: string): ArtelError {
  return new ArtelError("invalid", message);
}
