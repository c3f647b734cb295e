// A recorded chain, which can stand at any of its steps.

/**
 * @typedef {{label: string, steps: number, mean: number, meanLabel: string}} Phase
 * @typedef {{title: string, names: string[], edges: [number, number][], phases: Phase[], steps: string}} Recording
 * @typedef {{outcome: "held" | "rejected" | "accepted", i: number, j: number}} Step
 */

const OUTCOMES = /** @type {const} */ (["held", "rejected", "accepted"]);

export class Chain {
  /** @param {Recording} recording */
  constructor(recording) {
    const text = atob(recording.steps);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    this.words = new DataView(bytes.buffer);
    this.names = recording.names;
    this.length = bytes.length / 4;
    this.time = 0;
    this.adjacency = new Uint8Array(this.names.length ** 2);
    for (const [i, j] of recording.edges) this.toggle(i, j);

    this.edgeCounts = new Uint32Array(this.length + 1);
    this.edgeCounts[0] = recording.edges.length;
    for (let t = 0; t < this.length; t++) this.edgeCounts[t + 1] = this.edgeCounts[t] + this.apply(t);
    this.time = this.length;
    this.seek(0);

    let end = 0;
    this.phases = recording.phases.map((phase) => ({ ...phase, start: end, end: (end += phase.steps) }));
  }

  /**
   * The step that leaves time t.
   * @param {number} t
   * @returns {Step}
   */
  step(t) {
    const word = this.words.getUint32(4 * t, true);
    return { outcome: OUTCOMES[word >>> 30], i: (word >>> 15) & 0x7fff, j: word & 0x7fff };
  }

  /**
   * @param {number} i
   * @param {number} j
   * @returns {boolean}
   */
  has(i, j) {
    return this.adjacency[i * this.names.length + j] === 1;
  }

  /**
   * @param {number} i
   * @param {number} j
   */
  toggle(i, j) {
    this.adjacency[i * this.names.length + j] ^= 1;
    this.adjacency[j * this.names.length + i] ^= 1;
  }

  /**
   * Takes a step or, as a toggle is its own inverse, takes it back.
   * @param {number} t
   * @returns {number} the change in the number of edges
   */
  apply(t) {
    const { outcome, i, j } = this.step(t);
    if (outcome !== "accepted") return 0;
    this.toggle(i, j);
    return this.has(i, j) ? 1 : -1;
  }

  /** @param {number} time */
  seek(time) {
    const target = Math.max(0, Math.min(this.length, time));
    while (this.time < target) this.apply(this.time++);
    while (this.time > target) this.apply(--this.time);
  }

  /** The phase that the present step belongs to. */
  phase() {
    return this.phases.find((phase) => this.time <= phase.end) ?? this.phases[0];
  }
}
