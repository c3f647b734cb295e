// Plays the pages of stored results.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { drawn, flipmix, folder, recordTexts, visit } from "./browser.js";

async function open(name, command, screen = {}) {
  const answer = flipmix(`${command} --out ${name}`);
  const { file } = flipmix(`view ${name}`);
  const { page, trouble } = await visit(file, screen);
  const data = await page.evaluate(() => JSON.parse(document.getElementById("data").textContent));
  return { answer, file, page, trouble, data };
}

const picture = (page, id) => drawn(page).then(() => page.evaluate((id) => document.getElementById(id).toDataURL(), id));
const last = async (page) => page.fill("#seek", await page.getAttribute("#seek", "max"));

/** The mean of a histogram, and its whole mass. */
function moments([left, width, peak, heights]) {
  const shares = [...Buffer.from(heights, "base64")].map((height) => (width * peak * height) / 255);
  const mass = shares.reduce((sum, share) => sum + share);
  return { mass, mean: shares.reduce((sum, share, bar) => sum + share * (left + width * (bar + 0.5)), 0) / mass, width };
}

test("a run's histogram travels to π as its distance falls, by slider, by keys and by itself", async () => {
  const { answer, page, trouble, data } = await open("cube", "run --n 256 --chains 8000 --seed 1");
  const [{ frames, statistic }] = data.scenes[0].curves;
  for (const [place, { histogram }] of frames.entries()) {
    const { mass, mean, width } = moments(histogram);
    assert.ok(Math.abs(mass - 1) < 0.02 && Math.abs(mean - answer.curve[place].mean_s) < width / 2);
  }
  assert.ok(Math.abs(moments(statistic.stationary).mean - 256 / 3) < 0.3);

  const start = await picture(page, "histogram");
  await page.fill("#seek", "39");
  await page.keyboard.press("ArrowRight");
  const { t, tv, tv_lo, tv_hi } = answer.curve[40];
  const shown = (await page.textContent("#status")).replace("95%", "").replace(/(\d),(\d)/g, "$1$2").match(/[\d.]+/g).map(Number);
  assert.ok([t, tv, tv_lo, tv_hi].every((value, place) => Math.abs(value - shown[place]) < 0.006), shown);
  assert.notEqual(await picture(page, "histogram"), start);
  assert.ok(await page.isHidden("#sites"));

  await page.fill("#seek", String(frames.length - 4));
  await page.keyboard.press("Space");
  await page.waitForFunction(() => document.getElementById("seek").value === document.getElementById("seek").max);
  assert.equal(await page.textContent("#play"), "Play");
  assert.deepEqual(trouble, []);
});

test("the statistic is the one that decides", async () => {
  for (const [name, model, statistic] of [
    ["half", "--n 200 --theta 1 --start 100", /distance d/],
    ["stripes", "--ising 0.2 --lattice 8x8 --start checkerboard", /energy|distance d/],
    ["drift", "--density 0.5 --drift 0.3 --n 16", /positions/],
  ]) {
    const { page, data, trouble } = await open(name, `run ${model} --chains 2000 --seed 1`);
    assert.match(await page.textContent("#histogram-caption"), statistic);
    const [{ frames, statistic: { stationary, sd } }] = data.scenes[0].curves;
    assert.ok(Math.abs(moments(frames.at(-1).histogram).mean - moments(stationary).mean) < 0.2 * sd, name);
    assert.deepEqual(trouble, []);
  }
});

test("a lattice and a segment show the mean of each site", async () => {
  for (const [name, model, start] of [
    ["segment", "--density 0.25 --lattice 16 --boundary free", (site) => site < 4],
    ["torus", "--ising 0.1 --lattice 4x6 --start checkerboard", (site) => (site + Math.floor(site / 6)) % 2 === 0],
  ]) {
    const { answer, page, data } = await open(name, `run ${model} --chains 2000 --seed 1`);
    const { rows, columns, means } = data.scenes[0].curves[0].sites;
    const [bytes, sites] = [[...Buffer.from(means, "base64")], rows * columns];
    assert.ok(bytes.slice(0, sites).every((mean, site) => mean === 255 * start(site)), name);
    // These are the run's own chains, so only rounding parts the two.
    const ones = bytes.slice(10 * sites, 11 * sites).reduce((sum, mean) => sum + mean / 255, 0);
    assert.ok(Math.abs(ones - answer.curve[10].mean_s) < sites / 510);
    const first = await picture(page, "sites");
    await last(page);
    assert.notEqual(await picture(page, "sites"), first);
  }
});

test("the sizes of a sweep play on one clock, on which the step sharpens", async () => {
  const { page, trouble } = await open("sizes", "sweep --n 64,512,4096 --theta 0.5,1 --chains 2000 --seed 1");
  await page.getByRole("button", { name: "θ = 1" }).click();
  const stops = [];
  for (let stop = 0; stop <= 120; stop += 2) {
    await page.fill("#seek", String(stop));
    const [clock, distances] = (await page.textContent("#status")).split(":");
    stops.push({ time: Number(clock.split("= ")[1]), distances: distances.match(/[\d.]+/g).map(Number) });
  }
  const falling = (size) => stops.filter(({ distances }) => distances[size] > 0.2 && distances[size] < 0.8);
  assert.ok(falling(0).length > falling(2).length && falling(2).length > 0);
  assert.ok(falling(2).every(({ time }) => Math.abs(time - 0.5) < 0.15));
  assert.deepEqual(trouble, []);
});

test("an exact sweep has only its curves, and a chain without π only its histogram", async () => {
  const exact = await open("solved", "sweep --n 16,64 --exact");
  assert.ok((await exact.page.isHidden("#histogram")) && (await exact.page.isVisible("#curve")));
  const stuck = await open("stuck", "run --ising 1 --lattice 6x6 --field 0.01 --steps 300 --chains 200 --seed 1");
  await last(stuck.page);
  assert.match(await stuck.page.textContent("body"), /Nothing can stand in for π.*distance is unknown/s);
  assert.deepEqual([...exact.trouble, ...stuck.trouble], []);
});

test("a page hides neither a period, nor chains beyond its axis, nor that it is a shard", async () => {
  const periodic = await open("periodic", "run --n 40 --theta 1 --kernel metropolis --chains 2000 --seed 1");
  assert.match(await periodic.page.textContent("#title"), /periodic/);
  const heights = [...Buffer.from(periodic.data.scenes[0].curves[0].frames.at(-1).histogram[3], "base64")];
  assert.ok(heights.length > 9 && heights.every((height, bar) => bar % 2 === 0 || height === 0));

  const { page } = await open("far", "run --n 20000 --chains 100 --seed 1");
  const texts = await recordTexts(page, "histogram");
  await page.click("#step");
  assert.ok((await texts()).some(({ text }) => /^the chains are near [\d,]+ →$/.test(text)));

  const shards = [];
  for (const shard of [0, 1]) shards.push(await open(`shard-${shard}`, `run --east 0.5 --n 8 --chains 400 --shard ${shard}/2 --seed 1`));
  assert.match(await shards[1].page.textContent("body"), /Only 200 of 400 chains.*over 200 chains/s);
  assert.notEqual(...shards.map(({ data }) => data.scenes[0].curves[0].sites.means));
});

for (const [width, height] of [[360, 700], [740, 340]]) {
  test(`at ${width}×${height}, all is in view and no numbers touch`, async () => {
    const screen = { viewport: { width, height }, hasTouch: true };
    const { page } = await open(`phone-${width}`, "run --density 0.5 --lattice 24 --boundary free --chains 500 --seed 1", screen);
    const place = await page.locator("#step").boundingBox();
    const texts = await recordTexts(page, "curve");
    await last(page);
    assert.deepEqual(await page.locator("#step").boundingBox(), place);
    const labels = await texts();
    assert.ok(labels.length > 5);
    for (const a of labels) assert.ok(labels.every((b) => a === b || a.right < b.left || b.right < a.left || Math.abs(a.top - b.top) >= 11));
    for (const part of await page.locator("button, input, canvas").all()) {
      const box = await part.boundingBox();
      assert.ok(Math.min(box.width, box.height) >= 44 && box.y >= 0 && box.y + box.height <= height && box.x + box.width <= width);
    }
  });
}

test("a page stays under 2 MB", () => {
  const thetas = Array.from({ length: 26 }, (_, place) => (place + 1) / 10);
  flipmix(`sweep --n 1000,1100,1200,1300,1400,1500,1600 --theta ${thetas} --points 200 --chains 100 --seed 1 --out wide`);
  flipmix("run --ising 0.1 --lattice 256x256 --kernel checkerboard --steps 200 --points 200 --chains 16 --seed 1 --out large");
  for (const name of ["wide", "large"]) assert.ok(statSync(join(folder, flipmix(`view ${name}`).file)).size < 2e6, name);
});

test("names stay text, and only the result's own page is replaced", async () => {
  const name = "</script><img/src=x>";
  writeFileSync(join(folder, "people.csv"), `name,${name}\na,1\nb,2\nc,9\nd,40\n`);
  const run = `run --attributes people.csv --formula nodecov("${name}") --coef 0.01 --seed 1`;
  const { page, file, trouble } = await open("names", `${run} --chains 500`);
  assert.ok((await page.textContent("#phase")).includes(name));
  assert.deepEqual([await page.locator("img").count(), trouble], [0, []]);
  flipmix(`${run} --chains 900 --out names`);
  assert.match(readFileSync(join(folder, flipmix("view names").file), "utf8"), /900 chains/);
  writeFileSync(join(folder, file), "my own page");
  assert.throws(() => flipmix("view names"), /index\.html/);
  assert.throws(() => flipmix("view names --seed 2"), /leave out --seed/);
});
