// The two pictures: the graph, and its edge count over time.

/** @import { Chain } from "./chain.js" */
/** @import { Layout } from "./layout.js" */

/** @typedef {{i: number, j: number, state: "proposed" | "accepted" | "rejected"}} Highlight */

const COLOURS = { proposed: "#e69f00", accepted: "#009e73", rejected: "#d55e00", vertex: "#0072b2", ink: "#222" };
const FONT = "12px system-ui, sans-serif";
const MOST_LABELS = 60;
/** Past this many edges, the browser's own lines are too slow for smooth motion. */
const MOST_STROKES = 600;

/**
 * Clears a canvas, and gives it the resolution of the screen.
 * @param {HTMLCanvasElement} canvas
 */
function prepare(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = FONT;
  return { pen, width, height };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} ends x and y of one end, then of the other
 * @param {string} colour
 * @param {number} width
 * @param {number[]} dashes
 */
function line(pen, [x0, y0, x1, y1], colour, width, dashes = []) {
  [pen.strokeStyle, pen.lineWidth] = [colour, width];
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
  pen.stroke();
}

export class GraphView {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.radius = 1;
    this.haze = document.createElement("canvas");
  }

  /**
   * @param {Chain} chain
   * @param {Layout} layout
   * @param {Highlight | null} highlight
   */
  draw(chain, layout, highlight) {
    const { pen, width, height } = prepare(this.canvas);
    const reach = layout.x.reduce((far, x, i) => Math.max(far, Math.abs(x), Math.abs(layout.y[i])), 0.1);
    this.radius = Math.max(reach, 0.9 * this.radius + 0.1 * reach);
    const side = Math.max(40, Math.min(width, height));
    const scale = (side / 2 - 18) / this.radius;
    const x = layout.x.map((value) => width / 2 + scale * value);
    const y = layout.y.map((value) => height / 2 + scale * value);

    if (chain.edgeCounts[chain.time] > MOST_STROKES) {
      const [left, top] = [(width - side) / 2, (height - side) / 2];
      this.paintHaze(chain, x.map((value) => value - left), y.map((value) => value - top), side);
      pen.drawImage(this.haze, left, top);
    } else {
      for (let i = 0; i < x.length; i++) {
        for (let j = 0; j < i; j++) if (chain.has(i, j)) line(pen, [x[i], y[i], x[j], y[j]], "#5a647066", 1);
      }
    }
    if (highlight) {
      const { i, j, state } = highlight;
      line(pen, [x[i], y[i], x[j], y[j]], COLOURS[state], 3.5, chain.has(i, j) ? [] : [7, 6]);
    }
    chain.names.forEach((name, i) => {
      const state = highlight && (i === highlight.i || i === highlight.j) ? highlight.state : null;
      const radius = state ? 8 : x.length > MOST_LABELS ? 3 : 5.5;
      pen.fillStyle = COLOURS[state ?? "vertex"];
      pen.beginPath();
      pen.arc(x[i], y[i], radius, 0, 2 * Math.PI);
      pen.fill();
      pen.fillStyle = COLOURS.ink;
      if (state || x.length <= MOST_LABELS) pen.fillText(name, x[i] + radius + 3, y[i] + 4, 160);
    });
  }

  /**
   * Draws many edges as a density: how many of them cross each pixel.
   * @param {Chain} chain
   * @param {Float64Array} x
   * @param {Float64Array} y
   * @param {number} side
   */
  paintHaze(chain, x, y, side) {
    const edges = chain.edgeCounts[chain.time];
    const crossings = new Uint16Array(side * side);
    // The thicker the haze, the fewer dots an edge needs.
    const spacing = Math.max(1, edges / 4000);
    for (let i = 0; i < x.length; i++) {
      for (let j = 0; j < i; j++) {
        if (!chain.has(i, j)) continue;
        const dots = Math.max(Math.abs(x[j] - x[i]), Math.abs(y[j] - y[i]), 1) / spacing;
        const [dx, dy] = [(x[j] - x[i]) / dots, (y[j] - y[i]) / dots];
        for (let dot = 0; dot < dots; dot++) crossings[((y[i] + dot * dy) | 0) * side + ((x[i] + dot * dx) | 0)]++;
      }
    }
    const opacity = Math.min(0.3, (400 * spacing) / edges);
    const shades = new Uint8Array(64).map((_, count) => 220 * (1 - (1 - opacity) ** count));
    const image = new ImageData(side, side);
    for (let pixel = 0; pixel < crossings.length; pixel++) image.data[4 * pixel + 3] = shades[Math.min(63, crossings[pixel])];
    if (this.haze.width !== side) [this.haze.width, this.haze.height] = [side, side];
    this.haze.getContext("2d")?.putImageData(image, 0, 0);
  }
}

export class TraceView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Chain} chain
   */
  constructor(canvas, chain) {
    this.canvas = canvas;
    this.chain = chain;
    const means = chain.phases.map((phase) => phase.mean);
    this.most = 1.15 * chain.edgeCounts.reduce((most, count) => Math.max(most, count), Math.max(1, ...means));
  }

  draw() {
    const { chain } = this;
    const { pen, width, height } = prepare(this.canvas);
    const x = (/** @type {number} */ t) => (width * t) / chain.length;
    const y = (/** @type {number} */ edges) => (height - 1) * (1 - edges / this.most);
    pen.fillStyle = "#f4f6f8";
    pen.fillRect(0, 0, width, height);
    this.stroke(pen, x, y, chain.length, "#c5d3de");
    this.stroke(pen, x, y, chain.time, COLOURS.vertex);
    pen.fillStyle = COLOURS.ink;
    pen.textAlign = "right";
    for (const { start, end, mean, meanLabel } of chain.phases) {
      if (start > 0) line(pen, [x(start), 0, x(start), height], "#999", 1);
      line(pen, [x(start), y(mean), x(end), y(mean)], COLOURS.ink, 1, [5, 4]);
      pen.fillText(meanLabel, x(end) - 6, height - 6, x(end - start) - 12);
    }
    pen.textAlign = "left";
    pen.fillText("edges", 6, 14);
    line(pen, [x(chain.time), 0, x(chain.time), height], COLOURS.rejected, 1.5);
  }

  /**
   * Draws the edge count from time 0, with about one point to a pixel.
   * @param {CanvasRenderingContext2D} pen
   * @param {(t: number) => number} x
   * @param {(edges: number) => number} y
   * @param {number} end
   * @param {string} colour
   */
  stroke(pen, x, y, end, colour) {
    const stride = Math.ceil(this.chain.length / this.canvas.clientWidth);
    [pen.strokeStyle, pen.lineWidth] = [colour, 1];
    pen.setLineDash([]);
    pen.beginPath();
    for (let t = 0; t <= end; t += stride) pen.lineTo(x(t), y(this.chain.edgeCounts[t]));
    pen.stroke();
  }
}
