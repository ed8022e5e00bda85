// The main paths in Firefox and in WebKit, and what browsers do differently.
import { writeFileSync } from "node:fs";
import { checkOnCommandLine, expect, test } from "./support/app.js";
import { chromium, firefox, hasWebKit, webKit } from "./support/drivers.js";
import { looping } from "./support/traces.js";

for (const [name, launch] of Object.entries({ Firefox: firefox, WebKit: webKit })) {
  test(`${name} analyses a file, moves the stop, and shows the other views and the widget`, async ({ site }, info) => {
    test.skip(launch === webKit && !hasWebKit, "It needs Debian's webkit2gtk-driver and xvfb.");
    const browser = await launch(info.outputPath());
    const text = (selector) => browser.run((selector) => document.querySelector(selector)?.textContent ?? null, selector);
    const shows = (selector) => expect.poll(() => text(selector), { message: selector }).not.toBeNull();
    try {
      await browser.goto(site.url);
      await shows("#verdict[data-stop-step]");

      writeFileSync(info.outputPath("run.json"), looping());
      await browser.upload("#trace-file", info.outputPath("run.json"));
      await shows('#verdict[data-steps="12"]');
      // WebKit's driver browses privately, and private browsing there keeps no files.
      await expect.poll(() => text("#kept")).toContain(launch === webKit ? "did not keep" : "survive a reload");
      await browser.reload();
      if (launch === webKit) {
        await expect.poll(() => text("#problems")).toContain("Load it again");
        await browser.upload("#trace-file", info.outputPath("run.json"));
      }
      await shows('#verdict[data-steps="12"]');
      const { verdict } = checkOnCommandLine(looping());
      expect([await text("#verdict"), await text("#guard-verdict")]).toEqual([verdict.headline, verdict.guard]);
      await browser.pressEnd("#sensitivity");
      await expect.poll(() => text("#guard-verdict")).not.toBe(verdict.guard);
      await browser.click("#share");
      await expect.poll(() => text("[role=status]")).toContain("Link copied");
      await browser.click("#kept button");
      await expect.poll(() => text("[role=status]")).toContain("forgotten");

      for (const [view, part] of Object.entries({ cost: "#chart-model-by-threshold svg", spend: "#spend-verdict:not(:empty)", tune: "#chart-sweep svg" })) {
        await browser.click(`nav a[href="#view=${view}"]`);
        await shows(part);
      }

      await browser.goto(`${site.url}widget.html`);
      await shows('#verdict[data-stop-step="10"]');
      await browser.pressEnd("#repeats");
      await shows("#verdict:not([data-stop-step])");
      await browser.click(".parts button:last-child");
      await expect.poll(() => text("#monthly-verdict")).toMatch(/\$[\d,]+ a month/);
    } finally {
      await browser.close();
    }
  });
}

for (const [name, launch] of Object.entries({ Chromium: chromium, Firefox: firefox, WebKit: webKit })) {
  test(`in ${name}, a file that changes after it is chosen spoils none of the others`, async ({ site }, info) => {
    test.skip(launch === webKit && !hasWebKit, "It needs Debian's webkit2gtk-driver and xvfb.");
    const browser = await launch(info.outputPath());
    const write = (id, steps) => writeFileSync(info.outputPath(`${id}.json`), looping(steps, { id }));
    const shown = () => browser.run(() => [...document.querySelectorAll("#run-picker option, #problems")].map((each) => each.textContent).join("\n"));
    try {
      await browser.goto(site.url);
      await expect.poll(() => browser.run(() => document.querySelector("#trace-file") !== null)).toBe(true);
      for (const [round, laterSteps] of [20, 4, 2].entries()) {
        const steps = { first: 5 + round, second: 4, third: 9 + round };
        for (const [id, count] of Object.entries(steps)) {
          write(id, count);
          await browser.run((id) => void document.body.append(Object.assign(document.createElement("input"), { type: "file", id, className: "held" })), id);
          await browser.upload(`#${id}`, info.outputPath(`${id}.json`));
          // A browser notes a file's size when it is first asked.
          expect(await browser.run((id) => document.getElementById(id).files[0].size, id)).toBeGreaterThan(0);
        }
        if (laterSteps !== steps.second) write("second", laterSteps);
        await browser.run(() => {
          const [transfer, chooser] = [new DataTransfer(), document.querySelector("#trace-file")];
          for (const input of document.querySelectorAll(".held")) {
            transfer.items.add(input.files[0]);
            input.remove();
          }
          chooser.files = transfer.files;
          chooser.dispatchEvent(new Event("change", { bubbles: true }));
        });
        await expect.poll(shown).toMatch(new RegExp(`first · .*${steps.first} steps`));
        expect(await shown()).toMatch(new RegExp(`third · .*${steps.third} steps`));
        // One browser reads the file as it now is, one refuses to, and one stops at its old size. Those two say so.
        const refusal = laterSteps === steps.second ? "" : "|second.json";
        expect(await shown()).toMatch(new RegExp(`second · .*\\b${laterSteps} steps${refusal}`));
      }
    } finally {
      await browser.close();
    }
  });
}
