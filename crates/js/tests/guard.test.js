import assert from "node:assert/strict";
import { mkdtempSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { analyze, BudgetError, DelegationError, EscalatedError, Guard, LoopError, Router } from "loopmeter";

const STUCK = { calls: [{ name: "get_order", arguments: { id: 7 }, result: "Error: unreachable" }] };

function runUntilStopped(guard) {
  const run = () => {
    for (let step = 0; step < 100; step++) {
      guard.beforeModel();
      guard.afterStep(STUCK);
    }
  };
  assert.throws(run, LoopError);
  return guard.handoff();
}

test("the snippet runs", async (t) => {
  const [snippet, folder] = [pathToFileURL("snippets/guard.mjs"), process.cwd()];
  process.chdir(mkdtempSync("snippet-"));
  t.after(() => process.chdir(folder));
  writeFileSync("policy.json", '\ufeff{"limits": {"steps": 2}}');
  globalThis.agent = { done: false, step: async () => STUCK };
  await assert.rejects(import(snippet), (error) => error instanceof BudgetError && error.handoff.step === 2);
});

test("a mistake is named", () => {
  for (const [mistake, message] of [
    [() => new Guard({ limit: {} }), /unknown key `limit`/],
    [() => new Guard({ limits: { cost_usd: 5 } }, { model: "my-local-model" }), /no price for my-local-model/],
    [() => new Guard({}, { observe_only: true }), /observe_only/],
    [() => new Guard({}, { alertTo: [{ service: "slack", url: "" }] }), /URL/],
    [() => new Guard().afterStep({ toolCalls: [] }), /toolCalls/],
    [() => new Guard().afterStep({ usage: { input: 5, ouput: 1 } }), /usage\.ouput/],
    [() => new Guard().afterStep({ usage: { input: "5" } }), /usage\.input/],
    [() => new Guard().afterStep({ calls: [{ name: "a" }, { name: 7 }] }), /calls\[1\]\.name/],
    [() => new Guard().afterStep({ output: () => "" }), /output/],
    [() => new Guard().afterTool({ name: "read", input: {} }), /input/],
    [() => new Guard().resume(-1), /steps/],
    [() => new Router().admit({ sender: "a", recipient: "b", kind: "c", hop: 1 }), /hop/],
    [() => new Guard().trace(), /record/],
    [() => analyze("not a trace"), /trace/],
  ]) {
    assert.throws(mistake, { name: "InputError", message });
  }
});

test("any result can be reported", () => {
  const guard = new Guard({}, { record: true });
  const long = "é".repeat(70_000);
  for (const result of ["half \ud800", { size: 1n }, new RangeError("too far"), 0, long]) {
    guard.afterStep({ output: null, reasoning: undefined, calls: [{ name: "read", result }] });
  }
  const results = JSON.parse(guard.trace()).steps.map((step) => step.calls[0].result);
  assert.deepEqual(results, ["half \ufffd", '{"size":"1"}', "RangeError: too far", "0", long]);
});

test("a float time and a null field are fine", () => {
  const guard = new Guard({}, { record: true });
  guard.afterStep({ time: 1798761600000.4, messages: null, delegated: null, usage: { input: null }, calls: [{ name: "read", arguments: null }] });
  assert.equal(JSON.parse(guard.trace()).steps[0].time, 1798761600000);
});

test("a streamed trace replays alike", () => {
  const lines = [];
  const { step } = runUntilStopped(new Guard({}, { record: (line) => lines.push(line) }));
  assert.equal(analyze(lines.join(""))[0].stop_step, step);
});

test("finishing and overriding", async () => {
  const guard = new Guard();
  guard.start("Fix it.", ["tests"]);
  assert.equal(await guard.finish("Fixed.", () => true), false);
  assert.ok(guard.checkOff("tests", "41 passed"));
  await assert.rejects(guard.finish("Fixed.", () => Promise.reject(new RangeError())), RangeError);
  assert.equal(guard.metrics().state, "running");
  assert.ok(await guard.finish("Fixed.", async () => guard.metrics().state === "verifying", 0.9));
  guard.stop("enough");
  assert.throws(() => guard.beforeTool("read"), EscalatedError);
  guard.resume(1);
  assert.ok(guard.beforeTool("read").allowed);
  guard.reset();
  assert.equal(guard.remaining(), new Guard().remaining());
});

test("sub-agents draw on their parent's budget", () => {
  const guard = new Guard({ limits: { steps: 2 }, live: { max_depth: 1 } });
  const agents = [guard.delegate("a"), guard.delegate("b")];
  assert.throws(() => agents[0].delegate("deeper"), DelegationError);
  for (const agent of agents) agent.afterStep(STUCK);
  assert.throws(() => guard.beforeModel(), BudgetError);
});

test("a forwarded message dies at the hop limit", () => {
  const router = new Router({ live: { messages: { max_hops: 3 } } });
  let message = { sender: "a", recipient: "b", kind: "ping" };
  while ((message = router.admit(message))) router.progress("b");
  const [{ cause, envelope }] = router.takeDeadLetters().letters;
  assert.deepEqual([cause, envelope.hops, router.stalled()], ["too_many_hops", 3, []]);
});

test("a callback that fails does not break the agent", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  runUntilStopped(new Guard({}, { onAlert: () => Promise.reject(new Error("no pager")) }));
  await new Promise(setImmediate);
  assert.equal(warn.mock.callCount(), 2);
});

test("an embedding function finds rewordings, and may be asynchronous", async () => {
  for (const embed of [() => [3, 4], async () => new Float32Array([3, 4])]) {
    const guard = new Guard(undefined, { embed });
    for (const body of ["Your parcel is delayed.", "The package runs late.", "This shipment lags behind.", "Expect a slower delivery.", "We missed our date."]) {
      await guard.afterStep({ calls: [{ name: "send_email", arguments: { to: "ana", body }, result: "Sent." }] });
    }
    assert.equal(guard.metrics().state, "stopped_on_stagnation");
  }
});
