import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";

const ENDINGS = {
  "an uncaught error": "throw error",
  "process.exit": "process.exit(3)",
  "running out of work": "",
};

/** Runs an agent until it is stopped, in a program of its own. */
async function runProgram(t, ending, answer) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push([request.headers["dd-api-key"], (await json(request)).alert_type]);
    answer(response);
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const alertTo = [{ service: "datadog", key: "secret", url: `http://127.0.0.1:${server.address().port}/hidden` }];
  const program = `import { Guard } from "loopmeter";
    const guard = new Guard({}, ${JSON.stringify({ alertTo })});
    try {
      while (guard.beforeModel()) guard.afterStep({ calls: [{ name: "get_order", result: "Error: unreachable" }] });
    } catch (error) {
      console.log(Date.now());
      ${ending};
    }`;
  const [stdout, stderr] = await new Promise((resolve) => execFile(process.execPath, ["--input-type=module", "-e", program], (_, ...texts) => resolve(texts)));
  assert.deepEqual(received.sort(), [["secret", "error"], ["secret", "warning"]]);
  assert.doesNotMatch(stderr, /hidden/);
  return { stderr, secondsHeld: (Date.now() - stdout) / 1000 };
}

for (const [name, ending] of Object.entries(ENDINGS)) {
  for (const status of [202, 500]) {
    test(`alerts outlast ${name}, to a service that answers ${status}`, async (t) => {
      const { stderr, secondsHeld } = await runProgram(t, ending, (response) => response.writeHead(status).end());
      assert.equal(stderr.includes("could not send an alert: HTTP 500"), status === 500);
      assert.ok(secondsHeld < 4);
    });
  }
}

test("a service that never answers holds the exit for less than 5 s", async (t) => {
  const { stderr, secondsHeld } = await runProgram(t, "throw error", () => {});
  assert.match(stderr, /TimeoutError/);
  assert.ok(secondsHeld < 5, `${secondsHeld} s`);
});
