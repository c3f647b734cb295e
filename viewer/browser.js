// What the tests share: the program, which FLIPMIX names, and headless Chromium.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const folder = mkdtempSync(join(tmpdir(), "flipmix-viewer-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim() });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** The JSON of a command. */
export function flipmix(command) {
  return JSON.parse(execFileSync(process.env.FLIPMIX, [...command.split(" "), "--json"], { cwd: folder, stdio: "pipe", maxBuffer: 1e8 }));
}

/** Opens a page, paused at its start. `trouble` gathers its errors and its requests for anything else. */
export async function visit(file, screen = {}) {
  const url = pathToFileURL(join(folder, file)).href;
  const page = await browser.newPage({ offline: true, reducedMotion: "reduce", ...screen });
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  await page.goto(url);
  await drawn(page);
  return { page, trouble };
}

export const drawn = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Gives a function that returns the texts of a canvas's latest drawing, with their places. */
export async function recordTexts(page, id) {
  await page.evaluate((id) => {
    const { fillText, reset } = CanvasRenderingContext2D.prototype;
    Object.assign(CanvasRenderingContext2D.prototype, {
      reset() {
        if (this.canvas.id === id) window.texts = [];
        reset.call(this);
      },
      fillText(text, x, top, most = Infinity) {
        const width = Math.min(most, this.measureText(text).width);
        const left = x - width * ({ center: 0.5, right: 1 }[this.textAlign] ?? 0);
        if (this.canvas.id === id && text) window.texts.push({ text, left, right: left + width, top });
        fillText.call(this, text, x, top, width);
      },
    });
  }, id);
  return () => drawn(page).then(() => page.evaluate(() => window.texts));
}
