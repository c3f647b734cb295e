// Plays the pages of single chains.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { drawn, flipmix, folder, recordTexts, visit } from "./browser.js";

async function open(name, flags, screen = {}) {
  const answer = flipmix(`view ${flags} --seed 1 --out ${name}`);
  return { answer, ...(await visit(answer.file, screen)) };
}

const edges = async (page) => Number((await page.textContent("#status")).match(/([\d,]+) (edge|arc)/)[1].replace(",", ""));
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

test("Space plays and pauses, unless it presses the button that has the focus", async () => {
  const { page } = await open("space", "--vertices 8 --p 0.3 --kernel metropolis");
  await page.focus("#step");
  await page.keyboard.press("Space");
  assert.deepEqual([await stepNumber(page), await page.textContent("#play")], [1, "Play"]);
  for (const control of ["#seek", "#speed", "#play"]) {
    await page.focus(control);
    for (const label of ["Pause", "Play"]) {
      await page.keyboard.press("Space");
      assert.equal(await page.textContent("#play"), label, control);
    }
  }
  assert.equal(await page.evaluate(() => scrollY), 0);
});

test("the arrows step from the speed slider too, and leave Alt to the browser", async () => {
  const { page } = await open("arrows", "--vertices 8 --p 0.3 --kernel metropolis");
  await page.focus("#speed");
  const speed = await rate(page);
  for (let press = 0; press < 4; press++) await page.keyboard.press("ArrowRight");
  assert.deepEqual([await stepNumber(page), await rate(page)], [2, speed]);
  await page.keyboard.press("ArrowUp");
  assert.ok((await rate(page)) > speed);
  const press = () => dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", altKey: true, cancelable: true }));
  assert.ok(await page.evaluate(press));
  assert.match(await page.textContent("#event"), /^(Accepted|Rejected)/);
});

test("a lazy chain that plays at reading speed shows no hold", async () => {
  const { page } = await open("holds", "--vertices 8 --p 0.3");
  await page.fill("#speed", "0.6");
  await page.evaluate(() => {
    const event = document.getElementById("event");
    window.events = [];
    new MutationObserver(() => window.events.push(event.textContent)).observe(event, { childList: true });
  });
  await page.click("#play");
  await page.waitForFunction(() => window.events.length > 16);
  const events = await page.evaluate(() => window.events);
  assert.ok(events.some((text) => text.includes("that held")) && !events.some((text) => text.startsWith("Held")), events);
});

/** The lines of the present picture that cross another. */
async function crossings(page) {
  await page.evaluate(() => {
    const { moveTo, lineTo, reset } = (window.pen ??= { ...Object.getOwnPropertyDescriptors(CanvasRenderingContext2D.prototype) });
    const recorded = (original, record) =>
      function (...place) {
        if (this.canvas.id === "graph") record(place);
        original.value.apply(this, place);
      };
    Object.assign(CanvasRenderingContext2D.prototype, {
      reset: recorded(reset, () => (window.lines = [])),
      moveTo: recorded(moveTo, (place) => window.lines.push([place])),
      lineTo: recorded(lineTo, (place) => window.lines.at(-1).push(place)),
    });
    document.getElementById("speed").dispatchEvent(new Event("input"));
  });
  await drawn(page);
  const lines = await page.evaluate(() => window.lines);
  const side = ([a, b], c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const parts = (line, [a, b]) => side(line, a) * side(line, b) < -1e-6;
  return lines.flatMap((line, place) => lines.slice(0, place).filter((other) => parts(line, other) && parts(other, line))).length;
}

test("a graph that has changed has at most half as many crossings again as its fresh layout", async (context) => {
  const model = "--vertices 200 --p 0.015";
  const { page, answer } = await open("changing", model);
  for (const steps of [0.3, 0.55, 0.8, 1].map((share) => Math.round(share * answer.steps))) {
    await page.fill("#seek", String(steps));
    flipmix(`sample ${model} --kernel lazy --steps ${steps} --chains 1 --seed 1 --out at-${steps}`);
    const fresh = await open(`fresh-${steps}`, `--graph at-${steps}/graphs/graph-0.graphml --p 0.015 --steps 1`);
    assert.equal(await edges(fresh.page), await edges(page));
    const [ours, theirs] = [await crossings(page), await crossings(fresh.page)];
    context.diagnostic(`${ours} crossings, and ${theirs} in a fresh layout`);
    assert.ok(theirs > 100 && ours <= 1.5 * theirs);
  }
  const last = await picture(page);
  const direct = await visit(answer.file);
  await direct.page.fill("#seek", String(answer.steps));
  assert.equal(await picture(direct.page), last);
});

test("no name hides an arrowhead", async () => {
  const { page, answer } = await open("arrowheads", "--vertices 20 --directed --formula edges+mutual+gwesp(0.5,TRUE) --coef -2.5,1,0.2");
  const texts = await recordTexts(page, "graph");
  await page.evaluate(() => {
    const { beginPath, lineTo, fill } = CanvasRenderingContext2D.prototype;
    let corners = [];
    Object.assign(CanvasRenderingContext2D.prototype, {
      beginPath() {
        corners = [];
        beginPath.call(this);
      },
      lineTo(x, y) {
        corners.push([x, y]);
        lineTo.call(this, x, y);
      },
      fill() {
        if (corners.length === 3 && window.texts.length === 0) window.corners.push(...corners);
        fill.call(this);
      },
    });
  });
  for (const share of [0.5, 1]) {
    await page.evaluate(() => (window.corners = []));
    await page.fill("#seek", String(Math.round(share * answer.steps)));
    const [names, corners] = [await texts(), await page.evaluate(() => window.corners)];
    assert.deepEqual([names.length, corners.length], [20, 3 * (await edges(page))]);
    assert.ok(corners.every(([x, y]) => names.every(({ left, right, top }) => x < left || x > right || y < top || y > top + 13)));
  }
});

test("the trace's scale is whole", async () => {
  const { page } = await open("scale", "--vertices 500 --p 0.5 --start complete --steps 100");
  const texts = await recordTexts(page, "trace");
  await page.click("#step");
  assert.ok((await texts()).find(({ text }) => text === "124,750").left >= 0);
});

test("a run that stops before its copies meet says so", async () => {
  const { page, answer } = await open("unmet", "--ising 0.6 --lattice 8x8 --steps 500");
  assert.equal(answer.meeting, null);
  assert.match(await page.textContent("#status"), /ends before they meet/);
});

test("on a phone the buttons keep their place, and the present phase stays in sight", async () => {
  const screen = { viewport: { width: 320, height: 640 }, hasTouch: true };
  const { page, answer } = await open("many", "--vertices 30 --penalty 0,1,-1,2,-2,3,0.5", screen);
  const first = await page.locator("#step").boundingBox();
  await page.fill("#seek", String(answer.steps));
  assert.deepEqual(await page.locator("#step").boundingBox(), first);
  const { x, width } = await page.locator("[aria-current=true]").boundingBox();
  assert.ok(x >= 0 && x + width <= 320);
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
    const texts = await recordTexts(page, "graph");
    await page.click("#step");
    const labels = await texts();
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
