// One guard, passed to an adapter that serves many conversations.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { generateText, stepCountIs, ToolLoopAgent } from "ai";
import { Guard, LoopError } from "loopmeter";
import { guarded } from "loopmeter/ai";

import { HEALTHY, LOOPING, MAIL, scripted } from "./scripted.js";

const MAILING = [...HEALTHY.slice(0, -1), MAIL, "Ana knows."];
const REQUESTS = ["Loop.", ...Array(8).fill("Tell Ana.")];
const stopWhen = stepCountIs(50);

function serve(guard) {
  const script = scripted({ "Loop.": LOOPING, "Tell Ana.": MAILING });
  return { ...script, agent: new ToolLoopAgent({ ...guarded(guard, script.agent), stopWhen }) };
}

const askers = {
  generate: (agent, prompt) => agent.generate({ prompt }),
  async stream(agent, prompt) {
    for await (const part of (await agent.stream({ prompt })).fullStream) if (part.type === "error") throw part.error;
  },
};

for (const [name, ask] of Object.entries(askers)) {
  for (const workers of [1, 4]) {
    test(`${name}: each conversation fares as it would alone, ${workers} at a time`, async (t) => {
      t.mock.method(console, "error", () => {});
      const [alone, { agent, prompts, keys }] = [serve(new Guard()), serve(new Guard())];
      await assert.rejects(ask(alone.agent, "Loop."), LoopError);
      const [queue, stopped] = [REQUESTS.values(), []];
      const work = async () => {
        for (const request of queue) await ask(agent, request).catch(() => stopped.push(request));
      };
      await Promise.all(Array.from({ length: workers }, work));
      assert.deepEqual([stopped, new Set(keys).size, prompts.length], [["Loop."], 8, alone.prompts.length + 8 * MAILING.length]);
    });
  }
}

test("a loop across the turns of a conversation is stopped", async () => {
  const settings = guarded(new Guard(), scripted(Array(100).fill("I cannot do that.")).agent);
  const converse = async (messages = []) => {
    for (let turn = 0; turn < 50; turn++) {
      messages.push({ role: "user", content: "Go on." });
      messages.push({ role: "assistant", content: (await generateText({ ...settings, messages })).text });
      await generateText({ ...settings, prompt: `Greet guest ${turn}.` });
    }
  };
  await assert.rejects(converse(), LoopError);
});

test("a loop whose history is rewritten at each step is stopped", async () => {
  const prepareStep = ({ stepNumber }) => ({ messages: [{ role: "user", content: stepNumber ? "Summary." : "Go." }] });
  await assert.rejects(generateText({ ...guarded(new Guard(), scripted(LOOPING).agent), prompt: "Go.", prepareStep, stopWhen }), LoopError);
});

test("the given guard stands for the latest conversation, unless a task is started by hand", async () => {
  const guard = new Guard();
  const { agent } = serve(guard);
  await assert.rejects(agent.generate({ prompt: "Loop." }), LoopError);
  await agent.generate({ prompt: "Tell Ana." });
  assert.deepEqual([guard.metrics().state, guard.metrics().steps], ["running", MAILING.length]);
  guard.start("Tell Ana again.", ["forecast sent"]);
  await agent.generate({ prompt: "Tell Ana." });
  assert.deepEqual(guard.handoff().not_done, ["forecast sent"]);
});

test("a tool that starts before its stream has ended is in that stream's conversation", async () => {
  const [guard, { agent }] = [new Guard(), scripted([MAIL])];
  const { model, tools } = guarded(guard, agent);
  const { stream } = await model.doStream({ prompt: [{ role: "user", content: [{ type: "text", text: "Tell Ana." }] }], tools: [{}] });
  for await (const { type, toolCallId } of stream) {
    if (type === "tool-call") await tools.send_email.execute(MAIL[1], { toolCallId, messages: [] });
  }
  assert.deepEqual([guard.metrics().tokens, guard.handoff().done.length], [1000, 1]);
});

test("a function picks the guard itself", async () => {
  const guard = new Guard();
  const settings = guarded(() => guard, scripted(["Hello.", "Good day."]).agent);
  for (const prompt of ["Greet Ana.", "Greet Bo."]) await generateText({ ...settings, prompt });
  assert.equal(guard.metrics().steps, 2);
});

test("guards are freed", async (t) => {
  setFlagsFromString("--expose-gc");
  const [guards, { beforeModel }] = [[], Guard.prototype];
  t.after(() => Object.assign(Guard.prototype, { beforeModel }));
  Guard.prototype.beforeModel = function () {
    guards.push(new WeakRef(this));
    return beforeModel.call(this);
  };
  const settings = guarded(new Guard(), scripted(Array(300).fill("Hello.")).agent);
  for (let number = 0; number < 300; number++) await generateText({ ...settings, prompt: `Greet guest ${number}.` });
  await setTimeout();
  runInNewContext("gc")();
  assert.equal(guards.filter((guard) => guard.deref()).length, 256);
  assert.ok(settings.model);
});
