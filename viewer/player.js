// The controls and the clock. A step has two halves: something is proposed, and then decided.

import { COLOURS } from "./canvas.js";
import { element, keyEntry, listen, offerChoices, show } from "./controls.js";
import { GraphMovie } from "./graph-movie.js";
import { counted } from "./recording.js";
import { SpinMovie } from "./spin-movie.js";
import { TracePicture } from "./trace-picture.js";

/** @import { GraphRecording, Moment, Movie, SpinRecording } from "./recording.js" */

/** Up to this many steps a second, each is meant to be read, so those that hold take no time. */
const MOST_READABLE_SPEED = 4;

/** @type {GraphRecording | SpinRecording} */
const recording = JSON.parse(element("data", HTMLElement).textContent ?? "");
/** @type {Movie} */
const movie = recording.family === "graph" ? new GraphMovie(recording) : new SpinMovie(recording);
const picture = element("graph", HTMLCanvasElement);
const trace = new TracePicture(element("trace", HTMLCanvasElement), movie);
const [seek, speed] = ["seek", "speed"].map((id) => element(id, HTMLInputElement));
const [message, tooltip] = ["event", "name"].map((id) => element(id, HTMLElement));

/** In halves of a step: 2k − 1 is the proposal of step k, and 2k is its verdict. */
let position = 0;
/** The lazy steps that the last press passed over. */
let skipped = 0;
let isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
let isStale = true;
let lastFrame = 0;

const stepsPerSecond = () => Number((10 ** Number(speed.value)).toPrecision(2));

/** @returns {Moment} */
function moment() {
  const halves = Math.floor(position);
  return { number: Math.ceil(halves / 2), isDecided: halves % 2 === 0 };
}

function refresh() {
  const { number } = moment();
  const { text, outcome } = number > 0 ? movie.describe(moment()) : { text: "The start", outcome: "held" };
  const phase = movie.phases.find(({ end }) => number <= end) ?? movie.phases[0];
  // A screen reader could not keep up with a fast chain, so it waits for the pause.
  message.ariaBusy = String(isPlaying && stepsPerSecond() > 1);
  message.dataset.outcome = outcome;
  show("event", skipped > 0 ? `${text} (after ${counted(skipped, "step")} that held)` : text);
  show("phase", phase.heading);
  show("status", `step ${number.toLocaleString("en")} of ${movie.length.toLocaleString("en")}; ${movie.status()}`);
  show("play", isPlaying ? "Pause" : "Play");
  show("rate", `${stepsPerSecond().toLocaleString("en")} steps/s`);
  if (phase.level) level.children[1].textContent = phase.level.label;
  markPhase(movie.phases.indexOf(phase));
  seek.value = String(number);
  isStale = true;
}

/**
 * @param {number} halves
 * @param {number} holds that were passed over on the way
 */
function moveTo(halves, holds = 0) {
  position = Math.max(0, Math.min(2 * movie.length, halves));
  skipped = holds;
  movie.seek(Math.floor(position / 2));
  isPlaying &&= position < 2 * movie.length;
  refresh();
}

function togglePlaying() {
  isPlaying = !isPlaying;
  moveTo(isPlaying && position === 2 * movie.length ? 0 : position);
}

/**
 * The nearest proposal or verdict from a position on. A step that holds has neither.
 * @param {number} halves
 * @param {1 | -1} direction
 * @returns {[halves: number, holds: number]}
 */
function pastHolds(halves, direction) {
  let target = halves;
  while (target > 0 && target < 2 * movie.length && movie.isHeld(Math.ceil(target / 2))) target += direction;
  return [target, Math.ceil((target - halves) / 2)];
}

/** @param {1 | -1} direction */
function stepBy(direction) {
  isPlaying = false;
  moveTo(...pastHolds(Math.floor(position) + direction, direction));
}

/** @param {number} seconds */
function play(seconds) {
  const next = position + 2 * seconds * stepsPerSecond();
  const [target, holds] = stepsPerSecond() <= MOST_READABLE_SPEED ? pastHolds(Math.floor(next), 1) : [0, 0];
  if (holds > 0) moveTo(target, holds);
  else moveTo(next, Math.floor(next) === Math.floor(position) ? skipped : 0);
}

/** @param {number} now */
function frame(now) {
  // A tab that was hidden goes on from where it stood.
  const seconds = Math.min(0.1, (now - lastFrame) / 1000);
  lastFrame = now;
  if (isPlaying) play(seconds);
  if (isStale) {
    movie.draw(picture, moment());
    trace.draw();
    isStale = false;
  }
  requestAnimationFrame(frame);
}

/** @param {PointerEvent} pointer */
function showName({ offsetX, offsetY }) {
  const name = movie.nameAt(offsetX, offsetY);
  tooltip.hidden = name === undefined;
  tooltip.textContent = name ?? "";
  tooltip.style.left = `${Math.max(0, Math.min(offsetX + 10, picture.clientWidth - tooltip.offsetWidth))}px`;
  tooltip.style.top = `${Math.max(0, offsetY - 32)}px`;
}

const markPhase = offerChoices(
  movie.phases.map(({ heading }) => heading.split(" (")[0]),
  (place) => moveTo(2 * movie.phases[place].start + 1),
);
const level = keyEntry(["╌", COLOURS.ink, ""]);
element("key", HTMLElement).append(...movie.key.map(keyEntry), ...(movie.phases[0].level ? [level] : []));

listen(togglePlaying, stepBy);
seek.oninput = () => moveTo(2 * Number(seek.value));
speed.oninput = refresh;
trace.canvas.addEventListener("click", ({ offsetX }) => moveTo(2 * trace.timeAt(offsetX)));
picture.onpointermove = showName;
picture.onpointerdown = showName;
picture.onmouseleave = () => (tooltip.hidden = true);
new ResizeObserver(() => (isStale = true)).observe(picture);

show("title", recording.title);
seek.max = String(movie.length);
speed.value = String(Math.log10(Math.max(0.1, movie.openingSpeed)));
refresh();
requestAnimationFrame(frame);
