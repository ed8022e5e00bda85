import { Engine, read } from "./engine.js";

/** @import { DeadLetters, Envelope, JsonDocument } from "./types.js" */

/** Says whether each message between agents may be delivered. */
export class Router {
  #engine = new Engine();

  /** @param {JsonDocument} [policy] */
  constructor(policy) {
    this.#engine.call("router", { policy: read(policy) });
  }

  /**
   * Returns the message with one more hop, or null when it has become a dead letter.
   * @param {Envelope} envelope
   * @returns {Required<Envelope> | null}
   */
  admit(envelope) {
    return this.#engine.call("admit", envelope);
  }

  /**
   * Reports that an agent got something done.
   * @param {string} agent
   */
  progress(agent) {
    this.#engine.call("progress", { agent });
  }

  /**
   * The agents that took a message and have made no progress in time.
   * @returns {string[]}
   */
  stalled() {
    return this.#engine.call("stalled");
  }

  /**
   * Empties the dead-letter queue.
   * @returns {DeadLetters}
   */
  takeDeadLetters() {
    return this.#engine.call("take_dead_letters");
  }
}
