import { type Asker, type Reader, readReply } from "./asker";
import { stringifyExact } from "./json";
import { openWatch, type Reply, type Watch } from "./socket";

/** One request that the server keeps answering, and its last answer. */
class Standing {
  readonly #watch: Watch;
  #reply: Reply | undefined;
  /** What was made of the reply, once it is asked for. */
  #answer: Promise<unknown> | undefined;
  #onReply: ((reply: Reply) => void) | undefined;
  #owesNext = false;

  constructor(request: string, onPush: () => void) {
    this.#watch = openWatch(request, (reply) => {
      this.#owesNext = true;
      if (this.#onReply) {
        this.#onReply(reply);
        this.#onReply = undefined;
        return;
      }
      this.#reply = reply;
      this.#answer = undefined;
      onPush();
    });
  }

  answer<Answer>(read: Reader<Answer>): Promise<Answer> {
    this.#answer ??= new Promise<Reply>((resolve) => {
      if (this.#reply) resolve(this.#reply);
      else this.#onReply = resolve;
      this.#reply = undefined;
    }).then((reply) => readReply(reply, read));
    return this.#answer as Promise<Answer>;
  }

  takeNext(): void {
    if (!this.#owesNext || this.#reply) return;
    this.#owesNext = false;
    this.#watch.next();
  }

  end(): void {
    this.#watch.end();
  }
}

/**
 * Asks on behalf of a function that is run again and again. What its last run asked for stays
 * watched, so asking for that again costs nothing, and gives the same object until it changes.
 */
export class Subscription implements Asker {
  readonly #standing = new Map<string, Standing>();
  readonly #asked = new Set<Standing>();
  readonly #closing = new AbortController();
  readonly #onPush: () => void;

  /** `onPush` hears of an answer that no run has seen. */
  constructor(onPush: () => void) {
    this.#onPush = onPush;
  }

  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  async ask<Answer>(path: string, body: object | undefined, read: Reader<Answer>): Promise<Answer> {
    this.signal.throwIfAborted();
    return this.#watch(path, body).answer(read);
  }

  /** Watches what the next run will ask for, without waiting for it. */
  prepare(path: string, body: object): void {
    if (!this.signal.aborted) this.#watch(path, body);
  }

  /** Ends a run, and with it the watches that it did not ask for. */
  endRun(): void {
    for (const [request, standing] of this.#standing) {
      if (this.#asked.has(standing)) continue;
      standing.end();
      this.#standing.delete(request);
    }
    this.#asked.clear();
  }

  /** Lets the server push the successors of the answers that runs have seen. */
  takeNext(): void {
    for (const standing of this.#standing.values()) standing.takeNext();
  }

  /** Ends every watch, so that the next run asks afresh. */
  forget(): void {
    this.#asked.clear();
    this.endRun();
  }

  close(): void {
    this.#closing.abort();
    this.forget();
  }

  #watch(path: string, body: object | undefined): Standing {
    const request = `${path} ${body ? stringifyExact(body) : ""}`;
    const standing = this.#standing.get(request) ?? new Standing(request, this.#onPush);
    this.#standing.set(request, standing);
    this.#asked.add(standing);
    return standing;
  }
}
