// Where vertices stand: they repel each other, and edges pull. Equal graphs give equal places.

/** @typedef {{x: Float64Array, y: Float64Array}} Places */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** For a fresh layout and for one that follows another: its rounds, and the farthest that a vertex moves in each. */
const FRESH = { rounds: 200, longestMove: 0.06 };
const FOLLOWING = { rounds: 24, longestMove: 0.25 };
/** A layout has fewer rounds if they would compare more pairs than this, or a following one a third of it. */
const MOST_PAIRS = 6e6;

/**
 * @param {number} vertices
 * @param {[number, number][]} edges
 */
export function layOut(vertices, edges) {
  return settle(spiral(vertices), edges, Math.min(FRESH.rounds, (2 * MOST_PAIRS) / vertices ** 2), FRESH.longestMove);
}

/**
 * The layout of a graph that has changed a little.
 * @param {Places} before
 * @param {[number, number][]} edges
 */
export function follow(before, edges) {
  const rounds = Math.min(FOLLOWING.rounds, (2 * MOST_PAIRS) / 3 / before.x.length ** 2);
  return settle(before, edges, rounds, FOLLOWING.longestMove);
}

/**
 * Places that fill a disc evenly.
 * @param {number} vertices
 * @returns {Places}
 */
function spiral(vertices) {
  const along = (/** @type {(angle: number) => number} */ wave) =>
    new Float64Array(vertices).map((_, i) => Math.sqrt((i + 0.5) / vertices) * wave(i * GOLDEN_ANGLE));
  return { x: along(Math.cos), y: along(Math.sin) };
}

/**
 * Lets vertices settle under the pull of some edges.
 * @param {Places} start
 * @param {[number, number][]} edges
 * @param {number} rounds
 * @param {number} longestMove
 * @returns {Places}
 */
function settle(start, edges, rounds, longestMove) {
  const [x, y] = [start.x.slice(), start.y.slice()];
  const vertices = x.length;
  // Springs weaken as the graph fills, so that the picture keeps its size at any density.
  const spring = (2 + vertices / 100) / Math.max(1, (2 * edges.length) / vertices);
  const [push, softening] = [1.2 / vertices, 0.02 / vertices];
  for (let round = 0; round < rounds; round++) {
    const [forceX, forceY] = [x, y].map((values) => values.map((value) => -value));
    const stiffness = new Float64Array(vertices).fill(1);
    const repel = (/** @type {number} */ i, /** @type {number} */ j, /** @type {number} */ strength) => {
      forceX[i] += strength * (x[i] - x[j]);
      forceX[j] -= strength * (x[i] - x[j]);
      forceY[i] += strength * (y[i] - y[j]);
      forceY[j] -= strength * (y[i] - y[j]);
      stiffness[i] += Math.abs(strength);
      stiffness[j] += Math.abs(strength);
    };
    for (let i = 0; i < vertices; i++) {
      for (let j = 0; j < i; j++) repel(i, j, push / ((x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2 + softening));
    }
    for (const [i, j] of edges) repel(i, j, -spring);
    for (let i = 0; i < vertices; i++) {
      // Dividing by the stiffness keeps crowded vertices from shaking.
      const share = Math.min(0.7 / stiffness[i], longestMove / Math.hypot(forceX[i], forceY[i]));
      x[i] += share * forceX[i];
      y[i] += share * forceY[i];
    }
  }
  return { x, y };
}

/**
 * Makes a coordinate run from −1 to 1.
 * @param {Float64Array} values
 */
export function stretched(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (2 * value - low - high) / Math.max(high - low, 0.5));
}

/**
 * @param {Places} from
 * @param {Places} to
 * @param {number} share
 * @returns {Places}
 */
export function between(from, to, share) {
  return {
    x: from.x.map((value, i) => value + share * (to.x[i] - value)),
    y: from.y.map((value, i) => value + share * (to.y[i] - value)),
  };
}
