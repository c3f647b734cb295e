// What flipmix writes into the page of a result.

/**
 * @typedef {object} Result
 * @property {string} title
 * @property {Scene[]} scenes one for each target
 *
 * @typedef {object} Scene
 * @property {string} heading
 * @property {string} choice the words on its button
 * @property {string} clock what the time is measured in
 * @property {number | null} cutoff the predicted one, on that clock
 * @property {number | null} noise
 * @property {string[]} notes
 * @property {Curve[]} curves one for each size, the least first
 *
 * @typedef {object} Curve
 * @property {string} label
 * @property {number} unit the steps in one unit of the clock
 * @property {Frame[]} frames
 * @property {{name: string, mean: number, sd: number, stationary: Histogram | null} | null} statistic the deciding one
 * @property {Sites | null} sites
 *
 * @typedef {object} Frame
 * @property {number} t
 * @property {number | null} tv
 * @property {[number, number] | null} band
 * @property {Histogram | null} histogram
 *
 * @typedef {[left: number, width: number, peak: number, heights: string]} Histogram The peak is a density, and a height of 255 reaches it.
 *
 * @typedef {object} Sites
 * @property {string} caption
 * @property {number} columns
 * @property {number} rows
 * @property {number} length the sites along a row
 * @property {string[]} values what 0 and 1 stand for
 * @property {string} means by frame, row and column, from 0 to 255
 */

/** From dark to light, as the sizes have in the figures. */
const SIZE_COLOURS = ["#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#8fc93a"];

/**
 * @param {number} place
 * @param {number} count
 */
export function colourOfSize(place, count) {
  return count === 1 ? "#0072b2" : SIZE_COLOURS[Math.round((place * (SIZE_COLOURS.length - 1)) / (count - 1))];
}

/**
 * The place of the last frame up to a time on the clock.
 * @param {Curve} curve
 * @param {number} time
 */
export function frameAt({ frames, unit }, time) {
  const later = frames.findIndex(({ t }) => t / unit > time * (1 + 1e-9));
  return later < 0 ? frames.length - 1 : Math.max(0, later - 1);
}
