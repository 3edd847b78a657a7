/** The shortest time between two refreshes of anything on the page. */
const REFRESH_MS = 30;

/** The same for what seldom changes or costs much, such as a dashboard. */
export const SLOW_REFRESH_MS = 1000;

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Waits for as long as the page is hidden or busy. */
function nextFrame(): Promise<unknown> {
  return new Promise(requestAnimationFrame);
}

/**
 * Runs jobs one at a time, at most one every REFRESH_MS and every frame. Of those that wait, only
 * the last runs.
 * A running job is never cancelled for a newer one: under constant change none would finish.
 */
export class Pacer {
  #waiting: (() => Promise<void>) | undefined;
  #busy = false;
  readonly #onRested: () => void;

  /** `onRested` is called when a job's result has been drawn, and the next could start. */
  constructor(onRested: () => void) {
    this.#onRested = onRested;
  }

  /** The job must not reject. */
  submit(job: () => Promise<void>): void {
    this.#waiting = job;
    if (!this.#busy) void this.#drain();
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#waiting) {
      const job = this.#waiting;
      this.#waiting = undefined;
      await Promise.all([job().then(nextFrame), sleep(REFRESH_MS)]);
      this.#onRested();
    }
    this.#busy = false;
  }
}
