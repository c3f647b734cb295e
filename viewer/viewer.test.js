// Plays pages from `flipmix view` in headless Chromium. FLIPMIX names the program.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "flipmix-viewer-"));
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Opens a new page, paused at its start. `trouble` gathers its errors and its requests for anything else. */
async function open(name, flags) {
  const command = ["view", ...flags.split(" "), "--seed", "1", "--out", name, "--json"];
  const answer = JSON.parse(execFileSync(process.env.FLIPMIX, command, { cwd: folder, stdio: "pipe" }));
  const url = pathToFileURL(join(folder, answer.file)).href;
  const page = await browser.newPage({ offline: true, reducedMotion: "reduce" });
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  await page.goto(url);
  return { page, answer, trouble };
}

const edges = async (page) => Number((await page.textContent("#status")).match(/([\d,]+) edges/)[1].replace(",", ""));
const picture = (page) => page.evaluate(() => document.getElementById("graph").toDataURL());

test("three phases play in turn, and end on the engine's graph", async () => {
  const { page, answer, trouble } = await open("phases", "--vertices 20 --penalty 0,1,-1");
  for (const [index, [label, mean]] of [["penalty 0", 95], ["penalty 1", 51.1], ["penalty -1", 138.9]].entries()) {
    await page.fill("#seek", String(((index + 1) * answer.steps) / 3));
    assert.ok((await page.textContent("#phase")).startsWith(label));
    assert.ok(Math.abs((await edges(page)) - mean) < 4 * Math.sqrt(190 / 4));
  }
  assert.equal(await edges(page), answer.final_edges);
  await page.fill("#seek", "0");
  assert.equal(await edges(page), 0);
  await page.fill("#speed", "5");
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("play").textContent === "Play");
  assert.equal(await edges(page), answer.final_edges);
  assert.deepEqual(trouble, []);
});

test("a step proposes a pair, and then accepts or rejects it", async () => {
  const { page } = await open("steps", "--vertices 8 --penalty 1 --kernel metropolis");
  const verdicts = new Set();
  for (let step = 0; step < 15; step++) {
    const before = await edges(page);
    await page.click("#step");
    const [, action, pair] = (await page.textContent("#event")).match(/^Proposed: (add|remove) (.*)/);
    assert.equal(await edges(page), before);
    await page.click("#step");
    const [verdict, rest] = (await page.textContent("#event")).split(": ");
    assert.equal(rest, `${action} ${pair}`);
    assert.equal(await edges(page), before + (verdict === "Accepted" ? { add: 1, remove: -1 }[action] : 0));
    verdicts.add(verdict);
  }
  assert.deepEqual([...verdicts].sort(), ["Accepted", "Rejected"]);
  await page.click("#back");
  assert.match(await page.textContent("#event"), /^Proposed/);
});

test("a dense graph on 200 vertices is drawn, moves, and pauses", async () => {
  const { page, trouble } = await open("dense", "--vertices 200 --p 0.5");
  await page.fill("#seek", "100000");
  const first = await picture(page);
  await page.click("#play");
  await page.waitForFunction(() => Number(document.getElementById("seek").value) > 100100);
  await page.click("#play");
  const paused = await page.textContent("#status");
  assert.notEqual(await picture(page), first);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  assert.equal(await page.textContent("#status"), paused);
  assert.deepEqual(trouble, []);
});

test("names stay text", async () => {
  const names = ["</script><img src=x>", "<!--/*DATA*/&amp;"];
  writeFileSync(join(folder, "names.csv"), `name,x\n${names.map((name) => `${name},1\n`).join("")}`);
  const { page, trouble } = await open("names", "--attributes names.csv --p 0.5 --kernel glauber");
  await page.click("#step");
  const event = await page.textContent("#event");
  assert.ok(names.every((name) => event.includes(name)), event);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(trouble, []);
});
