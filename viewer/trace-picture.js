// The number of edges or ones over time.

import { COLOURS, line, prepare } from "./canvas.js";

/** @import { Movie } from "./recording.js" */

/** The room for the numbers of the steps. */
const SCALE_HEIGHT = 15;

export class TracePicture {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Movie} movie
   */
  constructor(canvas, movie) {
    this.canvas = canvas;
    this.movie = movie;
    const peaks = movie.trace.counts.map((counts) => counts.reduce((most, count) => Math.max(most, count)));
    this.most = Math.ceil(Math.max(1, ...peaks, ...movie.phases.map((phase) => phase.level?.value ?? 0)));
    const { pen } = prepare(canvas);
    this.scaleWidth = 6 + Math.max(...[this.most.toLocaleString("en"), movie.trace.label].map((text) => pen.measureText(text).width));
  }

  /** @param {number} x */
  timeAt(x) {
    return Math.round((this.movie.length * (x - this.scaleWidth)) / (this.canvas.clientWidth - this.scaleWidth));
  }

  draw() {
    const { movie, scaleWidth } = this;
    const { pen, width, height } = prepare(this.canvas);
    const bottom = height - SCALE_HEIGHT;
    const x = (/** @type {number} */ t) => scaleWidth + ((width - scaleWidth) * t) / movie.length;
    const y = (/** @type {number} */ count) => bottom - ((bottom - 4) * count) / this.most;
    pen.fillStyle = "#f4f6f8";
    pen.fillRect(scaleWidth, 0, width, bottom);

    const stride = Math.ceil(movie.length / Math.max(1, width));
    const stroke = (/** @type {Uint32Array} */ counts, /** @type {number} */ end, /** @type {string} */ colour) => {
      pen.strokeStyle = colour;
      pen.beginPath();
      for (let t = 0; t <= end; t += stride) pen.lineTo(x(t), y(counts[t]));
      pen.stroke();
    };
    for (const counts of movie.trace.counts) {
      stroke(counts, movie.length, COLOURS.zero);
      stroke(counts, movie.time, COLOURS.vertex);
    }
    for (const { start, end, level } of movie.phases) {
      if (start > 0) line(pen, [x(start), 0, x(start), bottom], COLOURS.held, 1);
      if (level) line(pen, [x(start), y(level.value), x(end), y(level.value)], COLOURS.ink, 1, [5, 4]);
    }
    line(pen, [x(movie.time), 0, x(movie.time), bottom], COLOURS.rejected, 1.5);

    pen.fillStyle = COLOURS.ink;
    pen.fillText("step 0", scaleWidth, height - 2);
    pen.textAlign = "right";
    pen.fillText(movie.length.toLocaleString("en"), width, height - 2);
    pen.fillText(this.most.toLocaleString("en"), scaleWidth - 4, 10);
    pen.fillText(movie.trace.label, scaleWidth - 4, bottom / 2 + 5);
    pen.fillText("0", scaleWidth - 4, bottom);
  }
}
