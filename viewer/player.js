// The controls and the clock. A step has two halves: something is proposed, and then decided.

import { COLOURS } from "./canvas.js";
import { GraphMovie } from "./graph-movie.js";
import { counted } from "./recording.js";
import { SpinMovie } from "./spin-movie.js";
import { TracePicture } from "./trace-picture.js";

/** @import { GraphRecording, Moment, Movie, SpinRecording } from "./recording.js" */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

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

/**
 * @param {string} id
 * @param {string} text
 */
function show(id, text) {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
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
  if (phase.level) show("level", phase.level.label);
  for (const [index, button] of phaseButtons.entries()) button.ariaCurrent = String(movie.phases[index] === phase);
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
 * Goes to the nearest proposal or verdict. A step that holds has neither.
 * @param {1 | -1} direction
 */
function stepBy(direction) {
  const first = Math.floor(position) + direction;
  let target = first;
  while (target > 0 && target < 2 * movie.length && movie.isHeld(Math.ceil(target / 2))) target += direction;
  isPlaying = false;
  moveTo(target, Math.ceil((target - first) / 2));
}

/** @param {number} now */
function frame(now) {
  // A tab that was hidden goes on from where it stood.
  const seconds = Math.min(0.1, (now - lastFrame) / 1000);
  lastFrame = now;
  if (isPlaying) moveTo(position + 2 * seconds * stepsPerSecond());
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

/** @param {KeyboardEvent} press */
function handleKey(press) {
  if (press.key === " ") {
    // Space neither scrolls nor presses the button that has the focus, as Enter still does.
    press.preventDefault();
    if (press.type === "keydown" && !press.repeat) togglePlaying();
  } else if (press.type === "keydown" && press.target !== speed && ["ArrowLeft", "ArrowRight"].includes(press.key)) {
    press.preventDefault();
    stepBy(press.key === "ArrowLeft" ? -1 : 1);
  }
}

/** @param {Movie["key"][number]} entry */
function addToKey([symbol, colour, meaning]) {
  const [entry, mark, words] = ["span", "i", "span"].map((tag) => document.createElement(tag));
  mark.textContent = symbol;
  mark.style.color = colour;
  words.textContent = meaning;
  entry.append(mark, words);
  element("key", HTMLElement).append(entry);
  return words;
}

const phaseButtons = (movie.phases.length > 1 ? movie.phases : []).map(({ heading, start }) => {
  const button = document.createElement("button");
  button.textContent = heading.split(" (")[0];
  button.onclick = () => moveTo(2 * start + 1);
  return button;
});
element("phases", HTMLElement).append(...phaseButtons);
movie.key.forEach(addToKey);
if (movie.phases[0].level) addToKey(["╌", COLOURS.ink, ""]).id = "level";

element("play", HTMLElement).onclick = togglePlaying;
element("step", HTMLElement).onclick = () => stepBy(1);
element("back", HTMLElement).onclick = () => stepBy(-1);
seek.oninput = () => moveTo(2 * Number(seek.value));
speed.oninput = refresh;
trace.canvas.addEventListener("click", ({ offsetX }) => moveTo(2 * trace.timeAt(offsetX)));
picture.onpointermove = showName;
picture.onpointerdown = showName;
picture.onmouseleave = () => (tooltip.hidden = true);
addEventListener("keydown", handleKey);
addEventListener("keyup", handleKey);
new ResizeObserver(() => (isStale = true)).observe(picture);

show("title", recording.title);
seek.max = String(movie.length);
speed.value = String(Math.log10(Math.max(0.1, movie.openingSpeed)));
refresh();
requestAnimationFrame(frame);
