// Calls into Rust, and the I/O that Rust leaves to its host.

import { fromEngine, InputError } from "./errors.js";
import { post, warnOfFailure } from "./post.js";
import { storeAccess } from "./store.js";
import { Binding } from "./wasm/loopmeter.js";

/** @import { Post } from "./post.js" */
/** @import { Options } from "./types.js" */

/** @type {(request: Post) => unknown} */
let send = (request) => post(request).then(warnOfFailure);

/** @param {typeof send} sender */
export function sendAlertsWith(sender) {
  send = sender;
}

/** @param {import("./types.js").JsonDocument | undefined} document */
export function read(document) {
  if (document instanceof Uint8Array) return new TextDecoder().decode(document);
  return typeof document === "string" ? document : JSON.stringify(document ?? undefined);
}

/**
 * @param {object} options
 * @param {string[]} known
 */
export function checkKeys(options, known) {
  for (const key in options) {
    if (!known.includes(key)) throw new InputError(`unknown option \`${key}\`, expected one of ${known.join(", ")}`);
  }
}

/** @param {{ error?: Parameters<typeof fromEngine>[0], value?: any }} reply */
export function unwrap({ error, value }) {
  if (error) throw fromEngine(error);
  return value;
}

/** One guard or router in Rust. */
export class Engine {
  #binding;
  #options;
  #settings = {};

  /** @param {Options} options */
  constructor(options = {}, binding = new Binding(options.effects && storeAccess)) {
    this.#binding = binding;
    this.#options = options;
  }

  /** @param {object} settings */
  createGuard(settings) {
    this.#settings = settings;
    this.call("guard", settings);
    return this;
  }

  /** An engine for a new guard with the same policy and options. */
  createLike() {
    return new Engine(this.#options).createGuard(this.#settings);
  }

  /**
   * @param {"delegate" | "another"} method
   * @param {string} name
   */
  createSubAgent(method, name) {
    const engine = new Engine(this.#options, this.#binding.copy());
    engine.call(method, { name });
    return engine;
  }

  /**
   * Returns null for the usual answer: carry on.
   * @param {string} method
   * @param {unknown} [argument]
   */
  call(method, argument) {
    storeAccess.store = this.#options.effects;
    const text = this.#binding.call(method, argument);
    if (text === undefined) return null;
    const reply = JSON.parse(text);
    for (const event of reply.events ?? []) {
      this.#tell(event).catch((error) => console.warn("loopmeter could not pass on an alert, a recorded step or an embedding:", error));
    }
    return unwrap(reply);
  }

  /** @param {{ request?: Post, alert?: import("./types.js").Alert, line?: string, embed?: string, ticket?: number }} event */
  async #tell({ request, alert, line, embed, ticket }) {
    const { onAlert, record } = this.#options;
    if (request) send(request);
    if (alert) await onAlert?.(alert);
    if (line && typeof record === "function") await record(line);
    if (embed) await this.#embed(embed, ticket);
  }

  /**
   * A function that is synchronous is not awaited, so that its vector counts at once.
   * @param {string} text
   * @param {number | undefined} ticket
   */
  async #embed(text, ticket) {
    let vector;
    try {
      const given = this.#options.embed?.(text) ?? [];
      vector = Array.from("then" in given ? await given : given);
    } finally {
      this.call("embedded", { ticket, vector });
    }
  }
}
