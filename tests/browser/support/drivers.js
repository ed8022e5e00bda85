// The few actions that the tests need in Firefox and WebKit, neither of which Playwright can drive as installed.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { chromiumPath, firefoxPath } from "./browsers.js";

export const firefox = () => throughPuppeteer({ browser: "firefox", executablePath: firefoxPath() });
/** For a test that takes the same steps in all three. */
export const chromium = () => throughPuppeteer({ executablePath: chromiumPath(), args: ["--no-sandbox"] });

async function throughPuppeteer(options) {
  const browser = await puppeteer.launch(options);
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 860 });
  return {
    goto: (url) => page.goto(url),
    reload: () => page.reload(),
    run: (script, argument) => page.evaluate(script, argument),
    click: (selector) => page.click(selector),
    upload: async (selector, path) => (await page.$(selector)).uploadFile(path),
    pressEnd: async (selector) => (await page.$(selector)).press("End"),
    close: () => browser.close(),
  };
}

export const hasWebKit = spawnSync("sh", ["-c", "command -v WebKitWebDriver && command -v xvfb-run"]).status === 0;

/** WebKitGTK, through the W3C WebDriver protocol. */
export async function webKit(home) {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  // In a process group of its own, so that the display and the browser end with the driver.
  const driver = spawn("xvfb-run", ["-a", "-s", "-screen 0 1280x900x24", "WebKitWebDriver", `--port=${port}`], {
    detached: true,
    stdio: "ignore",
    env: { PATH: process.env.PATH, HOME: home },
  });
  const call = async (path, body, method = "POST") => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };
  try {
    await expect(() => call("/status", undefined, "GET")).toPass({ timeout: 30_000 });
    const session = `/session/${(await call("/session", { capabilities: {} })).sessionId}`;
    await call(`${session}/window/rect`, { width: 1280, height: 900 });
    const element = async (value) => `${session}/element/${Object.values(await call(`${session}/element`, { using: "css selector", value }))[0]}`;
    const type = async (selector, text) => call(`${await element(selector)}/value`, { text });
    return {
      goto: (url) => call(`${session}/url`, { url }),
      reload: () => call(`${session}/refresh`, {}),
      run: (script, argument) => call(`${session}/execute/sync`, { script: `return (${script})(arguments[0])`, args: [argument ?? null] }),
      click: async (selector) => call(`${await element(selector)}/click`, {}),
      upload: type,
      pressEnd: (selector) => type(selector, "\uE010"),
      close: () => call(session, undefined, "DELETE").finally(() => process.kill(-driver.pid)),
    };
  } catch (error) {
    process.kill(-driver.pid);
    throw error;
  }
}
