import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";

export const REPOSITORY = path.resolve(import.meta.dirname, "../../..");

const EXECUTABLE =
  process.env.TAILRACE_PROGRAM || path.join(REPOSITORY, "build/release/bin/tailrace");
const STOP_TIMEOUT_MS = 10_000;

/** A run of `tailrace view`, `demo` or `serve`. */
export class Program {
  /** The address that it prints once it listens. */
  readonly url: Promise<string>;
  /** How it must exit when it is interrupted. */
  expectedStatus = 0;
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;
  #stderr = "";

  constructor(args: string[], port: number) {
    const quiet = args[0] === "serve" ? [] : ["--no-open"];
    const child = spawn(EXECUTABLE, [...args, "--port", String(port), ...quiet]);
    child.stderr.on("data", (text) => {
      this.#stderr += text;
    });
    this.#child = child;
    this.#closed = once(child, "close");
    this.url = new Promise((resolve, reject) => {
      createInterface(child.stdout).on("line", (line) => {
        const address = line.match(/(http|ws):\/\/127\.0\.0\.1:\d+\/?/);
        if (address) resolve(address[0]);
      });
      this.#closed.then(() => reject(this.#failure("ended without listening")), reject);
    });
  }

  /** Interrupts it as Ctrl+C does, and throws unless it then ends as expected. */
  async stop(): Promise<void> {
    this.#child.kill("SIGINT");
    const deadline = setTimeout(() => this.#child.kill("SIGKILL"), STOP_TIMEOUT_MS);
    await this.#closed.finally(() => clearTimeout(deadline));
    if (this.#child.exitCode !== this.expectedStatus) throw this.#failure("ended unexpectedly");
  }

  #failure(what: string): Error {
    const status = this.#child.exitCode ?? this.#child.signalCode;
    return new Error(`tailrace ${what} (${status})\n${this.#stderr}`);
  }
}
