import { accountOf, type Load } from '../../base/threads/job.ts';

/** Whose share of the side threads a large frame takes. */
export type Sender = Load['caller'];

/**
 * Whose call a frame answers is only known once it has been read. So a connection's frames count against the one caller
 * who has used it, who would otherwise gain a share with each session, and against the connection itself once several have.
 */
export class ConnectionUsers {
  readonly #itself: Sender = { id: crypto.randomUUID() };
  #sender: Sender | undefined;

  get sender(): Sender {
    return this.#sender ?? this.#itself;
  }

  note(caller: Sender | undefined): void {
    if (!caller) return;
    this.#sender ??= caller;
    if (accountOf(this.#sender) !== accountOf(caller)) this.#sender = this.#itself;
  }
}
