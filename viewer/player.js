// The controls and the clock. A step has two halves: its pair is proposed, and then decided.

import { Chain } from "./chain.js";
import { GraphView, TraceView } from "./draw.js";
import { Layout } from "./layout.js";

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

/** @type {import("./chain.js").Recording} */
const recording = JSON.parse(element("data", HTMLElement).textContent ?? "");
const chain = new Chain(recording);
const layout = new Layout(chain.names.length);
const graphView = new GraphView(element("graph", HTMLCanvasElement));
const traceView = new TraceView(element("trace", HTMLCanvasElement), chain);
const [seek, speed] = ["seek", "speed"].map((id) => element(id, HTMLInputElement));

/** In steps. In the second half of each, the next pair is proposed. */
let position = 0;
let isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
let isStale = true;
let lastFrame = 0;

const stepsPerSecond = () => Math.round(10 ** Number(speed.value));

/** @returns {{text: string, highlight: import("./draw.js").Highlight | null}} */
function presentEvent() {
  const isProposing = position % 1 >= 0.5;
  if (!isProposing && chain.time === 0) return { text: "The start.", highlight: null };
  const { outcome, i, j } = chain.step(isProposing ? chain.time : chain.time - 1);
  if (outcome === "held") return { text: "Held: a lazy step proposes nothing.", highlight: null };
  const state = isProposing ? "proposed" : outcome;
  const action = chain.has(i, j) === (state === "accepted") ? "add" : "remove";
  const verdict = { proposed: "Proposed", accepted: "Accepted", rejected: "Rejected" }[state];
  return { text: `${verdict}: ${action} the edge ${chain.names[i]} – ${chain.names[j]}`, highlight: { i, j, state } };
}

/**
 * @param {string} id
 * @param {string} text
 */
function show(id, text) {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/** @param {number} target */
function moveTo(target) {
  position = Math.max(0, Math.min(chain.length, target));
  chain.seek(Math.floor(position));
  isPlaying &&= position < chain.length;
  isStale = true;
  const { text, highlight } = presentEvent();
  const [time, length, edges] = [chain.time, chain.length, chain.edgeCounts[chain.time]].map((count) => count.toLocaleString("en"));
  show("event", text);
  element("event", HTMLElement).dataset.outcome = highlight?.state ?? "none";
  show("phase", chain.phase().label);
  show("status", `step ${time} of ${length}; ${edges} edges`);
  show("play", isPlaying ? "Pause" : "Play");
  show("rate", `${stepsPerSecond().toLocaleString("en")} steps/s`);
  seek.value = String(chain.time);
}

function togglePlaying() {
  isPlaying = !isPlaying;
  moveTo(position < chain.length ? position : 0);
}

/** @param {number} halves */
function stepBy(halves) {
  isPlaying = false;
  moveTo((Math.floor(2 * position) + halves) / 2);
}

/** @param {number} now */
function frame(now) {
  // A tab that was hidden goes on from where it stood.
  const seconds = Math.min(0.1, (now - lastFrame) / 1000);
  lastFrame = now;
  if (isPlaying) moveTo(position + seconds * stepsPerSecond());
  if (isStale) {
    isStale = layout.relax(chain);
    graphView.draw(chain, layout, presentEvent().highlight);
    traceView.draw();
  }
  requestAnimationFrame(frame);
}

element("play", HTMLElement).onclick = togglePlaying;
element("step", HTMLElement).onclick = () => stepBy(1);
element("back", HTMLElement).onclick = () => stepBy(-1);
seek.oninput = () => moveTo(Number(seek.value));
speed.oninput = () => moveTo(position);
traceView.canvas.addEventListener("click", ({ offsetX }) => {
  moveTo(Math.round((chain.length * offsetX) / traceView.canvas.clientWidth));
});
addEventListener("resize", () => moveTo(position));
addEventListener("keydown", (press) => {
  // A focused control keeps the keys that it has a use for.
  if (press.target instanceof HTMLInputElement) return;
  if (press.key === " " && !(press.target instanceof HTMLButtonElement)) togglePlaying();
  if (press.key === "ArrowRight") stepBy(1);
  if (press.key === "ArrowLeft") stepBy(-1);
});

show("title", recording.title);
seek.max = String(chain.length);
// At first, a phase lasts about five minutes.
speed.value = String(Math.log10(Math.max(2, chain.phases[0].steps / 300)));
moveTo(0);
requestAnimationFrame(frame);
