// What all pictures draw with.

/** @typedef {{left: number, top: number, width: number, height: number}} Box */

/** Okabe and Ito's colours, which stay distinct under colour blindness. */
export const COLOURS = {
  proposed: "#e69f00",
  accepted: "#009e73",
  rejected: "#d55e00",
  held: "#777777",
  vertex: "#0072b2",
  second: "#cc79a7",
  zero: "#c9d6e0",
  ink: "#222222",
};

/**
 * Clears a canvas, and gives it the resolution of the screen.
 * @param {HTMLCanvasElement} canvas
 */
export function prepare(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  // The browser may move a canvas that is read often to another renderer, which would change the picture.
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  return { pen, width, height };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} ends x and y of one end, then of the other
 * @param {string} colour
 * @param {number} width
 * @param {number[]} dashes
 */
export function line(pen, [x0, y0, x1, y1], colour, width, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
  pen.stroke();
  pen.setLineDash([]);
}

/**
 * The head of an arc, which stops short of the vertex that it points to.
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} ends
 * @param {string} colour
 * @param {number} size
 * @param {number} gap
 * @returns {Box} the room that it takes
 */
export function arrowhead(pen, [x0, y0, x1, y1], colour, size, gap) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const corners = [[gap, 0], [gap + size, 0.4 * size], [gap + size, -0.4 * size]];
  const x = corners.map(([back, aside]) => x1 - back * Math.cos(angle) + aside * Math.sin(angle));
  const y = corners.map(([back, aside]) => y1 - back * Math.sin(angle) - aside * Math.cos(angle));
  pen.fillStyle = colour;
  pen.beginPath();
  for (const corner of corners.keys()) pen.lineTo(x[corner], y[corner]);
  pen.fill();
  const [left, top] = [Math.min(...x), Math.min(...y)];
  return { left, top, width: Math.max(...x) - left, height: Math.max(...y) - top };
}
