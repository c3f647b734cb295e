// Where the chains are beside π, in a row for each size.

import { briefly, drawAxis, frameIn, tracePath } from "./axes.js";
import { COLOURS, line, prepare } from "./canvas.js";
import { decodeBytes } from "./recording.js";
import { colourOfSize, frameAt } from "./result.js";

/** @import { Curve, Histogram } from "./result.js" */

/** How far from π the axis reaches at most, in its standard deviations: for one curve, and for several. */
const REACH = [60, 16];
/** A row is this many times as high as a usual peak. Higher bars are cut. */
const HEADROOM = 1.6;

/**
 * The corners of its bars, as values and densities.
 * @param {Histogram} histogram
 */
function outline([left, width, peak, encoded]) {
  const heights = [...decodeBytes(encoded)];
  const tops = heights.flatMap((height, bin) => [bin, bin + 1].map((side) => [left + width * side, (peak * height) / 255]));
  return [[left, 0], ...tops, [left + width * heights.length, 0]];
}

/**
 * Sizes share an axis, so each is measured from π's mean in its standard deviations.
 * @param {Curve[]} curves each with a statistic
 */
function rowsOf(curves) {
  return curves.flatMap((curve) => {
    if (!curve.statistic) return [];
    const { mean, sd, stationary } = curve.statistic;
    const scaled = (/** @type {number} */ value) => (curves.length > 1 ? (value - mean) / sd : value);
    const all = [stationary, ...curve.frames.map((frame) => frame.histogram)].flatMap((each) => (each ? [outline(each)] : []));
    const reach = stationary ? REACH[Number(curves.length > 1)] * sd : Infinity;
    // Where the chains end is always in view.
    const last = all[all.length - 1];
    const low = Math.max(Math.min(mean - reach, last[0][0]), Math.min(...all.map((corners) => corners[0][0])));
    const high = Math.min(Math.max(mean + reach, last[last.length - 1][0]), Math.max(...all.map((corners) => corners[corners.length - 1][0])));
    const peaks = curve.frames.map((frame) => frame.histogram?.[2] ?? 1).sort((a, b) => a - b);
    // Beside a π that is one spike, the chains on their way would look flat.
    const peak = Math.min(stationary?.[2] ?? Infinity, 2 * peaks[peaks.length >> 2]);
    return [{ curve, scaled, stationary, peak, low: scaled(low), high: scaled(high), name: curve.statistic.name }];
  });
}

/**
 * In words, the chains that lie beyond an end of the axis.
 * @param {Histogram} histogram
 * @param {(value: number) => number} scaled
 * @param {{low: number, high: number}} axis
 */
function outOfView([left, width, , encoded], scaled, { low, high }) {
  const bars = [...decodeBytes(encoded)].map((height, bar) => ({ height, place: scaled(left + width * (bar + 0.5)) }));
  const total = (/** @type {typeof bars} */ some) => some.reduce((sum, { height }) => sum + height, 0);
  const [below, above] = [bars.filter(({ place }) => place < low), bars.filter(({ place }) => place > high)];
  const outside = total(below) > total(above) ? below : above;
  const share = Math.round((100 * total(outside)) / total(bars));
  const mean = outside.reduce((sum, { height, place }) => sum + height * place, 0) / total(outside);
  const words = `${share < 100 ? `${share}% of ` : ""}the chains are near ${briefly(Number(mean.toPrecision(3)))}`;
  return share === 0 ? "" : outside === below ? `← ${words}` : `${words} →`;
}

export class HistogramPicture {
  /** @param {Curve[]} curves */
  constructor(curves) {
    this.rows = rowsOf(curves);
    this.names = [...new Set(this.rows.map((row) => row.name))];
    const [low, high] = [Math.min(...this.rows.map((row) => row.low)), Math.max(...this.rows.map((row) => row.high))];
    const label = curves.length > 1 ? "from the mean of π, in its standard deviations" : this.names[0];
    this.axis = { low: low - (high - low) / 50, high: high + (high - low) / 50, label };
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} time on the clock
   */
  draw(canvas, time) {
    const { pen, ...size } = prepare(canvas);
    const frame = frameIn(size, 8);
    const x = drawAxis(pen, frame, this.axis);
    const rowHeight = frame.height / this.rows.length;
    const right = frame.left + frame.width;
    for (const [place, { curve, scaled, stationary, peak, name }] of this.rows.entries()) {
      const base = frame.top + rowHeight * (place + 1);
      const colour = colourOfSize(place, this.rows.length);
      const pixels = (/** @type {Histogram} */ histogram) =>
        outline(histogram).map(([value, density]) => [x(scaled(value)), base - (rowHeight - 2) * Math.min(1, density / peak / HEADROOM)]);
      const within = (/** @type {number[][]} */ points) => points.map(([across, down]) => [Math.max(frame.left, Math.min(right, across)), down]);
      const { histogram } = curve.frames[frameAt(curve, time)];
      line(pen, [frame.left, base, right, base], COLOURS.zero, 1);
      tracePath(pen, histogram ? within(pixels(histogram)) : []);
      pen.fillStyle = `${colour}b0`;
      pen.fill();
      tracePath(pen, stationary ? within(pixels(stationary)) : []);
      pen.strokeStyle = COLOURS.ink;
      pen.lineWidth = 1.3;
      pen.stroke();

      const label = [this.rows.length > 1 ? curve.label : "", this.names.length > 1 ? name : ""].filter(Boolean).join(": ");
      const isCut = [histogram, stationary].some((each) => each && each[2] > HEADROOM * peak);
      const beyond = histogram ? outOfView(histogram, scaled, this.axis) : "";
      // The label stands on the side away from π.
      const isPiLeft = x(scaled(curve.statistic?.mean ?? 0)) < frame.left + frame.width / 2;
      const words = [label, beyond || (isCut ? "cut at the top" : "")].filter(Boolean).join(": ");
      pen.fillStyle = COLOURS.ink;
      pen.textAlign = isPiLeft ? "right" : "left";
      pen.fillText(words, isPiLeft ? right : frame.left, base - rowHeight / 2 + 4, 0.75 * frame.width);
    }
  }
}
