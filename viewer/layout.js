// A force layout that follows the changing edges: vertices repel, and edges pull.

/** @import { Chain } from "./chain.js" */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** The farthest that a vertex moves in one frame, in a picture of radius about 1. */
const TOP_SPEED = 0.03;

export class Layout {
  /** @param {number} vertices */
  constructor(vertices) {
    const radius = (/** @type {number} */ i) => Math.sqrt((i + 0.5) / vertices);
    this.x = new Float64Array(vertices).map((_, i) => radius(i) * Math.cos(i * GOLDEN_ANGLE));
    this.y = new Float64Array(vertices).map((_, i) => radius(i) * Math.sin(i * GOLDEN_ANGLE));
  }

  /**
   * Moves each vertex a little along the force on it.
   * @param {Chain} chain
   * @returns {boolean} whether anything moved visibly
   */
  relax(chain) {
    const { x, y } = this;
    const vertices = x.length;
    // Springs weaken as the graph fills, so that the picture keeps its size at any density.
    const spring = 1.6 / Math.max(1, (2 * chain.edgeCounts[chain.time]) / vertices);
    const [push, softening] = [1.2 / vertices, 0.1 / vertices];
    let fastest = 0;
    for (let i = 0; i < vertices; i++) {
      let [fx, fy, stiffness] = [-x[i], -y[i], 1];
      for (let j = 0; j < vertices; j++) {
        const dx = x[i] - x[j];
        const dy = y[i] - y[j];
        const pull = spring * chain.adjacency[i * vertices + j];
        const repulsion = j === i ? 0 : push / (dx * dx + dy * dy + softening);
        fx += dx * (repulsion - pull);
        fy += dy * (repulsion - pull);
        stiffness += repulsion + pull;
      }
      // Dividing by the stiffness keeps crowded vertices from shaking.
      const force = Math.hypot(fx, fy);
      const share = Math.min(0.4 / stiffness, TOP_SPEED / force);
      x[i] += share * fx;
      y[i] += share * fy;
      fastest = Math.max(fastest, share * force);
    }
    return fastest > 2e-4;
  }
}
