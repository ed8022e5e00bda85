// Gives each of an adapter's conversations a guard of its own. The AI SDK names no conversation, so
// one is known by the model's latest reply, which the next prompt repeats.

import { Guard, handleOf } from "./guard.js";

/** @import { Engine } from "./engine.js" */
/** @typedef {{ text: string, calls: { id: string, input: string | undefined }[] }} Reply */

// Nothing says when a conversation is over, so only the latest are kept.
const KEPT_BETWEEN_TURNS = 256;
const KEPT_WITHIN_A_TURN = 4096;

/** @param {Reply | undefined} reply */
const keyOf = (reply) => reply && (reply.calls.map((call) => call.id).join() || reply.text.trim());

export class Conversation {
  /** The latest message from the user. */
  request = "";
  /** @type {Reply | undefined} */
  reply;
  /** The ids of the tool calls that have yet to start. */
  unstarted = new Set();
  /** How many model and tool calls are running. */
  running = 0;
  /** Whether the model has called tools, and has yet to see their results. */
  isWithinTurn = false;

  /** @param {Guard} guard */
  constructor(guard) {
    this.guard = guard;
  }

  get isWorking() {
    return this.running > 0 || this.unstarted.size > 0;
  }
}

/** @type {WeakMap<Guard, Conversations>} */
const BY_GUARD = new WeakMap();

/** The conversations of all adapters that were given one guard. */
export class Conversations {
  #given;
  /**
   * Those that are not calling their model, the latest last.
   * @type {Conversation[]}
   */
  #waiting = [];
  /** @type {Conversation | undefined} */
  #shown;
  #haveOverlapped = false;
  /** @type {WeakMap<Engine, Guard>} */
  #byParent = new WeakMap();

  /** @param {Guard} given */
  constructor(given) {
    this.#given = given;
    const { engine, parent } = handleOf(given);
    if (parent) this.#byParent.set(parent.engine, new Guard(engine));
  }

  /** @param {Guard} guard */
  static of(guard) {
    const conversations = BY_GUARD.get(guard) ?? new Conversations(guard);
    BY_GUARD.set(guard, conversations);
    return conversations;
  }

  /**
   * Takes the conversation that a prompt continues, or a new one, until `afterModel`.
   * @param {string[]} requests The prompt's messages from the user.
   * @param {Reply | undefined} reply The prompt's last message from the model.
   * @param {boolean} isFirst Whether the adapter is new, so that it may go on where the given guard is.
   */
  beforeModel(requests, reply, isFirst) {
    const key = keyOf(reply);
    const fits = (/** @type {Conversation} */ each) =>
      keyOf(each.reply) === key && (Boolean(reply?.calls.length) || requests.includes(each.request));
    const conversation = this.#best(fits, requests, reply?.calls ?? []) ?? this.#begin(isFirst);
    this.#waiting = this.#waiting.filter((each) => each !== conversation);
    Object.assign(conversation, { request: requests.at(-1) ?? conversation.request, reply, unstarted: new Set(), isWithinTurn: false });
    conversation.running++;
    // The guard that the caller holds stands for the conversation that last called its model.
    Object.assign(handleOf(this.#given), { engine: handleOf(conversation.guard).engine, isPrepared: false });
    return (this.#shown = conversation);
  }

  /**
   * @param {Conversation} conversation
   * @param {Reply} [reply] None when the call failed.
   * @param {string[]} [toRun] The ids of the calls that the adapter will run.
   */
  afterModel(conversation, reply = conversation.reply, toRun = []) {
    Object.assign(conversation, { reply, unstarted: new Set(toRun), isWithinTurn: toRun.length > 0 });
    conversation.running--;
    this.#waiting.push(conversation);
    const alike = this.#waiting.filter((each) => each.isWithinTurn === conversation.isWithinTurn);
    if (alike.length > (conversation.isWithinTurn ? KEPT_WITHIN_A_TURN : KEPT_BETWEEN_TURNS)) {
      this.#waiting.splice(this.#waiting.indexOf(alike[0]), 1);
    }
  }

  /**
   * The conversation whose model made this tool call. A call from before a restart begins one.
   * @param {string[]} requests
   * @param {Reply["calls"][number]} call
   */
  beforeTool(requests, call) {
    let conversation = this.#best((each) => each.unstarted.has(call.id), requests, [call]);
    if (!conversation) {
      conversation = this.beforeModel(requests, { text: "", calls: [call] }, true);
      this.afterModel(conversation, undefined, [call.id]);
    }
    conversation.unstarted.delete(call.id);
    conversation.running++;
    return conversation;
  }

  /**
   * Some models number their calls from 1 in every conversation, so several may fit.
   * @param {(conversation: Conversation) => boolean} fits
   * @param {string[]} requests
   * @param {Reply["calls"]} calls
   */
  #best(fits, requests, calls) {
    const score = (/** @type {Conversation} */ { request, reply, running }) =>
      4 * Number(requests.includes(request)) +
      2 * Number(calls.every(({ input }) => reply?.calls.some((call) => call.input === input))) +
      Number(running === 0);
    return this.#waiting.filter(fits).sort((one, other) => score(one) - score(other)).at(-1);
  }

  /** @param {boolean} isFirst */
  #begin(isFirst) {
    const [shown, { engine, isPrepared, parent }] = [this.#shown, handleOf(this.#given)];
    if (parent) return new Conversation(this.#subAgent(parent, shown));
    if (!shown) return new Conversation(new Guard(engine));
    // While conversations come one at a time, a strange prompt within a turn is a rewritten history.
    this.#haveOverlapped ||= shown.isWorking;
    const goesOn = isPrepared ? shown.running === 0 : !this.#haveOverlapped && (isFirst || shown.isWithinTurn);
    return goesOn ? shown : new Conversation(new Guard(engine.createLike()));
  }

  /**
   * A sub-agent's guard belongs to whichever conversation its parent is in.
   * @param {{ guard: Guard, name: string }} parent
   * @param {Conversation | undefined} shown
   */
  #subAgent({ guard, name }, shown) {
    const { engine } = handleOf(guard);
    const first = this.#byParent.get(engine) ?? new Guard(engine.createSubAgent("delegate", name));
    this.#byParent.set(engine, first);
    return shown?.isWorking ? new Guard(handleOf(first).engine.createSubAgent("another", name)) : first;
  }
}
