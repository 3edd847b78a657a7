/** The shortest time between two refreshes of anything on the page. */
export const REFRESH_MS = 100;

/** The same for what seldom changes, such as a topic's fields. */
export const SLOW_REFRESH_MS = 1000;

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Runs jobs one at a time, at most one every REFRESH_MS. Of those that wait, only the last runs.
 * A running job is never cancelled for a newer one: under constant change none would finish.
 */
export class Pacer {
  #waiting: (() => Promise<void>) | undefined;
  #busy = false;

  /** The job must not reject. */
  submit(job: () => Promise<void>): void {
    this.#waiting = job;
    if (!this.#busy) void this.#drain();
  }

  dropWaiting(): void {
    this.#waiting = undefined;
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#waiting) {
      const job = this.#waiting;
      this.#waiting = undefined;
      await Promise.all([job(), sleep(REFRESH_MS)]);
    }
    this.#busy = false;
  }
}
