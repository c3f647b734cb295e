// Plays pages from `flipmix view` in headless Chromium. FLIPMIX names the program.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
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
async function open(name, flags, screen = {}) {
  const command = ["view", ...flags.split(" "), "--seed", "1", "--out", name, "--json"];
  const answer = JSON.parse(execFileSync(process.env.FLIPMIX, command, { cwd: folder, stdio: "pipe" }));
  const url = pathToFileURL(join(folder, answer.file)).href;
  const page = await browser.newPage({ offline: true, reducedMotion: "reduce", ...screen });
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  await page.goto(url);
  return { page, answer, trouble };
}

const edges = async (page) => Number((await page.textContent("#status")).match(/([\d,]+) (edge|arc)/)[1].replace(",", ""));
const drawn = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
const picture = (page) => drawn(page).then(() => page.evaluate(() => document.getElementById("graph").toDataURL()));
const stepNumber = async (page) => Number((await page.textContent("#status")).match(/step ([\d,]+)/)[1].replaceAll(",", ""));
const rate = async (page) => parseFloat((await page.textContent("#rate")).replace(",", ""));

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
  await drawn(page);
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

test("a small graph opens at reading speed, and each phase is one press away", async () => {
  const { page, answer } = await open("thetas", "--vertices 20 --theta 1,0.25");
  assert.ok((await rate(page)) <= 1);
  await page.getByRole("button", { name: "θ = 0.25" }).click();
  assert.equal(await stepNumber(page), answer.steps / 2 + 1);
  assert.equal(await page.textContent("#phase"), "θ = 0.25 (p = 0.200)");
  assert.match(await page.textContent("#key"), /stationary mean 38\.0/);
});

test("a large graph opens at a speed that follows its edges, whatever the kernel", async () => {
  for (const kernel of ["tnt", "lazy"]) {
    const model = `--vertices 200 --formula edges+gwesp(0.25,fixed=TRUE) --coef -5.5,1 --kernel ${kernel}`;
    const { page } = await open(`speed-${kernel}`, model);
    const flipsPerStep = await page.evaluate(() => {
      const bytes = atob(JSON.parse(document.getElementById("data").textContent).steps);
      return [...bytes].filter((byte, index) => index % 4 === 3 && byte.charCodeAt(0) >= 128).length / (bytes.length / 4);
    });
    await page.fill("#seek", "200000");
    const turnover = (flipsPerStep * (await rate(page))) / (await edges(page));
    assert.ok(turnover > 0.01 && turnover < 0.1, `${kernel}: ${turnover} of the edges a second`);
  }
});

test("a paused picture is still, and the same however it was reached", async () => {
  const { page } = await open("still", "--vertices 30 --p 0.1 --kernel metropolis");
  await page.fill("#seek", "2000");
  const first = await picture(page);
  assert.equal(await picture(page), first);
  for (const step of ["5000", "17", "1999"]) {
    await page.fill("#seek", step);
    assert.notEqual(await picture(page), first);
  }
  await page.click("#step", { clickCount: 2 });
  assert.equal(await picture(page), first);
});

test("Space plays and pauses after any control", async () => {
  const { page } = await open("space", "--vertices 8 --p 0.3");
  for (const control of ["#seek", "#speed", "#step", "#play"]) {
    await page.focus(control);
    for (const label of ["Pause", "Play"]) {
      await page.keyboard.press("Space");
      assert.equal(await page.textContent("#play"), label, control);
    }
  }
  assert.equal(await page.evaluate(() => scrollY), 0);
});

test("under the lazy kernel each press shows something, and a proposal and its verdict share a number", async () => {
  const { page } = await open("lazy", "--vertices 8 --p 0.3");
  for (let press = 0; press < 10; press++) {
    await page.click("#step");
    const [number, proposed] = [await stepNumber(page), await picture(page)];
    assert.match(await page.textContent("#event"), /^Proposed/);
    await page.click("#step");
    assert.equal(await stepNumber(page), number);
    assert.notEqual(await picture(page), proposed);
    assert.doesNotMatch(await page.textContent("#status"), / 1 edges/);
  }
  assert.ok((await stepNumber(page)) > 10);
});

test("pointing at a vertex names it", async () => {
  const { page } = await open("pointing", "--vertices 150 --p 0.01");
  const { x, y, width, height } = await page.locator("#graph").boundingBox();
  const names = new Set();
  for (let offset = -100; offset <= 100; offset += 20) {
    await page.mouse.move(x + width / 2 + offset, y + height / 2);
    if (await page.isVisible("#name")) names.add(await page.textContent("#name"));
  }
  assert.ok(names.size > 1);
});

for (const [width, height] of [[390, 720], [740, 340]]) {
  test(`at ${width}×${height}, names and messages are whole and the controls are in view`, async () => {
    const graph = fileURLToPath(new URL("../examples/florentine/edges.csv", import.meta.url));
    const screen = { viewport: { width, height }, hasTouch: true };
    const { page, answer } = await open(`phone-${width}`, `--graph ${graph} --p 0.17 --kernel tnt`, screen);
    await page.evaluate(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      window.labels = new Map();
      CanvasRenderingContext2D.prototype.fillText = function (text, left, top) {
        if (this.canvas.id === "graph") window.labels.set(text, { left, top, right: left + this.measureText(text).width });
        fillText.call(this, text, left, top);
      };
    });
    await page.click("#step");
    await drawn(page);
    const labels = await page.evaluate(() => [...window.labels.values()]);
    const frame = await page.locator("#graph").boundingBox();
    assert.ok(frame.height >= 250 && frame.width >= 300);
    assert.equal(labels.length, answer.vertices);
    for (const a of labels) {
      assert.ok(a.left >= 0 && a.right <= frame.width + 1);
      assert.ok(labels.every((b) => a === b || a.right <= b.left || b.right <= a.left || Math.abs(a.top - b.top) >= 12));
    }
    for (const control of await page.locator("button, input").all()) {
      const box = await control.boundingBox();
      assert.ok(Math.min(box.width, box.height) >= 44 && box.y >= 0 && box.y + box.height <= height && box.x + box.width <= width);
    }
    assert.ok(await page.locator("#event").evaluate((event) => event.scrollWidth <= event.clientWidth && event.offsetTop >= 0));
  });
}

test("arcs and modes are shown as such", async () => {
  const directed = await open("arcs", "--vertices 6 --directed --p 0.4 --kernel glauber");
  await directed.page.fill("#seek", String(directed.answer.steps));
  assert.equal(await edges(directed.page), directed.answer.final_edges);
  assert.match(await directed.page.textContent("#event"), /the arc \d → \d/);
  const bipartite = await open("modes", "--vertices 6 --bipartite 2 --p 0.4");
  assert.match(await bipartite.page.textContent("#key"), /first mode.*second mode/);
  assert.deepEqual([...directed.trouble, ...bipartite.trouble], []);
});

test("the two copies of a spin system meet when the engine's do", async () => {
  const flips = ["--ising 0.2 --lattice 12x12", "--hardcore 0.3 --regular 3 --n 20 --kernel lazy", "--east 0.5 --n 12"];
  const exchanges = ["--density 0.5 --lattice 12 --boundary free", "--density 0.5 --drift 0.7 --n 12"];
  for (const [index, model] of [...flips, ...exchanges].entries()) {
    const { page, answer, trouble } = await open(`spins-${index}`, model);
    await page.fill("#seek", String(answer.meeting - 1));
    assert.match(await page.textContent("#status"), flips.includes(model) ? /differ at 1 site$/ : /differ at 2 sites$/);
    const apart = await picture(page);
    await page.fill("#seek", String(answer.meeting));
    assert.match(await page.textContent("#status"), /the copies met/);
    assert.notEqual(await picture(page), apart);
    assert.deepEqual(trouble, []);
  }
});
