// Vertices and the edges or arcs between them.

import { arrowhead, line } from "./canvas.js";
import { writeNames } from "./labels.js";
import { stretched } from "./layout.js";
import { MOST_NAMED } from "./recording.js";

/** @import { Box } from "./canvas.js" */
/** @import { Places } from "./layout.js" */

/**
 * @typedef {object} Network
 * @property {string[]} names
 * @property {Places} places
 * @property {[number, number][]} edges
 * @property {boolean} isDirected
 * @property {(vertex: number) => {colour: string, isSquare: boolean}} style
 * @property {{vertices: number[], colour: string, isJoined: boolean} | null} highlight one vertex, or a pair
 */

/** Past this many edges, the browser's own lines are too slow for smooth motion. */
const MOST_STROKES = 1500;
const PADDING = 16;
/** How far from a vertex a pointer still means it. */
const REACH = 22;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Box} frame
 * @param {Network} network
 * @returns {(x: number, y: number) => number} the vertex at a point, or −1
 */
export function drawNetwork(pen, frame, { names, places, edges, isDirected, style, highlight }) {
  // The picture may be somewhat wider than high, or higher than wide.
  const [across, down] = [frame.width, frame.height].map((length) => Math.max(10, length / 2 - PADDING));
  const x = stretched(places.x).map((value) => frame.left + frame.width / 2 + Math.min(across, 1.8 * down) * value);
  const y = stretched(places.y).map((value) => frame.top + frame.height / 2 + Math.min(down, 1.8 * across) * value);
  const isSmall = names.length <= MOST_NAMED;
  const radius = isSmall ? 5.5 : 3;

  /** @type {Box[]} */
  const arrowheads = [];
  if (edges.length > MOST_STROKES) {
    paintDensity(pen, frame, { x, y }, edges);
  } else {
    for (const [i, j] of edges) {
      line(pen, [x[i], y[i], x[j], y[j]], "#5a647088", 1);
      if (isDirected) arrowheads.push(arrowhead(pen, [x[i], y[i], x[j], y[j]], "#5a6470", 1.6 * radius, radius));
    }
  }
  const marked = highlight?.vertices ?? [];
  const ends = marked.length === 2 ? marked.flatMap((vertex) => [x[vertex], y[vertex]]) : null;
  if (highlight && ends) line(pen, ends, highlight.colour, 3.5, highlight.isJoined ? [] : [7, 6]);
  for (let vertex = 0; vertex < names.length; vertex++) {
    const { colour, isSquare } = style(vertex);
    pen.beginPath();
    pen.roundRect(x[vertex] - radius, y[vertex] - radius, 2 * radius, 2 * radius, isSquare ? 0 : radius);
    if (highlight && marked.includes(vertex)) {
      pen.strokeStyle = highlight.colour;
      pen.lineWidth = 7;
      pen.stroke();
    }
    pen.fillStyle = colour;
    pen.fill();
  }
  writeNames(pen, frame, { x, y }, names, isSmall ? [...names.keys()] : marked, arrowheads);
  // This one goes on top, since names that made way for it would jump at each step.
  if (highlight && ends && isDirected) arrowhead(pen, ends, highlight.colour, 16, radius);

  return (pointerX, pointerY) => {
    const distances = x.map((value, vertex) => Math.hypot(value - pointerX, y[vertex] - pointerY));
    return distances.indexOf(Math.min(REACH, ...distances));
  };
}

/**
 * Draws many edges by how many of them cross each pixel.
 * @param {CanvasRenderingContext2D} pen
 * @param {Box} frame
 * @param {Places} pixels
 * @param {[number, number][]} edges
 */
function paintDensity(pen, frame, { x, y }, edges) {
  const [width, height] = [frame.width, frame.height].map((length) => Math.max(1, Math.ceil(length)));
  const crossings = new Uint16Array(width * height);
  // The more edges there are, the fewer dots each needs.
  const spacing = Math.max(1, edges.length / 4000);
  for (const [i, j] of edges) {
    const dots = Math.max(Math.abs(x[j] - x[i]), Math.abs(y[j] - y[i]), 1) / spacing;
    const [dx, dy] = [(x[j] - x[i]) / dots, (y[j] - y[i]) / dots];
    for (let dot = 0; dot < dots; dot++) {
      crossings[Math.floor(y[i] - frame.top + dot * dy) * width + Math.floor(x[i] - frame.left + dot * dx)]++;
    }
  }
  const opacity = Math.min(0.3, (400 * spacing) / edges.length);
  const shades = new Uint8Array(64).map((_, count) => 220 * (1 - (1 - opacity) ** count));
  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < crossings.length; pixel++) image.data[4 * pixel + 3] = shades[Math.min(63, crossings[pixel])];
  const layer = new OffscreenCanvas(width, height);
  layer.getContext("2d")?.putImageData(image, 0, 0);
  pen.drawImage(layer, frame.left, frame.top);
}
