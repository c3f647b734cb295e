// The controls and the clock of a result's page.

import { briefly } from "./axes.js";
import { COLOURS } from "./canvas.js";
import { element, keyEntry, listen, offerChoices, show } from "./controls.js";
import { clockOf, drawCurves } from "./curve-picture.js";
import { HistogramPicture } from "./histogram-picture.js";
import { decodeBytes } from "./recording.js";
import { colourOfSize, frameAt } from "./result.js";
import { SHADES, drawSites } from "./sites-picture.js";

/** @import { KeyEntry } from "./controls.js" */
/** @import { Result, Scene } from "./result.js" */

/** The slider of several sizes has this many even stops. That of one has its observed times. */
const STOPS = 120;
const SECONDS_TO_PLAY = 14;

/** @type {Result} */
const result = JSON.parse(element("data", HTMLElement).textContent ?? "");
const seek = element("seek", HTMLInputElement);
const [histogramCanvas, curveCanvas, sitesCanvas] = ["histogram", "curve", "sites"].map((id) => element(id, HTMLCanvasElement));

/** @param {Scene} scene */
function staged(scene) {
  const { low, high, isLogarithmic } = clockOf(scene);
  const even = Array.from({ length: STOPS + 1 }, (_, stop) => (isLogarithmic ? low * (high / low) ** (stop / STOPS) : (high * stop) / STOPS));
  const [{ frames, unit }] = scene.curves;
  const withSites = scene.curves.find((curve) => curve.sites);
  return {
    scene,
    stops: scene.curves.length > 1 ? even : frames.map(({ t }) => t / unit),
    histograms: new HistogramPicture(scene.curves),
    withSites,
    means: decodeBytes(withSites?.sites?.means ?? ""),
  };
}

let stage = staged(result.scenes[0]);
/** Among the stops. */
let position = 0;
let isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
let lastFrame = 0;

/** @param {number} time */
function statusAt(time) {
  const { curves, clock } = stage.scene;
  const frames = curves.map((curve) => curve.frames[frameAt(curve, time)]);
  const distances = frames.map(({ tv }) => tv?.toFixed(2) ?? "unknown");
  const ends = curves.map(({ frames, unit }) => (frames[frames.length - 1].t / unit < time * (1 - 1e-9) ? " (ended)" : ""));
  const listed = distances.map((distance, place) => distance + ends[place]).join(", ");
  if (curves.length > 1) return `by ${clock} = ${time.toPrecision(3)}: the distances are ${listed}`;
  const [{ t, band }] = frames;
  const within = band ? `; with 95% confidence, it is from ${band[0].toFixed(2)} to ${band[1].toFixed(2)}` : "";
  return `step ${briefly(t)}: the distance is ${distances[0]}${within}`;
}

function draw() {
  const { scene, stops, histograms, withSites, means } = stage;
  const time = stops[Math.floor(position)];
  seek.value = String(Math.floor(position));
  seek.ariaValueText = statusAt(time);
  // A screen reader could not keep up, so it waits for the pause.
  element("status", HTMLElement).ariaBusy = String(isPlaying);
  show("status", statusAt(time));
  show("play", isPlaying ? "Pause" : "Play");
  drawCurves(curveCanvas, scene, time);
  if (histograms.rows.length > 0) histograms.draw(histogramCanvas, time);
  if (withSites?.sites) {
    const [frame, cells] = [frameAt(withSites, time), withSites.sites.rows * withSites.sites.columns];
    drawSites(sitesCanvas, withSites.sites, means.subarray(frame * cells, (frame + 1) * cells));
  }
}

/** @param {number} stop */
function moveTo(stop) {
  position = Math.max(0, Math.min(stage.stops.length - 1, stop));
  isPlaying &&= position < stage.stops.length - 1;
  draw();
}

/** @returns {KeyEntry[]} */
function keyOf() {
  const { scene, histograms, withSites } = stage;
  /** @type {KeyEntry[]} */
  const key = scene.curves.map(({ label }, place) => ["■", colourOfSize(place, scene.curves.length), label]);
  if (histograms.rows.some((row) => row.stationary)) key.push(["━", COLOURS.ink, "π"]);
  if (scene.cutoff !== null) key.push(["╎", COLOURS.ink, "predicted cutoff, from the worst start"]);
  if (scene.noise !== null) key.push(["■", "#d8d8d8", "noise"]);
  if (withSites?.sites && withSites.sites.rows > 1) {
    const [zero, one] = withSites.sites.values;
    key.push(["■", SHADES[0], `always ${zero}`], ["□", COLOURS.held, "either"], ["■", SHADES[255], `always ${one}`]);
  }
  return key;
}

/** @param {number} place */
function choose(place) {
  stage = staged(result.scenes[place]);
  const { scene, stops, histograms, withSites } = stage;
  markScene(place);
  show("phase", scene.heading);
  show("title", [result.title, ...scene.notes].join(" "));
  show("histogram-caption", `The chains, by ${histograms.names.length === 1 ? histograms.names[0] : "the deciding statistic"}`);
  show("curve-caption", `The distance to π${scene.curves[0].frames[0].band ? ", with its 95% band" : ""}`);
  show("sites-caption", withSites?.sites?.caption ?? "");
  element("histogram-figure", HTMLElement).hidden = histograms.rows.length === 0;
  element("sites-figure", HTMLElement).hidden = !withSites;
  element("key", HTMLElement).replaceChildren(...keyOf().map(keyEntry));
  seek.max = String(stops.length - 1);
  moveTo(0);
}

/** @param {number} now */
function frame(now) {
  // A tab that was hidden goes on from where it stood.
  const seconds = Math.min(0.1, (now - lastFrame) / 1000);
  lastFrame = now;
  if (isPlaying) moveTo(position + (seconds * stage.stops.length) / SECONDS_TO_PLAY);
  requestAnimationFrame(frame);
}

const markScene = offerChoices(result.scenes.map((scene) => scene.choice), choose);
listen(
  () => {
    isPlaying = !isPlaying;
    moveTo(isPlaying && position === stage.stops.length - 1 ? 0 : position);
  },
  (direction) => {
    isPlaying = false;
    moveTo(Math.floor(position) + direction);
  },
);
seek.oninput = () => {
  isPlaying = false;
  moveTo(Number(seek.value));
};
choose(0);
new ResizeObserver(draw).observe(curveCanvas);
requestAnimationFrame(frame);
