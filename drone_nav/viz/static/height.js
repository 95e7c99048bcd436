// A chart of the drone's height against time.

import { TRAIL_COLOUR } from "./arena.js";

const [WIDTH_PX, HEIGHT_PX, PADDING_PX, LABEL_WIDTH_PX] = [800, 100, 12, 130];

// Draws `heights` (metres, one for each decision) between the floor and `ceilingM`, and marks the
// fractional index `step`. Returns the height there.
export function drawHeightProfile(canvas, heights, step, ceilingM) {
  Object.assign(canvas, { width: WIDTH_PX, height: HEIGHT_PX });
  const context = canvas.getContext("2d");
  const maxHeight = heights.reduce((highest, height) => Math.max(highest, height), ceilingM);
  const toPixels = (index, height) => [
    LABEL_WIDTH_PX + (index / Math.max(heights.length - 1, 1)) * (WIDTH_PX - LABEL_WIDTH_PX - PADDING_PX),
    HEIGHT_PX - PADDING_PX - (height / maxHeight) * (HEIGHT_PX - 2 * PADDING_PX),
  ];
  const strokePath = (points, strokeStyle, lineWidth) => {
    context.beginPath();
    for (const point of points) context.lineTo(...point);
    Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round" }).stroke();
  };

  context.fillStyle = "#20262d";
  context.fillRect(0, 0, WIDTH_PX, HEIGHT_PX);
  for (const level of [0, ceilingM]) {
    const [column, row] = toPixels(0, level);
    strokePath([[column, row], [WIDTH_PX - PADDING_PX, row]], "#69737e", 2);
  }
  strokePath(heights.map((height, index) => toPixels(index, height)), TRAIL_COLOUR, 4);

  const [before, after] = [heights[Math.floor(step)], heights[Math.ceil(step)]];
  const height = Math.max(before + (after - before) * (step % 1), 0);
  context.beginPath();
  context.arc(...toPixels(step, height), 8, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: "#fff", font: "22px system-ui, sans-serif" }).fill();
  context.fillText("Height", PADDING_PX, 40);
  context.font = "600 28px system-ui, sans-serif";
  context.fillText(`${height.toFixed(2)} m`, PADDING_PX, 76);
  return height;
}
