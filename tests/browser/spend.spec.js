// Someone with a month of sessions and no loop, who wants to know where the money went.
import { expect, test } from "./support/app.js";

const dollars = async (locator) => (await locator.textContent()).match(/\$[\d,.]*\d/)[0];

test("a run with no loop leads with what could be avoided, a tap from its step", async ({ app, page }) => {
  await app.open("#example=costly-session");
  await expect(app.verdict).toContainText("but 4 cache misses cost");
  await expect(page.locator("#misses")).toContainText("after a pause of 40 min");
  await page.getByRole("checkbox", { name: "Cache prompts for an hour" }).check();
  await expect(page.locator("#what-if-outcome")).toContainText("would cut this bill by up to");
  await page.locator("#dearest-items").getByRole("button", { name: /client\.js/ }).click();
  await expect(page.getByRole("dialog")).toContainText("src/generated/client.js");
});

test("a row or a column narrows everything, and a filter can be lifted", async ({ app, page }) => {
  await app.open("#view=spend");
  const verdict = page.locator("#spend-verdict");
  const whole = await verdict.textContent();
  await expect(page.locator("#fixes li")).toHaveCount(3);

  const project = page.getByRole("list", { name: "By project" }).getByRole("button", { name: /billing-api/ });
  const cost = await dollars(project);
  await project.click();
  await expect(verdict).toContainText(cost);
  await expect(page.locator("#runs")).not.toContainText("storefront");
  await app.button("Remove the filter Project: billing-api").click();

  const plot = page.locator("#chart-spend-over-time .plot");
  await expect(verdict).toHaveText(whole);
  await plot.press("Home");
  await plot.press("Enter");
  await expect(verdict).toContainText(/ on \d+\sNov\s2026/);
  await app.button("Show all").click();
  await page.getByRole("searchbox", { name: "Search" }).fill("no such words");
  await expect(verdict).toHaveText("No run matches these filters.");
});

test("Back from a run returns to the same place in the list", async ({ app, page }) => {
  await app.open("#view=spend");
  await app.button("Next page").click();
  await expect(page.locator("#runs .pager")).toContainText("16–30 of");
  const link = page.locator("#runs tbody a").nth(8);
  await link.scrollIntoViewIfNeeded();
  const [id, { y }] = [await link.getAttribute("id"), await link.boundingBox()];
  await link.click();
  await expect(app.verdict).toBeVisible();
  await page.goBack();
  await expect(page.locator(`#${id}`)).toBeFocused();
  expect(Math.abs((await page.locator(`#${id}`).boundingBox()).y - y)).toBeLessThan(30);
});

test("what-ifs outlive a reload and are carried into Monthly cost", async ({ app, page }) => {
  await app.open("#example=month&view=spend");
  await page.getByRole("checkbox", { name: /Cap tool results/ }).check();
  await expect(page.locator("#what-if-outcome")).toContainText("would cut");
  const [share] = (await page.locator("#what-if-outcome").textContent()).match(/up to [\d.]+%/);
  await expect.poll(() => page.evaluate(() => String(history.state))).toContain("what_if");
  await page.reload();
  await page.getByRole("link", { name: "See it by the month" }).click();
  await expect(page.locator("#monthly-what-ifs")).toContainText(share);
});
