// Guards OpenAI's and Anthropic's clients. The bodies of requests and responses are read in Rust.

import { InputError } from "./errors.js";
import { Guard, handleOf } from "./guard.js";

/** @import { Engine } from "./engine.js" */

const MODEL_CALL = /^(\/chat\/completions|\/responses|\/v1\/messages)(\?.*)?$/;
const BASE = Symbol("the class that a client had before it was wrapped");

/**
 * Guards this client and the copies that it makes, and returns it. Each conversation gets a guard
 * like `guard`. A request fails with a `StoppedError` once its conversation is stopped.
 * @template {object} Client
 * @param {Client} client
 * @param {Guard} [guard]
 * @returns {Client}
 */
export function wrap(client, guard = new Guard()) {
  const Base = /** @type {any} */ (client)?.constructor?.[BASE] ?? client?.constructor;
  if (!Base?.prototype?.makeRequest) throw new InputError("wrap takes a client of the openai or @anthropic-ai/sdk package");
  const { engine } = handleOf(guard);
  // A copy is made from the client's class, so that is what holds the guard.
  class Guarded extends Base {
    static [BASE] = Base;
    // OpenAI's client puts its class's name in a header.
    static name = Base.name;

    /**
     * @param {any} input
     * @param {unknown[]} rest
     */
    async makeRequest(input, ...rest) {
      const options = await input;
      const send = (/** @type {object} */ sent) => super.makeRequest(sent, ...rest);
      const isModelCall = options.method === "post" && MODEL_CALL.test(options.path) && options.body;
      return isModelCall && !advised.has(options.body) ? exchange(engine, options, send) : send(options);
    }
  }
  return Object.setPrototypeOf(client, Guarded.prototype);
}

/** The bodies that the guard has seen. A client's own retries send them again. */
const advised = new WeakSet();

/** @param {string} content */
const fromUser = (content) => ({ role: "user", content });

/**
 * @param {Engine} engine
 * @param {{ path: string, body: Record<string, any> }} options
 * @param {(options: object) => Promise<{ response: Response }>} send
 */
async function exchange(engine, options, send) {
  const body = { ...options.body };
  const { ticket, list_key, message, forbid_tools } = engine.call("before_request", { body: JSON.stringify(body) });
  if (message) {
    const listed = body[list_key] ?? [];
    body[list_key] = [...(typeof listed === "string" ? [fromUser(listed)] : listed), fromUser(message)];
  }
  if (forbid_tools) body.tool_choice = options.path.startsWith("/v1/messages") ? { type: "none" } : "none";
  advised.add(body);
  const end = (text = "") => engine.call("after_response", { ticket, body: text });
  try {
    const sent = await send({ ...options, body });
    if (body.stream) sent.response = followed(sent.response, end);
    else end(await sent.response.clone().text());
    return sent;
  } catch (error) {
    end();
    throw error;
  }
}

/**
 * A response that passes on its bytes as they are read, and gives `end` their text before its reader sees the end.
 * @param {Response} response
 * @param {(text: string) => void} end
 */
function followed(response, end) {
  const [reader, decoder] = [/** @type {ReadableStream<Uint8Array>} */ (response.body).getReader(), new TextDecoder()];
  let text = "";
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read().catch((error) => (end(text), Promise.reject(error)));
      text += decoder.decode(value, { stream: !done });
      if (done) end(text);
      return done ? controller.close() : controller.enqueue(value);
    },
    cancel: (reason) => (end(text), reader.cancel(reason)),
  });
  return Object.defineProperty(new Response(body, response), "url", { value: response.url });
}
