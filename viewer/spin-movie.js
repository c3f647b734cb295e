// Two copies of a spin system, side by side. They share their random numbers, so once they meet they stay together.

import { COLOURS, prepare } from "./canvas.js";
import { drawGrid } from "./grid-picture.js";
import { settle, spiral } from "./layout.js";
import { drawNetwork } from "./network-picture.js";
import { MOST_NAMED, READING_SPEED, counted, decodeSteps } from "./recording.js";

/** @import { Moment, Movie, Outcome, SpinRecording } from "./recording.js" */

/** A large system opens at this many sweeps a second. */
const SWEEPS_A_SECOND = 1;
const COPY_GAP = 12;
/** By a site's value where the copies agree, and then where they differ. */
const PALETTE = ["#c9d6e0", "#0072b2", "#f3d5e6", "#a3437a"];

/** @implements {Movie} */
export class SpinMovie {
  /** @param {SpinRecording} recording */
  constructor(recording) {
    const { names, starts, values, edges, columns, heading } = recording;
    this.recording = recording;
    this.words = decodeSteps(recording.steps);
    this.length = this.words.length;
    this.copies = starts.map((start) => Uint8Array.from(start));

    const ones = starts.map((start) => new Uint32Array(this.length + 1).fill(start.reduce((sum, bit) => sum + bit)));
    this.distances = new Uint32Array(this.length + 1).fill(names.filter((_, site) => this.differ(site)).length);
    for (let t = 1; t <= this.length; t++) {
      const { site } = this.step(t);
      const [differed, before] = [this.differ(site), this.copies.map((copy) => copy[site])];
      this.apply(t);
      this.distances[t] = this.distances[t - 1] + Number(this.differ(site)) - Number(differed);
      for (const copy of [0, 1]) ones[copy][t] = ones[copy][t - 1] + this.copies[copy][site] - before[copy];
    }
    this.time = this.length;
    this.seek(0);
    this.meeting = this.distances.indexOf(0);
    this.places = settle(spiral(columns ? 1 : names.length), edges, 0);
    /** @type {((x: number, y: number) => number)[]} */
    this.siteFinders = [];

    this.phases = [{ heading, start: 0, end: this.length }];
    this.trace = { label: "ones", counts: ones };
    this.openingSpeed = names.length <= MOST_NAMED ? READING_SPEED : SWEEPS_A_SECOND * names.length;
    const meanings = [...values, ...values.map((value) => `${value} in this copy only`)];
    /** @type {Movie["key"]} */
    this.key = PALETTE.map((colour, shade) => ["■", colour, meanings[shade]]);
    this.key.push(["□", COLOURS.proposed, "chosen"], ["□", COLOURS.accepted, "flipped"], ["□", COLOURS.rejected, "kept"]);
  }

  /** @param {number} site */
  differ(site) {
    return this.copies[0][site] !== this.copies[1][site];
  }

  /** @param {number} number */
  step(number) {
    const word = this.words[number - 1];
    return { site: word & 0x3fffffff, flips: word >>> 30 };
  }

  /**
   * Takes a step or, as a flip is its own inverse, takes it back.
   * @param {number} number
   */
  apply(number) {
    const { site, flips } = this.step(number);
    this.copies[0][site] ^= flips & 1;
    this.copies[1][site] ^= flips >> 1;
  }

  /** @param {number} time */
  seek(time) {
    while (this.time < time) this.apply(++this.time);
    while (this.time > time) this.apply(this.time--);
  }

  isHeld() {
    return false;
  }

  /**
   * @param {Moment} moment
   * @returns {{text: string, outcome: Outcome}}
   */
  describe({ number, isDecided }) {
    const { site, flips } = this.step(number);
    const name = `site ${this.recording.names[site]}`;
    if (!isDecided) return { text: `Proposed: update ${name} in both copies`, outcome: "proposed" };
    if (flips === 0) return { text: `Kept: ${name} flips in neither copy`, outcome: "rejected" };
    return { text: `Flipped: ${name} in ${["the left copy", "the right copy", "both copies"][flips - 1]}`, outcome: "accepted" };
  }

  status() {
    const distance = this.distances[this.time];
    return distance > 0 ? `the copies differ at ${counted(distance, "site")}` : `the copies met at step ${this.meeting.toLocaleString("en")}`;
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Moment} moment
   */
  draw(canvas, { number, isDecided }) {
    const { names, edges, columns } = this.recording;
    const { pen, width, height } = prepare(canvas);
    const { site, flips } = this.step(Math.max(1, number));
    this.siteFinders = this.copies.map((bits, copy) => {
      const frame = { left: (copy * (width + COPY_GAP)) / 2, top: 0, width: (width - COPY_GAP) / 2, height };
      const shade = (/** @type {number} */ site) => bits[site] + 2 * Number(this.differ(site));
      const verdict = (flips >> copy) & 1 ? COLOURS.accepted : COLOURS.rejected;
      const colour = isDecided ? verdict : COLOURS.proposed;
      if (columns) {
        return drawGrid(pen, frame, { sites: names.length, columns, palette: PALETTE, shade, highlight: number ? { site, colour } : null });
      }
      const style = (/** @type {number} */ site) => ({ colour: PALETTE[shade(site)], isSquare: true });
      const highlight = number ? { vertices: [site], colour, isJoined: false } : null;
      return drawNetwork(pen, frame, { names, places: this.places, edges, isDirected: false, style, highlight });
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  nameAt(x, y) {
    return this.recording.names[Math.max(...this.siteFinders.map((find) => find(x, y)))];
  }
}
