// Two copies of a spin system, side by side. They share their random numbers, so once they meet they stay together.

import { COLOURS, prepare } from "./canvas.js";
import { drawGrid } from "./grid-picture.js";
import { layOut } from "./layout.js";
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
    const { names, starts, values, edges, columns, heading, isExchange } = recording;
    this.recording = recording;
    this.words = decodeSteps(recording.steps);
    this.length = this.words.length / (isExchange ? 2 : 1);
    this.copies = starts.map((start) => Uint8Array.from(start));

    // An exchange keeps the ones, so its trace counts those that lie off the left copy's start.
    const isCounted = (/** @type {number} */ site) => !isExchange || starts[0][site] === 0;
    const ones = starts.map((start) => new Uint32Array(this.length + 1).fill(start.filter((bit, site) => bit && isCounted(site)).length));
    this.distances = new Uint32Array(this.length + 1).fill(names.filter((_, site) => this.differ(site)).length);
    for (let t = 1; t <= this.length; t++) {
      for (const counts of [this.distances, ...ones]) counts[t] = counts[t - 1];
      this.apply(t, (copy, site) => {
        this.distances[t] += this.differ(site) ? 1 : -1;
        if (isCounted(site)) ones[copy][t] += this.copies[copy][site] ? 1 : -1;
      });
    }
    this.time = this.length;
    this.seek(0);
    this.meeting = this.distances.indexOf(0);
    this.places = layOut(columns ? 1 : names.length, edges);
    /** @type {((x: number, y: number) => number)[]} */
    this.siteFinders = [];

    this.phases = [{ heading, start: 0, end: this.length }];
    this.trace = { label: isExchange ? "ones moved" : "ones", counts: ones };
    this.openingSpeed = names.length <= MOST_NAMED ? READING_SPEED : SWEEPS_A_SECOND * names.length;
    const meanings = [...values, ...values.map((value) => `${value} in this copy only`)];
    /** @type {Movie["key"]} */
    this.key = PALETTE.map((colour, shade) => ["■", colour, meanings[shade]]);
    this.key.push(["□", COLOURS.proposed, "chosen"], ["□", COLOURS.accepted, isExchange ? "exchanged" : "flipped"], ["□", COLOURS.rejected, "kept"]);
  }

  /** @param {number} site */
  differ(site) {
    return this.copies[0][site] !== this.copies[1][site];
  }

  /**
   * @param {number} number
   * @returns {{sites: number[], isMade: boolean}[]} for each copy, the sites that are chosen, and whether they flip
   */
  step(number) {
    if (this.recording.isExchange) {
      const words = [this.words[2 * number - 2], this.words[2 * number - 1]];
      return words.map((word) => ({ sites: [(word >> 15) & 0x7fff, word & 0x7fff], isMade: word >>> 30 === 1 }));
    }
    const word = this.words[number - 1];
    return [30, 31].map((bit) => ({ sites: [word & 0x3fffffff], isMade: ((word >>> bit) & 1) === 1 }));
  }

  /**
   * Takes a step or, as a flip is its own inverse, takes it back.
   * @param {number} number
   * @param {(copy: number, site: number) => void} [afterFlip]
   */
  apply(number, afterFlip) {
    this.step(number).forEach(({ sites, isMade }, copy) => {
      for (const site of isMade ? sites : []) {
        this.copies[copy][site] ^= 1;
        afterFlip?.(copy, site);
      }
    });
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
    const { names, isExchange } = this.recording;
    const moves = this.step(number);
    const made = moves.filter((move) => move.isMade);
    const sites = [...new Set((made.length > 0 && isDecided ? made : moves).flatMap((move) => move.sites))].sort((a, b) => a - b);
    const name = `${sites.length > 1 ? "sites" : "site"} ${new Intl.ListFormat("en").format(sites.map((site) => names[site]))}`;
    if (!isDecided) return { text: `Proposed: ${isExchange ? "an exchange at" : "update"} ${name} in both copies`, outcome: "proposed" };
    if (made.length === 0) return { text: `Kept: ${name} ${sites.length > 1 ? "change" : "flips"} in neither copy`, outcome: "rejected" };
    const copies = made.length === 2 ? "both copies" : `the ${moves[0].isMade ? "left" : "right"} copy`;
    return { text: `${isExchange ? "Exchanged" : "Flipped"}: ${name} in ${copies}`, outcome: "accepted" };
  }

  status() {
    const distance = this.distances[this.time];
    if (distance === 0) return `the copies met at step ${this.meeting.toLocaleString("en")}`;
    return `the copies differ at ${counted(distance, "site")}${this.meeting < 0 ? ", and this run ends before they meet" : ""}`;
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Moment} moment
   */
  draw(canvas, { number, isDecided }) {
    const { names, edges, columns } = this.recording;
    const { pen, width, height } = prepare(canvas);
    const moves = this.step(Math.max(1, number));
    this.siteFinders = this.copies.map((bits, copy) => {
      const frame = { left: (copy * (width + COPY_GAP)) / 2, top: 0, width: (width - COPY_GAP) / 2, height };
      const shade = (/** @type {number} */ site) => bits[site] + 2 * Number(this.differ(site));
      const { sites, isMade } = moves[copy];
      const verdict = isMade ? COLOURS.accepted : COLOURS.rejected;
      const colour = isDecided ? verdict : COLOURS.proposed;
      if (columns) {
        return drawGrid(pen, frame, { sites: names.length, columns, palette: PALETTE, shade, highlight: number ? { sites, colour } : null });
      }
      const style = (/** @type {number} */ site) => ({ colour: PALETTE[shade(site)], isSquare: true });
      const highlight = number ? { vertices: sites, colour, isJoined: true } : null;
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
