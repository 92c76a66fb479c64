/** Who must be redrawn when an object or an image changes. */
export class Dependencies<User> {
  readonly #users = new Map<string, Set<User>>();
  readonly #sources = new Map<User, Set<string>>();

  add(user: User, source: string): void {
    this.#sources.set(user, (this.#sources.get(user) ?? new Set()).add(source));
    this.#users.set(source, (this.#users.get(source) ?? new Set()).add(user));
  }

  delete(user: User): void {
    for (const source of this.#sources.get(user) ?? []) {
      const users = this.#users.get(source);
      users?.delete(user);
      if (users?.size === 0) this.#users.delete(source);
    }
    this.#sources.delete(user);
  }

  usersOf(source: string): Iterable<User> {
    return this.#users.get(source) ?? [];
  }

  clear(): void {
    this.#users.clear();
    this.#sources.clear();
  }
}
