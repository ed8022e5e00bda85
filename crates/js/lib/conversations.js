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
  isCallingModel = false;
  runningTools = 0;
  /** Whether the model has called tools, and has yet to see their results. */
  isWithinTurn = false;

  /** @param {Guard} guard */
  constructor(guard) {
    this.guard = guard;
  }

  /**
   * Notes a tool call that the adapter will run. In a stream, it may start before the reply has ended.
   * @param {string} id
   */
  expectCall(id) {
    this.unstarted.add(id);
    this.isWithinTurn = true;
  }

  get isWorking() {
    return this.isCallingModel || this.runningTools > 0 || this.unstarted.size > 0;
  }
}

/** @type {WeakMap<Guard, Conversations>} */
const BY_GUARD = new WeakMap();

/** The conversations of all adapters that were given one guard. */
export class Conversations {
  #given;
  /**
   * In the order of their latest replies.
   * @type {Set<Conversation>}
   */
  #kept = new Set();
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
      !each.isCallingModel && keyOf(each.reply) === key && (Boolean(reply?.calls.length) || requests.includes(each.request));
    const conversation = this.#best(fits, requests, reply?.calls ?? []) ?? this.#begin(isFirst);
    this.#kept.add(conversation);
    const request = requests.at(-1) ?? conversation.request;
    Object.assign(conversation, { request, reply, unstarted: new Set(), isCallingModel: true, isWithinTurn: false });
    // The guard that the caller holds stands for the conversation that last called its model.
    Object.assign(handleOf(this.#given), { engine: handleOf(conversation.guard).engine, isPrepared: false });
    return (this.#shown = conversation);
  }

  /**
   * @param {Conversation} conversation
   * @param {Reply} [reply] None when the call failed.
   */
  afterModel(conversation, reply = conversation.reply) {
    Object.assign(conversation, { reply, isCallingModel: false });
    this.#kept.delete(conversation);
    this.#kept.add(conversation);
    const alike = [...this.#kept].filter((each) => !each.isCallingModel && each.isWithinTurn === conversation.isWithinTurn);
    if (alike.length > (conversation.isWithinTurn ? KEPT_WITHIN_A_TURN : KEPT_BETWEEN_TURNS)) this.#kept.delete(alike[0]);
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
      conversation.expectCall(call.id);
      this.afterModel(conversation);
    }
    conversation.unstarted.delete(call.id);
    conversation.runningTools++;
    return conversation;
  }

  /**
   * Some models number their calls from 1 in every conversation, so several may fit.
   * @param {(conversation: Conversation) => boolean} fits
   * @param {string[]} requests
   * @param {Reply["calls"]} calls
   */
  #best(fits, requests, calls) {
    const score = (/** @type {Conversation} */ { request, reply, runningTools }) =>
      4 * Number(requests.includes(request)) +
      2 * Number(calls.every(({ input }) => reply?.calls.some((call) => call.input === input))) +
      Number(runningTools === 0);
    return [...this.#kept].filter(fits).sort((one, other) => score(one) - score(other)).at(-1);
  }

  /** @param {boolean} isFirst */
  #begin(isFirst) {
    const [shown, { engine, isPrepared, parent }] = [this.#shown, handleOf(this.#given)];
    if (parent) return new Conversation(this.#subAgent(parent, shown));
    if (!shown) return new Conversation(new Guard(engine));
    // While conversations come one at a time, a strange prompt within a turn is a rewritten history.
    this.#haveOverlapped ||= shown.isWorking;
    const goesOn = isPrepared ? !shown.isCallingModel && shown.runningTools === 0 : !this.#haveOverlapped && (isFirst || shown.isWithinTurn);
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
