import { parseExact, stringifyExact } from "./json";
import type { Reply } from "./socket";

/** Makes something of an answer. A route must always be asked with the same one. */
export type Reader<Answer> = (body: Reply["body"]) => Answer;

/** A way to the server. */
export interface Asker {
  /** Throws the server's own words if it refuses. A route for GET takes no body. */
  ask<Answer>(path: string, body: object | undefined, read: Reader<Answer>): Promise<Answer>;
  /** Aborted once no answer is wanted. */
  signal: AbortSignal;
}

/** What was asked for is no longer held. */
export class GoneError extends Error {}

/** The line to show a person for anything that asking throws. */
export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function readJson<Answer>(body: Reply["body"]): Answer {
  return JSON.parse(new TextDecoder().decode(body));
}

/** For an answer that may hold 64-bit integers. */
export function readExact<Answer>(body: Reply["body"]): Answer {
  return parseExact(new TextDecoder().decode(body)) as Answer;
}

function reasonIn({ status, body }: Reply): string {
  try {
    return readJson<{ error: string }>(body).error;
  } catch {
    return `The server answered with status ${status}.`;
  }
}

export function readReply<Answer>(reply: Reply, read: Reader<Answer>): Answer {
  if (reply.status === 200) return read(reply.body);
  throw reply.status === 410 ? new GoneError(reasonIn(reply)) : new Error(reasonIn(reply));
}

/** Asks over HTTP, for answers that need not stay current. */
export function askingOnce(signal: AbortSignal): Asker {
  const headers = { "Content-Type": "application/json" };
  return {
    signal,
    async ask(path, body, read) {
      const post = body && { method: "POST", headers, body: stringifyExact(body) };
      const response = await fetch(path, { ...post, signal }).catch((cause: unknown) => {
        throw new Error("The server is unreachable.", { cause });
      });
      const bytes = new Uint8Array(await response.arrayBuffer());
      return readReply({ status: response.status, body: bytes }, read);
    },
  };
}
