import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { Guard, InputError } from "loopmeter";

const mail = (name) => ["send_email", { to: `${name}@example.com` }];

test("another process goes on from the store, and the call under way keeps its key", () => {
  const program = `
    import { Guard } from "loopmeter";
    const effects = new Map();
    const guard = new Guard(undefined, { id: "invoices", effects });
    guard.beforeTool("send_email", { to: "ana@example.com" });
    guard.afterTool({ name: "send_email", arguments: { to: "ana@example.com" }, result: "Sent." });
    console.log(JSON.stringify([guard.beforeTool("send_email", { to: "ben@example.com" }).key, [...effects]]));`;
  const [key, stored] = JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", program]));
  const guard = new Guard(undefined, { id: "invoices", effects: new Map(stored) });
  assert.equal(guard.beforeTool(...mail("ana")).allowed, false);
  assert.equal(guard.beforeTool(...mail("ben")).key, key);
  assert.equal(guard.beforeTool(...mail("ben")).allowed, false);
});

test("a write that another came before is decided again", () => {
  const [done, shared] = [new Map(), new Map()];
  new Guard(undefined, { id: "race", effects: done }).afterTool({ name: "send_email", arguments: mail("ana")[1], result: "Sent." });
  const set = (key, value, previous) => {
    if (!shared.has(key)) shared.set(key, done.get(key));
    return shared.get(key) === previous && shared.set(key, value);
  };
  const guard = new Guard(undefined, { id: "race", effects: { get: (key) => shared.get(key), set } });
  assert.match(guard.beforeTool(...mail("ana")).message, /already succeeded/);
});

test("a store that fails, or is asynchronous, refuses outward calls and raises an alert", () => {
  for (const get of [() => assert.fail("disk full"), async () => undefined, () => "not JSON", () => 7]) {
    const alerts = [];
    const guard = new Guard(undefined, { id: "run", effects: { get, set() {} }, onAlert: (alert) => alerts.push(alert.code) });
    assert.equal(guard.beforeTool(...mail("ana")).allowed, false);
    assert.deepEqual(alerts, ["effect-store"]);
  }
  assert.throws(() => new Guard(undefined, { effects: new Map() }), /needs an `id`/);
  assert.throws(() => new Guard(undefined, { id: "run", effects: "effects.db" }), InputError);
});
