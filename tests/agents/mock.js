// A scripted model behind Anthropic's Messages API and OpenAI's Responses API.
// It follows the script that the latest message from the user names.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const FAILING = { command: "cat missing.txt" };
const WORK = ["echo apples and pears", "uname -s", "ls -d /usr /etc", "echo the quick brown fox", "expr 6 + 7"];
/** Each gives the move at a step of its turn: a command, a sub-agent's script, a wait, or the end. */
export const SCRIPTS = {
  LOOP: (step) => step < 12 && FAILING,
  WORK: (step) => WORK[step] && { command: WORK[step] },
  DELEGATE: (step, isCodex) => [{ delegate: "LOOP" }, isCodex && { wait: true }, FAILING][step],
};
// Claude Code writes its log about ten times a second, and no real model answers faster.
const THINKING_MS = 200;

function nextMove(items, isReply, isCodex) {
  const scriptIn = (item) => JSON.stringify(item).match(/Script ([A-Z]+)\./)?.[1];
  const start = items.findLastIndex((item) => !isReply(item) && scriptIn(item));
  return start >= 0 && SCRIPTS[scriptIn(items[start])](items.slice(start).filter(isReply).length, isCodex);
}

function anthropic({ model, messages }, id) {
  const move = nextMove(messages, ({ role }) => role === "assistant", false);
  const input = move?.delegate ? { description: "Help", prompt: `Script ${move.delegate}.`, subagent_type: "general-purpose", run_in_background: false } : move;
  const usage = { input_tokens: 1000 + id, cache_read_input_tokens: 40000, cache_creation_input_tokens: 2000, output_tokens: 300 };
  const [block, delta] = move
    ? [{ type: "tool_use", id: `toolu_${id}`, name: move.delegate ? "Agent" : "Bash", input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(input) }]
    : [{ type: "text", text: "" }, { type: "text_delta", text: "All done." }];
  return [
    { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: move ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openAi({ input }, id) {
  const move = nextMove(input, ({ type }) => type?.endsWith("_call"), true);
  const collaborate = (name, args) => ({ type: "function_call", call_id: `call_${id}`, namespace: "collaboration", name, arguments: JSON.stringify(args) });
  let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "All done." }] };
  if (input.some(({ type }) => type === "compaction_trigger")) item = { type: "compaction", encrypted_content: "summary" };
  else if (move?.delegate) item = collaborate("spawn_agent", { task_name: "help", fork_turns: "none", message: `Script ${move.delegate}.` });
  else if (move?.wait) item = collaborate("wait_agent", {});
  else if (move) item = { type: "custom_tool_call", call_id: `call_${id}`, name: "exec", input: `text(await tools.exec_command(${JSON.stringify({ cmd: move.command })}))` };
  const usage = { input_tokens: 1000 * input.length, input_tokens_details: { cached_tokens: 2000 }, output_tokens: 300, total_tokens: 1000 * input.length + 300 };
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", item: { id: `item_${id}`, ...item } },
    { type: "response.completed", response: { id: `resp_${id}`, usage } },
  ];
}

/** Starts the server. `requests` holds the text of each request to the model. */
export async function startMock() {
  const requests = [];
  const server = createServer(async (request, response) => {
    // Codex tries a WebSocket first, and takes this status as the cue to use HTTP.
    if (request.method !== "POST") return response.writeHead(426).end();
    const body = await json(request);
    const id = requests.push(JSON.stringify(body));
    await setTimeout(THINKING_MS);
    const events = body.messages ? anthropic(body, id) : openAi(body, id);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
