// What flipmix writes into the page, and what the player needs of it.

/**
 * @typedef {object} GraphRecording
 * @property {"graph"} family
 * @property {string} title
 * @property {string[]} names
 * @property {boolean} isDirected
 * @property {number | null} firstMode
 * @property {[number, number][]} edges at the start
 * @property {{heading: string, steps: number, mean: number, meanSource: string}[]} phases
 * @property {string} steps
 *
 * @typedef {object} SpinRecording
 * @property {"spins"} family
 * @property {string} title
 * @property {string} heading
 * @property {string[]} names
 * @property {boolean} isExchange whether a step has a word for each copy, with two sites that may trade their values
 * @property {number | null} columns of the grid, if the sites are drawn as pixels
 * @property {[number, number][]} edges between the sites, if they are not
 * @property {string[]} values what 0 and 1 stand for
 * @property {number[][]} starts of the two copies
 * @property {string} steps
 *
 * @typedef {"proposed" | "accepted" | "rejected" | "held"} Outcome
 * @typedef {{number: number, isDecided: boolean}} Moment Half of a step. Steps count from 1, and 0 is the start.
 * @typedef {{heading: string, start: number, end: number, level?: {value: number, label: string}}} Phase
 *
 * @typedef {object} Movie A recording that can stand at any of its times.
 * @property {number} length
 * @property {number} time
 * @property {Phase[]} phases
 * @property {{label: string, counts: Uint32Array[]}} trace
 * @property {import("./controls.js").KeyEntry[]} key
 * @property {number} openingSpeed in steps a second
 * @property {(time: number) => void} seek
 * @property {(number: number) => boolean} isHeld
 * @property {(moment: Moment) => {text: string, outcome: Outcome}} describe
 * @property {() => string} status
 * @property {(canvas: HTMLCanvasElement, moment: Moment) => void} draw
 * @property {(x: number, y: number) => string | undefined} nameAt in the last drawing
 */

/** Up to this many vertices are named in the picture, and their steps are worth reading one by one. */
export const MOST_NAMED = 60;
/** A proposal and its verdict then stand for a second each. */
export const READING_SPEED = 0.5;

/** @param {string} base64 */
export function decodeBytes(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

/**
 * One word for each step.
 * @param {string} base64
 */
export function decodeSteps(base64) {
  const bytes = new DataView(decodeBytes(base64).buffer);
  return new Uint32Array(bytes.byteLength / 4).map((_, step) => bytes.getUint32(4 * step, true));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
