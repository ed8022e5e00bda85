// The main paths in the installed Firefox, which Playwright cannot drive and Puppeteer can.
import { writeFileSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { checkOnCommandLine, expect, test } from "./support/app.js";
import { firefoxPath } from "./support/browsers.js";
import { looping } from "./support/traces.js";

test("Firefox analyses a file, keeps it over a reload, moves the stop, and draws the other views", async ({ site }, info) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath() });
  try {
    const page = await browser.newPage();
    const text = (selector) => page.$eval(selector, (element) => element.textContent);
    await page.setViewport({ width: 1280, height: 860 });
    await page.goto(site.url);
    await page.waitForSelector("#verdict[data-stop-step]");

    writeFileSync(info.outputPath("run.json"), looping());
    await (await page.$("#trace-file")).uploadFile(info.outputPath("run.json"));
    await page.waitForSelector('#verdict[data-steps="12"]');
    await expect.poll(() => text("#kept")).toContain("survive a reload");
    await page.reload();
    await page.waitForSelector('#verdict[data-steps="12"]');
    const { verdict } = checkOnCommandLine(looping());
    expect([await text("#verdict"), await text("#guard-verdict")]).toEqual([verdict.headline, verdict.guard]);
    await page.focus("#sensitivity");
    await page.keyboard.press("End");
    await expect.poll(() => text("#guard-verdict")).not.toBe(verdict.guard);
    await page.click("#kept button");
    await expect.poll(() => text("[role=status]")).toContain("forgotten");

    await page.click('a[href="#view=cost"]');
    await page.waitForSelector("#chart-model-by-threshold svg");
    await page.goto(`${site.url}index.html#view=tune`);
    await page.waitForSelector("#chart-sweep svg");
  } finally {
    await browser.close();
  }
});
