// Sites as a grid of pixels, row by row.

/** @import { Box } from "./canvas.js" */

/**
 * @typedef {object} Grid
 * @property {number} sites
 * @property {number} columns
 * @property {string[]} palette colours as #rrggbb
 * @property {(site: number) => number} shade a place in the palette
 * @property {{sites: number[], colour: string} | null} highlight
 */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Box} frame
 * @param {Grid} grid
 * @returns {(x: number, y: number) => number} the site at a point, or −1
 */
export function drawGrid(pen, frame, { sites, columns, palette, shade, highlight }) {
  const rows = Math.ceil(sites / columns);
  const channels = palette.map((colour) => [...[1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)), 255]);
  const image = new ImageData(columns, rows);
  for (let site = 0; site < sites; site++) image.data.set(channels[shade(site)], 4 * site);
  const layer = new OffscreenCanvas(columns, rows);
  layer.getContext("2d")?.putImageData(image, 0, 0);

  const side = Math.min(frame.width / columns, frame.height / rows);
  const left = frame.left + (frame.width - side * columns) / 2;
  const top = frame.top + (frame.height - side * rows) / 2;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(layer, left, top, side * columns, side * rows);
  if (highlight) {
    pen.strokeStyle = highlight.colour;
    pen.lineWidth = 3;
    for (const site of highlight.sites) pen.strokeRect(left + side * (site % columns), top + side * Math.floor(site / columns), side, side);
  }

  return (x, y) => {
    const [column, row] = [x - left, y - top].map((offset) => Math.floor(offset / side));
    const site = row * columns + column;
    return column >= 0 && column < columns && row >= 0 && site < sites ? site : -1;
  };
}
