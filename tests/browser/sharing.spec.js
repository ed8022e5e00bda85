// Links, and the widget in an article on another origin.
import { readFileSync } from "node:fs";
import { expect, test } from "./support/app.js";
import { serveSite } from "./support/server.js";

test("a link restores the view, the example and the settings", async ({ app, page, browser }) => {
  await app.open();
  await app.pick("oscillation");
  await app.expectSteps(35);
  const usual = await app.stopStep();
  await page.locator("#sensitivity").fill("5");
  await expect.poll(() => app.stopStep()).not.toBe(usual);
  const stop = await app.stopStep();
  await app.go("Monthly cost");
  await app.field("Runs a month").fill("777");
  await page.getByRole("radio").nth(2).check();
  await expect(page.locator("#chart-monthly-cost")).toContainText("777 runs");
  const link = await app.copy(app.button("Copy link"));

  const other = await browser.newPage();
  await other.goto(link);
  await expect(other.locator("#monthly-verdict")).toHaveText(await page.locator("#monthly-verdict").textContent());
  await other.getByRole("link", { name: "Trace" }).click();
  await expect(other.locator("#verdict")).toHaveAttribute("data-steps", "35");
  await expect(other.locator("#verdict")).toHaveAttribute("data-stop-step", String(stop));
});

test("a link's prices apply for the visit, and leave the stored ones alone", async ({ app, page }) => {
  const prices = (input) => JSON.stringify({ version: 1, prices: [{ model: "gpt-4o", input, output: 1 }] });
  await app.open();
  await page.evaluate((text) => localStorage.setItem("loopmeter.prices", text), prices(7));
  await app.open(`index.html#v=1&view=cost&prices=${prices(9)}`);
  const panel = await app.expand("own-prices");
  await expect(panel).toContainText("$9 in");
  await panel.getByRole("button", { name: "Remove" }).click();
  await expect(panel).toContainText("$7 in");

  await app.go("Trace");
  await app.drop("run.json", JSON.stringify([{ model: "gpt-4o", output: "Done.", usage: { input: 1e6, output: 0 } }]));
  await expect(page.locator(".verdict")).toContainText(/\$7\.00.*Custom prices.*GPT-4o/is);
});

test("a link that was cut short says so, and still opens", async ({ app, page }) => {
  await app.open("#v=1&view=cost&plan=%7B%22workl");
  await expect(page.getByRole("status")).toContainText("plan could not be read");
});

test("the documented snippet embeds two self-sizing widgets that tell their host", async ({ app, page, site }) => {
  const snippet = readFileSync("docs/embedding.md", "utf8").match(/```html\n([^`]*)```/)[1].replace("https://example.com/loopmeter/", site.url);
  const host = await serveSite({ "post.html": `<!doctype html><title>Post</title><link rel="icon" href="icon.svg">${snippet}${snippet}` });
  await page.addInitScript(() => {
    window.heard = [{}, {}];
    for (const name of ["user_selections", "calculated_monthly_cost", "comparison_delta"]) {
      addEventListener(name, ({ target, detail }) => (window.heard[[...document.querySelectorAll("[data-loopmeter]")].indexOf(target)][name] = detail));
    }
  });
  await page.goto(`${host.url}post.html`);
  const heard = () => page.evaluate(() => window.heard);
  await expect.poll(async () => (await heard()).map((events) => Object.keys(events).length)).toEqual([3, 3]);
  const [before] = await heard();

  const widget = page.frameLocator("iframe").first();
  await widget.getByRole("textbox", { name: "Runs a month" }).fill(String(2 * before.user_selections.workload.runs_per_month));
  const cost = (events) => events.calculated_monthly_cost.models[1].monthly_usd;
  await expect.poll(async () => cost((await heard())[0])).toBeCloseTo(2 * cost(before));
  const [first, second] = await heard();
  expect(first.comparison_delta.models[1].delta_usd).toBeCloseTo(2 * before.comparison_delta.models[1].delta_usd);
  expect(second).toEqual(before);

  await widget.getByRole("button", { name: "Table" }).click();
  await expect.poll(() => widget.locator("html").evaluate((root) => root.scrollHeight - innerHeight)).toBe(0);
  const heights = await page.locator("iframe").evaluateAll((frames) => frames.map((frame) => frame.clientHeight));
  expect(heights[0]).toBeGreaterThan(heights[1]);
  expect(app.faults).toEqual([]);
  host.close();
});

test("the example article follows its widget", async ({ app, page }) => {
  await page.goto(`${app.site.url}article.html`);
  await expect(page.locator("#heard")).toContainText(/\$[\d,]+ a month/);
  await page.locator("iframe").last().scrollIntoViewIfNeeded();
  await expect(page.frameLocator("iframe").last().getByRole("textbox", { name: "Runs a month" })).toHaveValue("50,000");
});

test("a link holds only the prices of the models shown, and they end with it", async ({ app, page }) => {
  const price = (model) => ({ model, input: 7, output: 1 });
  await app.open();
  await page.evaluate((prices) => localStorage.setItem("loopmeter.prices", JSON.stringify({ version: 1, prices })), ["gpt-4o", "o3"].map(price));
  await app.open(`index.html#v=1&view=cost&plan={"models":["gpt-4o"]}`);
  const link = await app.copy(app.button("Copy link"));
  expect(JSON.parse(new URLSearchParams(link.split("#")[1]).get("prices")).prices.map(({ model }) => model)).toEqual(["gpt-4o"]);

  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await page.goto(link);
  await expect(page.locator("#own-prices")).toContainText("In use for 1 model");
  await page.evaluate(() => (location.hash = 'v=1&view=cost&plan={"models":["gpt-4o"]}'));
  await expect(page.locator(".models")).toContainText("$2.50 in");
});
