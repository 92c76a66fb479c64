import { ArtelError, isDenial, statusOf } from "../error.js";
import type { Http, Profile, Ticket } from "./http.js";

/** Leaves room for clocks that run apart, and for a slow download. */
const USABLE_PART_OF_TICKET = 0.8;

/** The session belongs to somebody else. */
export function isTaken(error: unknown): error is ArtelError {
  return statusOf(error) === 409;
}

/** Asking for a ticket again cannot help. */
export function isFinal(error: unknown): error is ArtelError {
  return isDenial(error) || isTaken(error) || (error instanceof ArtelError && error.code === "other-user");
}

/** Gets tickets, all for the one user who opened the file. */
export class Access {
  private latest: { ticket: Ticket; usableUntil: number } | undefined;
  private renewal: Promise<Ticket> | undefined;

  /** `ticket` is absent if the file was opened from the cache. */
  constructor(
    private readonly http: Http,
    private readonly session: number,
    public profile: Profile,
    ticket: Ticket | undefined,
  ) {
    if (ticket) this.accept(ticket);
  }

  async authorize(session: number, signal: AbortSignal): Promise<Ticket> {
    // Naming a session that was drawn offline claims it, so find out first who is signed in by now.
    if (!this.latest) this.accept(await this.http.open(undefined, signal));
    return this.accept(await this.http.open(session, signal));
  }

  /** Any ticket whose signature is still good. */
  async forDownload(signal: AbortSignal): Promise<Ticket> {
    const { latest } = this;
    if (latest && Date.now() < latest.usableUntil) return latest.ticket;
    this.renewal ??= this.authorize(this.session, signal).finally(() => {
      this.renewal = undefined;
    });
    return this.renewal;
  }

  /** Its signature was turned down. */
  distrust(ticket: Ticket): void {
    if (this.latest?.ticket === ticket) this.latest.usableUntil = 0;
  }

  private accept(ticket: Ticket): Ticket {
    const { name, role, user, expiresIn } = ticket;
    const known = this.profile.user;
    if (user.id !== known.id) {
      throw new ArtelError(
        "other-user",
        `The file was opened by ${known.name}, and ${user.name} is signed in now`,
      );
    }
    this.profile = { name, role, user: user.name === known.name ? known : user };
    this.latest = { ticket, usableUntil: Date.now() + expiresIn * 1000 * USABLE_PART_OF_TICKET };
    return ticket;
  }
}
