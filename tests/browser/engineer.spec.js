// An on-call engineer with a log and a bill.
import { readFileSync, writeFileSync } from "node:fs";
import { checkOnCommandLine, expect, test } from "./support/app.js";
import { file, jsonLines } from "./support/traces.js";

const KEY = "sk-live-4f9aK2mQ8xT1vB7nR3cZ6yW0";

/** A Claude Code log that sends one mail again and again, with its last line cut off. */
function log(sends) {
  const line = (index, type, message) => ({ type, sessionId: "s1", uuid: `${type}${index}`, timestamp: new Date(1796e9 + index * 9e3).toISOString(), message });
  const input = { to: "ops@example.com", subject: "Deploy finished", api_key: KEY };
  const steps = Array.from({ length: sends }, (_, index) => [
    line(index + 1, "assistant", {
      id: `msg_${index}`,
      role: "assistant",
      model: "claude-opus-4-8",
      content: [{ type: "tool_use", id: `t${index}`, name: "send_email", input }],
      usage: { input_tokens: 150_000, output_tokens: 200 },
    }),
    line(index + 1, "user", { role: "user", content: [{ type: "tool_result", tool_use_id: `t${index}`, content: `{"sent":true,"id":"mail_${7310 + index}"}` }] }),
  ]);
  return `${jsonLines([line(0, "user", { role: "user", content: "Tell ops that the deploy is done." }), ...steps.flat()])}\n{"type":"assistant","mess`;
}

test("from a cut-off log to its effects, a redacted report and a policy", async ({ app, page }, info) => {
  await app.open();
  await app.choose(file("session.jsonl", log(200)));
  await app.expectSteps(200);
  await expect(app.verdict).toContainText(/send_email.*step 1 and wasting \$150 of a \$151 bill/);
  await expect(page.locator(".verdict .notes")).toContainText("line 402");
  await expect(page.locator("#safety")).toContainText("mail_7311");
  await expect(page.locator("#steps .row")).toHaveCount(2);
  await app.expand("safety");
  await expect((await app.expand("monitoring")).locator("#chart-cost-per-hour")).toContainText(/emergency/i);

  const incident = await app.expand("incident");
  await expect(incident.getByText("Escalate", { exact: true })).toBeVisible();
  const report = await app.copy(app.button("Copy report"));
  expect(report).toBe(await page.locator("#incident-preview").textContent());
  expect(report).toContain("send_email(api_key, subject, to)");
  expect(report).not.toMatch(/Deploy finished|4f9aK2mQ|ops@example|mail_7311/);
  await app.button("Quote the trace").click();
  await expect(page.locator("#incident-preview")).toContainText(/Unsafe to share unread.*Deploy finished/s);
  await expect(page.locator("#incident-preview")).not.toContainText("4f9aK2mQ");
  await app.button("No trace text").click();
  await expect(page.locator("#incident-preview")).not.toContainText(/Deploy finished|send.{1,2}email/);

  const stop = await app.stopStep();
  await app.button("Use the tighter policy").click();
  await expect.poll(() => app.stopStep()).toBeLessThan(stop);
  await app.expand("guard");
  writeFileSync(info.outputPath("policy.json"), await app.download(app.button("Download policy")));
  expect(checkOnCommandLine(log(200), "--policy", info.outputPath("policy.json")).stop_step).toBe(await app.stopStep());
});

test("a download straight after leaving the quoted report holds no quotes", async ({ app, page }) => {
  await app.open();
  await app.choose(file("session.jsonl", log(20)));
  await app.expectSteps(20);
  const incident = await app.expand("incident");
  await app.button("Quote the trace").click();
  await expect(page.locator("#incident-preview")).toContainText("Deploy finished");
  const downloading = page.waitForEvent("download");
  await incident.evaluate(async (panel) => {
    const button = (text) => [...panel.querySelectorAll("button")].find((one) => one.textContent === text);
    button("Redacted").click();
    // Press it at the first moment that it can be pressed.
    do await new Promise((resolve) => setTimeout(resolve));
    while (button("Download Markdown").disabled);
    button("Download Markdown").click();
  });
  const report = readFileSync(await (await downloading).path(), "utf8");
  expect(report).toContain("send_email(api_key, subject, to)");
  expect(report).not.toContain("Deploy finished");
});

test("a double charge with no loop has a report", async ({ app, page }) => {
  const charge = (result) => ({ calls: [{ name: "create_charge", arguments: { customer: "cus_1", amount: 50 }, result }] });
  await app.open();
  await app.choose(file("run.jsonl", jsonLines([charge("Error: timed out"), charge('{"id": "ch_2"}'), { output: "Charged." }])));
  await app.expectSteps(3);
  await expect(app.verdict).toContainText("No loop");
  await app.expand("incident");
  await expect(page.locator("#incident-preview")).toContainText("duplicate-effect");
});

test("47,000 steps fold, scroll, search and jump", async ({ app, page }) => {
  await app.open("#example=weekend");
  await app.expectSteps(47_002);
  const steps = page.locator("#steps");
  await steps.getByRole("button", { name: /46,99\d repeats/ }).click();
  await expect(steps.locator(".row").nth(20)).toBeAttached();
  await steps.locator(".rows").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect(steps.getByRole("button", { name: /^47,002/ })).toBeInViewport();
  await steps.getByLabel("Go to step").fill("31,337");
  await expect(steps.getByRole("button", { name: /^31,337/ })).toBeInViewport();
  await steps.getByLabel("Search the steps").fill("scopeerror");
  await expect(steps).toContainText("Steps that match: 15,666");
  expect(await steps.locator(".row").count()).toBeLessThan(50);
});

test("a ring among 50 agents is drawn, and one agent is not", async ({ app, page }) => {
  await app.open();
  await expect(page.locator("#agents")).toBeHidden();
  await app.pick("ring");
  await expect(page.locator("#agents .graph > .runaway b")).toHaveText(["C", "D", "E"]);
  await page.locator("#steps").scrollIntoViewIfNeeded();
  await expect(page.locator("#steps .fold")).toBeInViewport();
});

test("a Mermaid flowchart is checked for cycles", async ({ app }) => {
  await app.open();
  await app.button("Check an agent graph").click();
  const design = app.page.locator("#design");
  await design.getByRole("textbox").fill("graph TD;\n__start__ --> agent;\nagent -.-> tools;\ntools --> agent;");
  await expect(design.locator(".graph > .runaway b")).toHaveText(["agent", "tools"]);
  await expect(design).toContainText("unbounded-cycle");
});

test("presets, thresholds, tool settings and exceptions replay the run", async ({ app, page }) => {
  await app.open("#example=polling");
  const guard = await app.expand("guard");
  await app.button("support").click();
  await expect(app.verdict).toHaveAttribute("data-stop-step", /\d/);
  await guard.locator("#limit-steps").getByRole("textbox").fill("3");
  await expect(app.verdict).toHaveAttribute("data-stop-step", "3");
  await app.button("Reset").click();

  await app.pick("repeated-effect");
  await app.expectSteps(16);
  const stop = await app.stopStep();
  await guard.getByRole("combobox", { name: "Tool" }).selectOption("send_email");
  await guard.getByLabel("It only reads").check();
  await expect(app.verdict).not.toHaveAttribute("data-stop-step", String(stop));
  await guard.getByLabel("It only reads").uncheck();
  await expect.poll(() => app.stopStep()).toBe(stop);

  await app.button("This is expected").click();
  await expect(app.verdict).toContainText("No loop");
  const exceptions = page.getByLabel("Verdict").locator(".exceptions");
  await expect(exceptions).toContainText("Only 1 call to send_email");
  await expect(exceptions.locator("code")).toContainText("@");
  await exceptions.getByRole("button", { name: "Cover every call" }).click();
  await expect(exceptions).toContainText("Every call to send_email");
  await exceptions.getByRole("button", { name: "Count it again" }).click();
  await expect.poll(() => app.stopStep()).toBe(stop);
});

test("a policy file is loaded, and a misspelt one is refused by name", async ({ app, page }) => {
  await app.open();
  await app.expand("guard");
  await page.getByLabel("Load a policy").setInputFiles(file("policy.json", '{"limits": {"steps": 4}}'));
  await expect(app.verdict).toHaveAttribute("data-stop-step", "4");
  await page.getByLabel("Load a policy").setInputFiles(file("policy.json", '{"limts": {}}'));
  await expect(page.getByRole("alert")).toContainText("limts");
  await expect(app.verdict).toHaveAttribute("data-stop-step", "4");
});
