// Names beside their vertices, whole and apart from each other.

import { COLOURS } from "./canvas.js";

/** @import { Box } from "./canvas.js" */
/** @import { Places } from "./layout.js" */

const LABEL_HEIGHT = 13;
/** The sides of a vertex on which its name may stand, the best first. */
const SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [1, 1], [-1, -1], [-1, 1]];

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
  return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
}

/**
 * Writes some vertices' names, in the order given. One that finds no room is left out; pointing shows it.
 * @param {CanvasRenderingContext2D} pen
 * @param {Box} frame
 * @param {Places} pixels
 * @param {string[]} names
 * @param {number[]} chosen
 * @param {Box[]} arrowheads which no name may hide
 */
export function writeNames(pen, frame, { x, y }, names, chosen, arrowheads) {
  const taken = chosen.map((i) => ({ left: x[i] - 5, top: y[i] - 5, width: 10, height: 10 }));
  // A name has a white rim.
  taken.push(...arrowheads.map(({ left, top, width, height }) => ({ left: left - 2, top: top - 1, width: width + 4, height: height + 2 })));
  pen.textBaseline = "top";
  pen.textAlign = "left";
  pen.lineJoin = "round";
  for (const i of chosen) {
    const width = pen.measureText(names[i]).width;
    const place = (/** @type {number[]} */ [across, down], /** @type {number} */ gap) => {
      const left = x[i] + across * (gap + width / 2) - width / 2;
      const top = y[i] + down * (gap + LABEL_HEIGHT / 2) - LABEL_HEIGHT / 2;
      return {
        left: Math.max(frame.left, Math.min(frame.left + frame.width - width, left)),
        top: Math.max(frame.top, Math.min(frame.top + frame.height - LABEL_HEIGHT, top)),
        width,
        height: LABEL_HEIGHT,
      };
    };
    const candidates = [8, 13, 18].flatMap((gap) => SIDES.map((side) => place(side, gap)));
    const box = candidates.find((candidate) => !taken.some((other) => overlap(candidate, other)));
    if (!box || width > frame.width) continue;
    taken.push(box);
    pen.strokeStyle = "#ffffffd0";
    pen.lineWidth = 3;
    pen.strokeText(names[i], box.left, box.top);
    pen.fillStyle = COLOURS.ink;
    pen.fillText(names[i], box.left, box.top);
  }
}
