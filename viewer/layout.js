// Where vertices stand: they repel each other, and edges pull. Equal graphs give equal places.

/** @typedef {{x: Float64Array, y: Float64Array}} Places Each coordinate runs from about −1 to 1. */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** The farthest that a vertex moves in one round. */
const LONGEST_MOVE = 0.06;
/** A layout takes this many rounds, unless they would compare more than `MOST_PAIRS` pairs. */
const ROUNDS = 200;
const MOST_PAIRS = 4e6;

/**
 * Places that fill a disc evenly.
 * @param {number} vertices
 * @returns {Places}
 */
export function spiral(vertices) {
  const along = (/** @type {(angle: number) => number} */ wave) =>
    new Float64Array(vertices).map((_, i) => Math.sqrt((i + 0.5) / vertices) * wave(i * GOLDEN_ANGLE));
  return { x: along(Math.cos), y: along(Math.sin) };
}

/**
 * Lets vertices settle under the pull of some edges.
 * @param {Places} home where they begin
 * @param {[number, number][]} edges
 * @param {number} tether how strongly they stay near home, which keeps the layouts of similar graphs alike
 * @returns {Places}
 */
export function settle(home, edges, tether) {
  const [x, y] = [home.x.slice(), home.y.slice()];
  const vertices = x.length;
  // Springs weaken as the graph fills, so that the picture keeps its size at any density.
  const spring = (2 + vertices / 100) / Math.max(1, (2 * edges.length) / vertices);
  const [push, softening] = [1.2 / vertices, 0.02 / vertices];
  for (let round = 0; round < Math.min(ROUNDS, (2 * MOST_PAIRS) / vertices ** 2); round++) {
    const forceX = x.map((value, i) => tether * (home.x[i] - value) - value);
    const forceY = y.map((value, i) => tether * (home.y[i] - value) - value);
    const stiffness = new Float64Array(vertices).fill(1 + tether);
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
      const share = Math.min(0.7 / stiffness[i], LONGEST_MOVE / Math.hypot(forceX[i], forceY[i]));
      x[i] += share * forceX[i];
      y[i] += share * forceY[i];
    }
  }
  return { x: stretched(x), y: stretched(y) };
}

/** @param {Float64Array} values */
function stretched(values) {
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
