/** Which drawn layers must be redrawn when an object, an image or a font changes. */
export class Dependencies {
  readonly #users = new Map<string, Set<string>>();
  readonly #sources = new Map<string, ReadonlySet<string>>();

  set(user: string, sources: ReadonlySet<string>): void {
    this.delete(user);
    if (sources.size > 0) this.#sources.set(user, sources);
    for (const source of sources) this.#users.set(source, (this.#users.get(source) ?? new Set()).add(user));
  }

  delete(user: string): void {
    for (const source of this.#sources.get(user) ?? []) {
      const users = this.#users.get(source);
      users?.delete(user);
      if (users?.size === 0) this.#users.delete(source);
    }
    this.#sources.delete(user);
  }

  usersOf(source: string): Iterable<string> {
    return this.#users.get(source) ?? [];
  }

  clear(): void {
    this.#users.clear();
    this.#sources.clear();
  }
}
