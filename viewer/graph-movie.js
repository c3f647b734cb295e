// One chain on graphs.

import { COLOURS, prepare } from "./canvas.js";
import { between, follow, layOut } from "./layout.js";
import { drawNetwork } from "./network-picture.js";
import { MOST_NAMED, READING_SPEED, counted, decodeSteps } from "./recording.js";

/** @import { Places } from "./layout.js" */
/** @import { GraphRecording, Moment, Movie, Outcome } from "./recording.js" */

const OUTCOMES = /** @type {const} */ (["held", "rejected", "accepted"]);
/** A large graph opens at a speed at which this share of its edges changes in a second. */
const TURNOVER = 0.04;
/** The layout follows the graph whenever this share of its edges has changed, and vertices glide in between. */
const CHANGE_BETWEEN_LAYOUTS = 0.025;
/**
 * Each layout comes from the one before, so a jump in time must work through them all. A fresh one therefore follows
 * after this many, over the square of the vertices, and after at most the second number.
 */
const LAYOUTS_IN_A_ROW = [8e6, 2000];

/** @implements {Movie} */
export class GraphMovie {
  /** @param {GraphRecording} recording */
  constructor(recording) {
    this.recording = recording;
    this.noun = recording.isDirected ? "arc" : "edge";
    this.words = decodeSteps(recording.steps);
    this.length = this.words.length;
    this.adjacency = new Uint8Array(recording.names.length ** 2);
    for (const [i, j] of recording.edges) this.adjacency[this.cell(i, j)] = 1;

    this.counts = new Uint32Array(this.length + 1).fill(recording.edges.length);
    this.layoutTimes = [0];
    let [flips, flipsAtLayout] = [0, 0];
    for (let t = 1; t <= this.length; t++) {
      const change = this.apply(t);
      this.counts[t] = this.counts[t - 1] + change;
      flips += Math.abs(change);
      if (t === this.length || flips - flipsAtLayout >= 1 + CHANGE_BETWEEN_LAYOUTS * this.counts[t]) {
        this.layoutTimes.push(t);
        flipsAtLayout = flips;
      }
    }
    this.time = this.length;
    this.seek(0);
    /** @type {Places[]} From one fresh layout on, as far as they were needed. */
    this.layouts = [];
    this.firstLayout = 0;
    /** @type {(x: number, y: number) => number} */
    this.vertexAt = () => -1;

    let end = 0;
    this.phases = recording.phases.map(({ heading, steps, mean, meanSource }) => {
      end += steps;
      return { heading, start: end - steps, end, level: { value: mean, label: `${meanSource} ${mean.toFixed(1)}` } };
    });
    this.trace = { label: `${this.noun}s`, counts: [this.counts] };
    const meanEdges = this.counts.reduce((sum, count) => sum + count) / this.counts.length;
    const turningSpeed = (TURNOVER * meanEdges * this.length) / Math.max(1, flips);
    this.openingSpeed = recording.names.length <= MOST_NAMED ? READING_SPEED : turningSpeed;
    /** @type {Movie["key"]} */
    this.key = [["━", COLOURS.proposed, "proposed"], ["━", COLOURS.accepted, "accepted"], ["━", COLOURS.rejected, "rejected"]];
    this.key.push(["┅", COLOURS.held, `no ${this.noun}`]);
    if (recording.firstMode) this.key.push(["●", COLOURS.vertex, "first mode"], ["■", COLOURS.second, "second mode"]);
  }

  /**
   * @param {number} i
   * @param {number} j
   */
  cell(i, j) {
    const vertices = this.recording.names.length;
    return this.recording.isDirected || i < j ? i * vertices + j : j * vertices + i;
  }

  /** @param {number} number */
  step(number) {
    const word = this.words[number - 1];
    return { outcome: OUTCOMES[word >>> 30], i: (word >>> 15) & 0x7fff, j: word & 0x7fff };
  }

  /**
   * Takes a step or, as a toggle is its own inverse, takes it back.
   * @param {number} number
   * @returns {number} the change in the number of edges
   */
  apply(number) {
    const { outcome, i, j } = this.step(number);
    if (outcome !== "accepted") return 0;
    this.adjacency[this.cell(i, j)] ^= 1;
    return this.adjacency[this.cell(i, j)] ? 1 : -1;
  }

  /** @param {number} time */
  seek(time) {
    while (this.time < time) this.apply(++this.time);
    while (this.time > time) this.apply(this.time--);
  }

  /** @param {number} number */
  isHeld(number) {
    return this.step(number).outcome === "held";
  }

  edges() {
    const vertices = this.recording.names.length;
    /** @type {[number, number][]} */
    const edges = [];
    for (let cell = this.adjacency.indexOf(1); cell >= 0; cell = this.adjacency.indexOf(1, cell + 1)) {
      edges.push([Math.floor(cell / vertices), cell % vertices]);
    }
    return edges;
  }

  /** The places at the present time, which depend on nothing else. */
  places() {
    const now = this.time;
    const vertices = this.recording.names.length;
    const next = Math.max(1, this.layoutTimes.findIndex((time) => time >= now));
    const inARow = Math.min(Math.ceil(LAYOUTS_IN_A_ROW[0] / vertices ** 2), LAYOUTS_IN_A_ROW[1]);
    const first = next - 1 - ((next - 1) % inARow);
    if (first !== this.firstLayout) [this.layouts, this.firstLayout] = [[], first];
    while (first + this.layouts.length <= next) {
      this.seek(this.layoutTimes[first + this.layouts.length]);
      const before = this.layouts.at(-1);
      this.layouts.push(before ? follow(before, this.edges()) : layOut(vertices, this.edges()));
    }
    const [from, to] = this.layoutTimes.slice(next - 1, next + 1);
    const places = between(this.layouts[next - 1 - first], this.layouts[next - first], (now - from) / (to - from));
    this.seek(now);
    return places;
  }

  /**
   * @param {Moment} moment
   * @returns {{text: string, outcome: Outcome}}
   */
  describe({ number, isDecided }) {
    const { names, isDirected } = this.recording;
    const step = this.step(number);
    if (step.outcome === "held") return { text: "Held: this step proposes nothing", outcome: "held" };
    const outcome = isDecided ? step.outcome : "proposed";
    const isJoined = this.adjacency[this.cell(step.i, step.j)] === 1;
    const action = isJoined === (outcome === "accepted") ? "add" : "remove";
    const verdict = { proposed: "Proposed", accepted: "Accepted", rejected: "Rejected" }[outcome];
    return { text: `${verdict}: ${action} the ${this.noun} ${names[step.i]} ${isDirected ? "→" : "–"} ${names[step.j]}`, outcome };
  }

  status() {
    return counted(this.counts[this.time], this.noun);
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Moment} moment
   */
  draw(canvas, moment) {
    const { names, isDirected, firstMode } = this.recording;
    const { pen, width, height } = prepare(canvas);
    const style = (/** @type {number} */ vertex) => {
      const isSquare = vertex >= (firstMode ?? Infinity);
      return { colour: isSquare ? COLOURS.second : COLOURS.vertex, isSquare };
    };
    let highlight = null;
    if (moment.number > 0 && !this.isHeld(moment.number)) {
      const { i, j } = this.step(moment.number);
      highlight = { vertices: [i, j], colour: COLOURS[this.describe(moment).outcome], isJoined: this.adjacency[this.cell(i, j)] === 1 };
    }
    const network = { names, places: this.places(), edges: this.edges(), isDirected, style, highlight };
    this.vertexAt = drawNetwork(pen, { left: 0, top: 0, width, height }, network);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  nameAt(x, y) {
    return this.recording.names[this.vertexAt(x, y)];
  }
}
