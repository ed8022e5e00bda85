// A run in which only some steps have a price.
import { expect, test } from "./support/app.js";
import { file, jsonLines } from "./support/traces.js";

test("a loop with no price is not shown as free", async ({ app, page }) => {
  const usage = { input: 400_000, output: 0 };
  const call = { name: "get_order", arguments: { order: 5521 }, result: "Error: no such order", failed: true };
  const repeats = Array(12).fill({ model: "house-model", calls: [call], usage });
  await app.open();
  await app.choose(file("run.jsonl", jsonLines([{ model: "gpt-4o", output: "I will look it up.", usage }, ...repeats])));
  await expect(page.locator("#totals")).toContainText("≥ $1.00");
  await expect(page.locator("#totals")).toContainText("Unpriced");
  await expect(page.locator("#totals")).not.toContainText("$0");
  await expect(page.getByText("The run cost at least $1.00, and its repeats an unknown amount").first()).toBeAttached();
});
