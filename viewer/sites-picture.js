// The mean of each site: a profile along a line, or shades on a grid.

import { drawAxis, drawLevels, frameIn, tracePath } from "./axes.js";
import { COLOURS, prepare } from "./canvas.js";
import { drawGrid } from "./grid-picture.js";

/** @import { Sites } from "./result.js" */

/** From a site that is always 0, over white, to one that is always 1. */
const ENDS = [[213, 94, 0], [0, 114, 178]];
export const SHADES = Array.from({ length: 256 }, (_, mean) => {
  const strength = Math.abs(mean / 127.5 - 1);
  const channels = ENDS[Number(mean > 127)].map((channel) => Math.round(245 + strength * (channel - 245)));
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
});

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Sites} sites
 * @param {Uint8Array} means of one frame
 */
export function drawSites(canvas, { columns, rows, length, values }, means) {
  const { pen, ...size } = prepare(canvas);
  if (rows > 1) {
    const grid = { sites: means.length, columns, palette: SHADES, shade: (/** @type {number} */ site) => means[site], highlight: null };
    drawGrid(pen, { left: 0, top: 4, width: size.width, height: size.height - 8 }, grid);
    return;
  }
  const frame = frameIn(size, 8 + Math.max(...values.map((value) => pen.measureText(value).width)));
  const y = drawLevels(pen, frame, [values[0], "", values[1]]);
  const x = drawAxis(pen, frame, { low: 0.5, high: length + 0.5, label: "site" });
  const tops = [...means].flatMap((mean, cell) => [cell, cell + 1].map((side) => [x(0.5 + (side * length) / columns), y(mean / 255)]));
  tracePath(pen, [[x(0.5), y(0)], ...tops, [x(length + 0.5), y(0)]]);
  pen.fillStyle = `${COLOURS.vertex}b0`;
  pen.fill();
}
