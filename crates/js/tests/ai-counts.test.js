// Real provider clients, with a scripted `fetch`. Every total must equal the importers'.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, streamText } from "ai";
import { analyze, Guard } from "loopmeter";
import { guarded } from "loopmeter/ai";

// The last part of each API's path, with its answer whole and as a stream.
const APIS = JSON.parse(readFileSync("responses.json", "utf8"));
const DEPLOYMENT = "prod-eu";
globalThis.AI_SDK_LOG_WARNINGS = false;

async function fetch(url, { body }) {
  const { response, events } = APIS[url.split("/").at(-1)];
  return JSON.parse(body).stream ? new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")) : Response.json(response);
}

const settings = { apiKey: "dummy", baseURL: "http://127.0.0.1", fetch };
const MODELS = {
  completions: createOpenAI(settings).chat(DEPLOYMENT),
  responses: createOpenAI(settings).responses(DEPLOYMENT),
  messages: createAnthropic(settings)(DEPLOYMENT),
};

function assertCountedAsImported(guard, api) {
  const [[report], { tokens, estimated_tokens, cost_usd }] = [analyze(JSON.stringify(APIS[api].response)), guard.metrics()];
  assert.ok(report.cost_usd > 0);
  assert.deepEqual([tokens, estimated_tokens, cost_usd.toFixed(9)], [50_200, 0, report.cost_usd.toFixed(9)]);
}

for (const [api, model] of Object.entries(MODELS)) {
  test(`${api}: a step may be a provider's response`, () => {
    const guard = new Guard();
    guard.afterStep(APIS[api].response);
    assertCountedAsImported(guard, api);
  });

  test(`${api}: generateText`, async () => {
    const guard = new Guard();
    await generateText({ ...guarded(guard, { model }), prompt: "Where to?" });
    assertCountedAsImported(guard, api);
  });

  test(`${api}: streamText`, async () => {
    const guard = new Guard();
    for await (const part of streamText({ ...guarded(guard, { model }), prompt: "Where to?" }).fullStream) assert.notEqual(part.type, "raw");
    assertCountedAsImported(guard, api);
  });
}
