// Times the built page in Chromium. Run inputs.py first. Arguments name the parts to run.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { chromium } from "@playwright/test";
import { chromiumPath } from "../tests/browser/support/browsers.js";
import { serveSite } from "../tests/browser/support/server.js";

/** @typedef {import("@playwright/test").Page} Page */

const FOLDER = "target/bench";
const ROUNDS = 5;
const LATEST_STOP = 7;
const DEBUGGING_PORT = 9333;

const site = await serveSite();
const browser = await chromium.launch({ executablePath: chromiumPath(), args: [`--remote-debugging-port=${DEBUGGING_PORT}`] });

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {number} milliseconds */
const shown = (milliseconds) => `${milliseconds.toFixed(milliseconds < 20 ? 1 : 0)} ms`;

/**
 * Opens the site afresh. Like anyone who is about to choose a file, it first moves the pointer and takes a moment.
 * @template T
 * @param {(page: Page) => Promise<T>} work
 */
async function visit(work, { touches } = { touches: true }) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  await page.goto(site.url);
  await page.locator("#chart-monthly-cost svg").waitFor();
  if (touches) await page.mouse.move(9, 9);
  await page.waitForTimeout(1500);
  return work(page).finally(() => page.close());
}

/**
 * The time from an event to the next change that matches a selector, and the longest task until a second later.
 * @param {Page} page
 * @param {string} event
 * @param {string} selector
 * @param {() => Promise<unknown>} act
 */
async function timed(page, event, selector, act) {
  const timing = await page.evaluateHandle(([event, selector]) => {
    const times = { start: NaN, longestTask: 0 };
    addEventListener(event, () => (times.start = performance.now()), { capture: true, once: true });
    new PerformanceObserver((tasks) => (times.longestTask = Math.max(times.longestTask, ...tasks.getEntries().map((task) => task.duration)))).observe({ type: "longtask" });
    /** @type {Promise<number>} */
    const taken = new Promise((done) => {
      const check = () => times.start && document.querySelector(selector) && done(performance.now() - times.start);
      new MutationObserver(check).observe(document.body, { subtree: true, childList: true, attributes: true });
    });
    return { times, taken };
  }, [event, selector]);
  await act();
  const milliseconds = await timing.evaluate(({ taken }) => taken);
  await page.waitForTimeout(1000);
  return { milliseconds, longestTask: await timing.evaluate(({ times }) => times.longestTask) };
}

/**
 * @param {Page} page
 * @param {string} path
 */
const analyse = (page, path) => timed(page, "change", ".stack:not(.stale) #verdict[data-steps]:not([data-steps='40'])", () => page.locator("#trace-file").setInputFiles(path));

/**
 * What a page that only parses the file would take, keeping the records or dropping each at once.
 * @param {Page} page
 * @param {string} path
 * @param {boolean} keeps
 */
async function parseOnly(page, path, keeps) {
  await page.setContent("<input type=file>");
  await page.locator("input").setInputFiles(path);
  return page.locator("input").evaluate(async (/** @type {HTMLInputElement} */ { files }, keeps) => {
    const [start, records] = [performance.now(), new Array()];
    for (const line of (await files?.[0].text())?.split("\n") ?? []) {
      if (line) records[keeps ? records.length : 0] = JSON.parse(line);
    }
    return performance.now() - start;
  }, keeps);
}

/** The most that any of the browser's page processes has held, its own code included. Linux only. */
async function peakMegabytes() {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peaks = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]);
  return (Math.max(...peaks.map(Number)) * 1024) / 1e6;
}

/** @param {{longestTask: number}[]} runs */
function longestTask(runs) {
  const longest = Math.max(...runs.map((run) => run.longestTask));
  return `longest main-thread task ${longest ? shown(longest) : "under 50 ms"}`;
}

/** @type {Record<string, () => Promise<void>>} */
const PARTS = {
  async size() {
    const kilobytes = () => (site.requests.reduce((sum, { bytes }) => sum + bytes, 0) / 1000).toFixed(0);
    site.requests.length = 0;
    await visit(async () => console.log(`First view: ${kilobytes()} KB gzipped`), { touches: false });
    site.requests.length = 0;
    await visit(async () => console.log(`With the worker, which the first touch fetches: ${kilobytes()} KB`));
  },

  async log() {
    const path = `${FOLDER}/claude-100/projects/bench/log.jsonl`;
    const truth = JSON.parse(readFileSync(`${FOLDER}/claude-100.json`, "utf8"));
    /** @param {Page} page */
    const checked = async (page) => {
      const before = await peakMegabytes();
      const run = await analyse(page, path);
      const { steps, stopStep } = await page.locator("#verdict").evaluate(({ dataset }) => ({ ...dataset }));
      const lateness = Number(stopStep) - truth.loop_first_step;
      const isPriced = (await page.locator("#totals").innerText()).includes(`$${Math.round(truth.cost_usd).toLocaleString("en")}`);
      if (!(Number(steps) === truth.steps && lateness >= 0 && lateness <= LATEST_STOP && isPriced)) throw new Error("the page's totals or its stop are wrong");
      return { ...run, megabytes: (await peakMegabytes()) - before };
    };
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      const [touched, untouched] = [await visit(checked), await visit(checked, { touches: false })];
      const [keeping, dropping] = [await visit((page) => parseOnly(page, path, true)), await visit((page) => parseOnly(page, path, false))];
      rounds.push({ touched, untouched, keeping, dropping });
    }
    const ours = rounds.map(({ touched }) => touched);
    const cold = rounds.map(({ untouched }) => untouched);
    for (const [name, runs] of Object.entries({ "the page": ours, "the page, with no worker started": cold })) {
      const [taken, megabytes] = [median(runs.map((run) => run.milliseconds)), median(runs.map((run) => run.megabytes))];
      console.log(`100 MB log, ${name}: ${shown(taken)}, ${longestTask(runs)}, memory grows by ${megabytes.toFixed(0)} MB`);
    }
    console.log(`100 MB log, JSON.parse: ${shown(median(rounds.map(({ keeping }) => keeping)))} keeping the records, ${shown(median(rounds.map(({ dropping }) => dropping)))} dropping them`);
  },

  async scaling() {
    for (const shape of ["huge-step", "long-task", "small-runs", "many-agents"]) {
      const runs = [];
      for (const scale of [1, 10]) runs.push(await visit((page) => analyse(page, `${FOLDER}/${shape}-${scale}.jsonl`)));
      const [small, large] = runs.map((run) => run.milliseconds);
      console.log(`${shape}: ${shown(small)}, and ${shown(large)} at ten times the size (${(large / small).toFixed(1)} times); ${longestTask(runs)}`);
    }
  },

  async redraw() {
    const times = await visit((page) =>
      page.locator("#sensitivity").evaluate(async (/** @type {HTMLInputElement} */ slider) => {
        const times = [];
        for (let move = 0; move < 41; move++) {
          await new Promise((rested) => setTimeout(rested, 200));
          const start = performance.now();
          slider.value = move % 2 ? "3" : "6";
          slider.dispatchEvent(new Event("input", { bubbles: true }));
          // The monthly chart is the last thing to follow the slider.
          const last = document.querySelector("#chart-monthly-cost .picture") ?? slider;
          await new Promise((redrawn) => new MutationObserver(redrawn).observe(last, { childList: true, subtree: true }));
          last.getBoundingClientRect();
          times.push(performance.now() - start);
        }
        return times;
      }),
    );
    console.log(`The slider redraws the verdict and every chart in ${shown(median(times))}`);
  },

  async sweep() {
    await visit(async (page) => {
      await analyse(page, `${FOLDER}/small-runs-1.jsonl`);
      await page.getByRole("link", { name: "Tune", exact: true }).click();
      await page.locator("#compare-groups").waitFor();
      const times = [];
      for (const knob of ["steps", "sensitivity", "cost_usd"]) {
        const menu = page.getByLabel("Threshold or budget");
        const label = await menu.locator(`[value=${knob}]`).textContent();
        await page.locator("#chart-sweep svg").evaluate((picture) => picture.classList.add("old"));
        times.push(`${label} ${shown((await timed(page, "change", "#chart-sweep svg:not(.old)", () => menu.selectOption(knob))).milliseconds)}`);
      }
      console.log(`A 50-point sweep of 1,000 runs: ${times.join(", ")}`);
    });
  },

  async lighthouse() {
    const scores = [];
    for (let round = 0; round < 3; round++) {
      const options = [`--port=${DEBUGGING_PORT}`, "--only-categories=performance", "--output=json", "--quiet", "--no-enable-error-reporting"];
      const { stdout } = await promisify(execFile)("bench/node_modules/.bin/lighthouse", [site.url, ...options], { maxBuffer: Infinity });
      scores.push(JSON.parse(stdout).categories.performance.score * 100);
    }
    console.log(`Lighthouse performance, mobile: ${median(scores).toFixed(0)}`);
  },
};

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
} finally {
  await browser.close();
  site.close();
}
