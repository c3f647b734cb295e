// The distance over time, and where each size stands on it.

import { drawAxis, drawLevels, frameIn, tracePath } from "./axes.js";
import { COLOURS, line, prepare } from "./canvas.js";
import { colourOfSize, frameAt } from "./result.js";

/** @import { Axis } from "./axes.js" */
/** @import { Scene } from "./result.js" */

/**
 * The axis is logarithmic if every curve has fallen within its first twentieth.
 * @param {Scene} scene
 * @returns {Axis}
 */
export function clockOf({ curves, clock }) {
  const points = curves.flatMap(({ frames, unit }) => frames.map(({ t, tv }) => ({ time: t / unit, tv: tv ?? 1 })));
  const high = Math.max(...points.map(({ time }) => time)) || 1;
  const first = Math.min(...points.map(({ time }) => time || high));
  const isLogarithmic = first < high / 100 && points.every(({ time, tv }) => time < high / 20 || tv < 0.1);
  return { low: isLogarithmic ? first : 0, high, label: clock, isLogarithmic };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {number} time on its clock
 */
export function drawCurves(canvas, scene, time) {
  const { pen, ...size } = prepare(canvas);
  const frame = frameIn(size, 26);
  const y = drawLevels(pen, frame, ["0", "0.5", "1"]);
  const x = drawAxis(pen, frame, clockOf(scene));
  pen.fillStyle = "#77777730";
  pen.fillRect(frame.left, y(Math.min(1, scene.noise ?? 0)), frame.width, frame.height * Math.min(1, scene.noise ?? 0));
  if (scene.cutoff !== null) line(pen, [x(scene.cutoff), y(0), x(scene.cutoff), y(1)], COLOURS.ink, 1, [5, 4]);
  line(pen, [x(time), y(0), x(time), y(1)], COLOURS.rejected, 1.5);

  for (const [place, curve] of scene.curves.entries()) {
    const colour = colourOfSize(place, scene.curves.length);
    const edge = (/** @type {number} */ side) => curve.frames.flatMap(({ t, band }) => (band ? [[x(t / curve.unit), y(band[side])]] : []));
    tracePath(pen, [...edge(0), ...edge(1).reverse()]);
    pen.fillStyle = `${colour}30`;
    pen.fill();
    tracePath(pen, curve.frames.flatMap(({ t, tv }) => (tv === null ? [] : [[x(t / curve.unit), y(tv)]])));
    pen.strokeStyle = pen.fillStyle = colour;
    pen.lineWidth = 2;
    pen.stroke();
    const { t, tv, band } = curve.frames[frameAt(curve, time)];
    if (band) line(pen, [x(t / curve.unit), y(band[0]), x(t / curve.unit), y(band[1])], `${colour}60`, 5);
    pen.beginPath();
    if (tv !== null) pen.arc(x(t / curve.unit), y(tv), 5, 0, 2 * Math.PI);
    pen.fill();
  }
}
