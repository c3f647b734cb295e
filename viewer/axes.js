// Scales whose numbers never touch.

import { COLOURS, line } from "./canvas.js";

/** @import { Box } from "./canvas.js" */

/** @typedef {{low: number, high: number, label: string, isLogarithmic?: boolean}} Axis */

/** The room below a picture for its scale and its label. */
export const AXIS_HEIGHT = 32;
/** The room at its right, for half of the last number. */
const RIGHT_MARGIN = 14;

/** @param {number} value */
export function briefly(value) {
  return value.toLocaleString("en", { maximumSignificantDigits: 6, notation: Math.abs(value) >= 1e7 ? "scientific" : "standard" }).replace("-", "−");
}

/**
 * The room for a picture within a canvas.
 * @param {{width: number, height: number}} canvas
 * @param {number} left the room for what stands at its left
 * @returns {Box}
 */
export function frameIn({ width, height }, left) {
  return { left, top: 6, width: width - left - RIGHT_MARGIN, height: Math.max(1, height - 6 - AXIS_HEIGHT) };
}

/**
 * @param {Axis} axis
 * @param {number} room for this many numbers
 */
function ticks({ low, high, isLogarithmic }, room) {
  if (isLogarithmic) {
    const stride = Math.ceil(Math.log10(high / low) / room);
    return Array.from({ length: 20 }, (_, place) => 10 ** (stride * (place - 6))).filter((tick) => tick >= low && tick <= high);
  }
  const power = 10 ** Math.floor(Math.log10((high - low) / room));
  const step = power * ([1, 2, 5].find((factor) => factor * power * room >= high - low) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => (first + place) * step + 0);
}

/**
 * Draws a scale below a frame.
 * @param {CanvasRenderingContext2D} pen
 * @param {Box} frame
 * @param {Axis} axis
 * @returns {(value: number) => number} where a value lies
 */
export function drawAxis(pen, { left, top, width, height }, axis) {
  const scaled = (/** @type {number} */ value) => (axis.isLogarithmic ? Math.log(Math.max(value, axis.low)) : value);
  const x = (/** @type {number} */ value) => left + (width * (scaled(value) - scaled(axis.low))) / (scaled(axis.high) - scaled(axis.low));
  const bottom = top + height;
  const widest = Math.max(...ticks(axis, 10).map((tick) => pen.measureText(briefly(tick)).width));
  pen.fillStyle = COLOURS.ink;
  pen.textAlign = "center";
  line(pen, [left, bottom, left + width, bottom], COLOURS.held, 1);
  for (const tick of ticks(axis, Math.max(1, Math.min(8, width / (1.5 * widest + 12))))) {
    const half = pen.measureText(briefly(tick)).width / 2;
    line(pen, [x(tick), bottom, x(tick), bottom + 4], COLOURS.held, 1);
    pen.fillText(briefly(tick), Math.max(half, Math.min(left + width + RIGHT_MARGIN - half, x(tick))), bottom + 15);
  }
  pen.fillText(axis.label, left + width / 2, bottom + AXIS_HEIGHT - 3, width);
  return x;
}

/**
 * Draws a scale for values from 0 to 1 at the left of a frame.
 * @param {CanvasRenderingContext2D} pen
 * @param {Box} frame
 * @param {string[]} labels evenly spaced, the lowest first
 * @returns {(value: number) => number} where a value lies
 */
export function drawLevels(pen, { left, top, width, height }, labels) {
  const y = (/** @type {number} */ value) => top + height * (1 - value);
  pen.fillStyle = COLOURS.ink;
  pen.textAlign = "right";
  for (const [place, label] of labels.entries()) {
    const level = y(place / (labels.length - 1));
    line(pen, [left, level, left + width, level], "#e4e8ec", 1);
    pen.fillText(label, left - 4, level + 4);
  }
  return y;
}

/**
 * Begins a path through some points.
 * @param {CanvasRenderingContext2D} pen
 * @param {number[][]} points
 */
export function tracePath(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}
