// Guards agents built on the Vercel AI SDK.

import { wrapLanguageModel } from "ai";

import { Conversation, Conversations } from "./conversations.js";
import { asText } from "./values.js";

/** @import { LanguageModelMiddleware, Tool, ToolSet } from "ai" */
/** @import { Reply } from "./conversations.js" */
/** @import { Guard } from "./guard.js" */
/** @typedef {Parameters<typeof wrapLanguageModel>[0]["model"]} Model */
/** @typedef {ReturnType<typeof wrapLanguageModel>} Wrapped */
/** @typedef {Parameters<Wrapped["doGenerate"]>[0]} Params */
/** @typedef {Awaited<ReturnType<Wrapped["doGenerate"]>>} Generated */
/** @typedef {Awaited<ReturnType<Wrapped["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never} StreamPart */
/** @typedef {Generated["content"][number] | StreamPart} Part */
/** @typedef {{ add: (part: Part) => void, end: (answer?: Answer) => void }} Listener */
/** @typedef {{ model: string, usage: Generated["usage"], providerMetadata?: unknown, bodies: unknown[] }} Answer */
/** @typedef {(tool: string, input: unknown) => boolean | Promise<boolean>} Approver */

/**
 * Wraps a model and its tools for `generateText`, `streamText` or `ToolLoopAgent`.
 * An outward tool finds `idempotencyKey` in the second argument of its `execute`.
 * @template {ToolSet} Tools
 * @param {Guard | (() => Guard)} guard
 * Each conversation gets a guard like this one. A function picks each call's guard itself.
 * @param {{ model: Model, tools?: Tools, cheaperModel?: Model, approve?: Approver }} agent
 * `approve` says whether an irreversible call may run.
 * @returns {{ model: Wrapped, tools: Tools }}
 */
export function guarded(guard, { model, tools, cheaperModel = model, approve }) {
  const [usual, cheaper] = [model, cheaperModel].map((model) => wrapLanguageModel({ model, middleware: [] }));
  const conversations = typeof guard === "function" ? pickedBy(guard) : Conversations.of(guard);
  let isFirst = true;

  /**
   * Makes a model call as the guard advises.
   * @template Result
   * @param {Params} params
   * @param {(model: Wrapped, params: Params, listener: Listener) => Promise<Result>} call
   */
  async function callModel(params, call) {
    const last = params.prompt.findLast((message) => message.role === "assistant");
    const conversation = conversations.beforeModel(requests(params.prompt), last && reply(last.content), isFirst);
    isFirst = false;
    const listener = listen(conversations, conversation, tools);
    try {
      const { isCheaper, advised } = advise(conversation.guard, params);
      return await call(isCheaper ? cheaper : usual, advised, listener);
    } catch (error) {
      listener.end();
      throw error;
    }
  }

  /** @type {LanguageModelMiddleware} */
  const middleware = {
    wrapGenerate: ({ params }) =>
      callModel(params, async (chosen, advised, { add, end }) => {
        const result = await chosen.doGenerate(advised);
        const { content, usage, providerMetadata, response } = result;
        content.forEach(add);
        end({ model: response?.modelId ?? chosen.modelId, usage, providerMetadata, bodies: [response?.body] });
        return result;
      }),
    wrapStream: ({ params }) =>
      callModel(params, async (chosen, advised, { add, end }) => {
        // Only the provider's own events hold everything that sets the price.
        const result = await chosen.doStream({ ...advised, includeRawChunks: true });
        /** @type {Omit<Answer, "usage">} */
        const answer = { model: chosen.modelId, bodies: [] };
        /** @type {TransformStream<StreamPart, StreamPart>} */
        const reporter = new TransformStream({
          transform(part, controller) {
            if (part.type === "raw") answer.bodies.push(part.rawValue);
            else if (part.type === "response-metadata") answer.model = part.modelId ?? answer.model;
            else if (part.type === "finish") end({ ...answer, usage: part.usage, providerMetadata: part.providerMetadata });
            else add(part);
            if (part.type !== "raw" || params.includeRawChunks) controller.enqueue(part);
          },
        });
        // A stream may also break off, or be cancelled.
        result.stream.pipeTo(reporter.writable).then(() => end(), () => end());
        return { ...result, stream: reporter.readable };
      }),
  };
  const entries = Object.entries(tools ?? {}).map(([name, tool]) => [name, guardTool(conversations, name, tool, approve)]);
  return { model: wrapLanguageModel({ model, middleware }), tools: Object.fromEntries(entries) };
}

/**
 * Takes a reply part by part, and reports it at its end. A call that failed ends with no answer.
 * @param {Pick<Conversations, "afterModel">} conversations
 * @param {Conversation} conversation
 * @param {ToolSet | undefined} tools
 * @returns {Listener}
 */
function listen(conversations, conversation, tools) {
  /** @type {Part[]} */
  const parts = [];
  let hasEnded = false;
  return {
    add(part) {
      parts.push(part);
      if (part.type === "tool-call" && tools?.[part.toolName]?.execute) conversation.expectCall(part.toolCallId);
    },
    end(answer) {
      if (hasEnded) return;
      hasEnded = true;
      conversations.afterModel(conversation, answer && reply(parts));
      // A call that no tool here runs, such as one for structured output, has no result to wait for.
      if (answer) conversation.guard[conversation.isWithinTurn ? "afterModel" : "afterStep"](step(parts, answer));
    },
  };
}

/**
 * @param {() => Guard} pick
 * @returns {Pick<Conversations, "beforeModel" | "afterModel" | "beforeTool">}
 */
function pickedBy(pick) {
  const current = () => new Conversation(pick());
  return { beforeModel: current, beforeTool: current, afterModel() {} };
}

/**
 * @param {Guard} guard
 * @param {Params} params
 */
function advise(guard, params) {
  const last = params.prompt.at(-1);
  if (last?.role === "user") guard.hear(text(last.content));
  const { message, rung, tools: kept } = guard.beforeModel();
  const advised = { ...params };
  if (message) advised.prompt = [...params.prompt, { role: "user", content: [{ type: "text", text: message }] }];
  if (kept) {
    advised.tools = params.tools?.filter((tool) => kept.includes(tool.name));
    advised.toolChoice = undefined;
  }
  return { isCheaper: rung === "cheaper_model" || rung === "last_answer", advised };
}

/** @param {string | readonly any[]} content The parts of a message or of a stream. */
function text(content, kind = "text") {
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === kind ? part.text : part.type === `${kind}-delta` ? part.delta : "")).join("");
}

/** @param {readonly { role: string, content: string | readonly unknown[] }[]} messages */
function requests(messages = []) {
  return messages.filter((message) => message.role === "user").map((message) => text(message.content));
}

/**
 * @param {readonly any[]} parts
 * @returns {Reply}
 */
function reply(parts) {
  const calls = parts.filter((part) => part.type === "tool-call");
  return { text: text(parts), calls: calls.map((part) => ({ id: part.toolCallId, input: spelling(part.input) })) };
}

/**
 * A model's arguments are text, and come back parsed.
 * @param {unknown} input
 */
function spelling(input) {
  return asText(input)?.replace(/\s/g, "");
}

/**
 * @param {Part[]} parts
 * @param {Answer} answer
 */
function step(parts, { model, usage, providerMetadata, bodies }) {
  /** @type {Map<string, import("./types.js").ToolCall>} */
  const calls = new Map();
  for (const part of parts) {
    if (part.type === "tool-call") calls.set(part.toolCallId, { name: part.toolName, arguments: part.input });
    else if (part.type === "tool-result") Object.assign(calls.get(part.toolCallId) ?? {}, { result: part.result, failed: part.isError });
  }
  // The SDK's own summary serves where the provider's response is not at hand.
  const billed = bodies.filter((/** @type {any} */ body) => body?.usage ?? body?.usageMetadata ?? (body?.message ?? body?.response)?.usage);
  const response = billed.length ? billed : { usage, providerMetadata };
  return { model, output: text(parts), reasoning: text(parts, "reasoning"), calls: [...calls.values()], response };
}

/**
 * @param {Pick<Conversations, "beforeTool">} conversations
 * @param {string} name
 * @param {Tool} tool
 * @param {Approver | undefined} approve
 */
function guardTool(conversations, name, tool, approve) {
  const { execute } = tool;
  if (!execute) return tool;

  /** @type {(input: unknown, options: Parameters<NonNullable<typeof execute>>[1]) => AsyncGenerator<unknown>} */
  async function* run(input, options) {
    // Written once, since the tool may change its input, and some values are never equal.
    const call = { name, arguments: asText(input) };
    const conversation = conversations.beforeTool(requests(options?.messages), { id: options?.toolCallId, input: spelling(call.arguments) });
    const { guard } = conversation;
    let result;
    try {
      let permit = guard.beforeTool(name, call.arguments);
      if (permit.needs_approval && (await approve?.(name, input))) {
        guard.approve(name, call.arguments);
        permit = guard.beforeTool(name, call.arguments);
      }
      if (permit.message) throw new Error(permit.message);
      const returned = await execute?.call(tool, input, Object.assign({ idempotencyKey: permit.key }, options));
      for await (result of returned?.[Symbol.asyncIterator] ? returned : [returned]) yield result;
    } catch (error) {
      guard.afterTool({ ...call, result: error instanceof Error ? error.message : error, failed: true });
      throw error;
    } finally {
      conversation.runningTools--;
    }
    guard.afterTool({ ...call, result: result ?? "" });
  }

  /** @type {(...args: Parameters<typeof run>) => Promise<unknown>} */
  async function runToEnd(input, options) {
    let last;
    for await (const result of run(input, options)) last = result;
    return last;
  }

  // The SDK shows each value that a generator yields as a preliminary result.
  return { ...tool, execute: execute.constructor === run.constructor ? run : runToEnd };
}
