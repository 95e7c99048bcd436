// Draws on an overhead image of the arena, north up. A point is [x, y] in metres, in the world
// frame, and a pose is [x, y, yaw in degrees, ...].

export const TRAIL_COLOUR = "#ff28c8";
const CANVAS_PX = 800;
const DEFAULT_ARENA_SIZE_M = 4.7;
const OUTSIDE_COLOUR = "#39424b";
const toRadians = (degrees) => (degrees * Math.PI) / 180;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Returns the pose at `step`, a fractional index into `poses`. Yaw takes the shorter arc.
export function interpolatePose(poses, step) {
  const [before, after] = [poses[Math.floor(step)], poses[Math.ceil(step)]];
  const delta = after.map((value, axis) => value - before[axis]);
  delta[2] -= 360 * Math.round(delta[2] / 360);
  return before.map((value, axis) => value + delta[axis] * (step % 1));
}

export class ArenaView {
  constructor(canvas, extent, margin, points = []) {
    Object.assign(this, { canvas, context: canvas.getContext("2d"), background: null });
    this.setViewport(extent, margin, points);
  }

  // Resizes the canvas to show an arena of `extent` [x, y] metres and all of `points`, which may
  // lie outside it. `margin` is the border of the background image, in metres.
  setViewport(extent, margin, points = []) {
    const [low, high] = [[0, 0], [...extent]];
    for (const point of points) {
      for (const axis of [0, 1]) {
        low[axis] = Math.min(low[axis], point[axis]);
        high[axis] = Math.max(high[axis], point[axis]);
      }
    }
    const spans = [0, 1].map((axis) => high[axis] - low[axis] + 2 * margin);
    Object.assign(this, { extent, margin, west: low[0] - margin, north: high[1] + margin });
    this.pixelsPerMetre = CANVAS_PX / Math.max(...spans);
    // Markers are sized in metres for the default arena. This factor keeps their size in pixels.
    this.markerScale = Math.max(...spans) / (DEFAULT_ARENA_SIZE_M + 2 * margin);
    [this.canvas.width, this.canvas.height] = spans.map((span) => Math.round(span * this.pixelsPerMetre));
    this.canvas.style.setProperty("--aspect-ratio", spans[0] / spans[1]);
  }

  // Rejects if `url` is not an image.
  async loadBackground(url) {
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    this.background = image;
  }

  toPixels([x, y]) {
    return [(x - this.west) * this.pixelsPerMetre, (this.north - y) * this.pixelsPerMetre];
  }

  // Returns the point under a pointer `event`.
  toWorld(event) {
    const box = this.canvas.getBoundingClientRect();
    const metresPerCssPixel = this.canvas.width / box.width / this.pixelsPerMetre;
    return [
      this.west + (event.clientX - box.left) * metresPerCssPixel,
      this.north - (event.clientY - box.top) * metresPerCssPixel,
    ];
  }

  // Returns the point `distance` marker metres from `pose`, at `angleDeg` from its heading.
  offsetPoint([x, y, yawDeg], angleDeg, distance) {
    const [length, angle] = [distance * this.markerScale, toRadians(yawDeg + angleDeg)];
    return [x + length * Math.cos(angle), y + length * Math.sin(angle)];
  }

  // Begins a path through `points`, for the caller to stroke or fill.
  tracePath(points) {
    this.context.beginPath();
    for (const point of points) this.context.lineTo(...this.toPixels(point));
  }

  drawBackground() {
    const { context, canvas, extent, margin } = this;
    context.fillStyle = OUTSIDE_COLOUR;
    context.fillRect(0, 0, canvas.width, canvas.height);
    if (!this.background) return;
    const size = extent.map((side) => (side + 2 * margin) * this.pixelsPerMetre);
    context.drawImage(this.background, ...this.toPixels([-margin, extent[1] + margin]), ...size);
  }

  drawArrow(pose, colour = TRAIL_COLOUR) {
    const corners = [[0, 0.19], [138, 0.16], [180, 0.05], [-138, 0.16]];
    this.tracePath(corners.map(([angleDeg, distance]) => this.offsetPoint(pose, angleDeg, distance)));
    this.context.closePath();
    Object.assign(this.context, { fillStyle: colour, strokeStyle: "#000", lineWidth: 2 });
    this.context.fill();
    this.context.stroke();
  }

  // `radius` is in marker metres.
  drawRing(point, radius, colour) {
    this.context.beginPath();
    this.context.arc(...this.toPixels(point), radius * this.markerScale * this.pixelsPerMetre, 0, 2 * Math.PI);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: 4 });
    this.context.stroke();
  }

  // Centres `text` `offsetM` metres south of `point`, or north of it where the canvas ends first.
  // The default offset clears a landmark.
  drawLabel([x, y], text, offsetM = 0.28 + 0.1 * this.markerScale, fontPx = 24) {
    const { context, canvas } = this;
    Object.assign(context, { font: `600 ${fontPx}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
    Object.assign(context, { fillStyle: "#fff", strokeStyle: "#142014", lineWidth: 5, lineJoin: "round" });
    const [halfWidth, halfHeight] = [context.measureText(text).width / 2 + 4, fontPx / 2 + 2];
    const [[column, southRow], [, northRow]] = [y - offsetM, y + offsetM].map((north) => this.toPixels([x, north]));
    const row = southRow > canvas.height - halfHeight ? northRow : southRow;
    const centre = [clamp(column, halfWidth, canvas.width - halfWidth), clamp(row, halfHeight, canvas.height - halfHeight)];
    context.strokeText(text, ...centre);
    context.fillText(text, ...centre);
  }

  // Draws the trail up to the fractional index `step`, and the drone with its field of view.
  drawFlight(poses, step, fovDeg) {
    const pose = interpolatePose(poses, step);
    const arc = Array.from({ length: 13 }, (_, index) => this.offsetPoint(pose, (index / 12 - 0.5) * fovDeg, 1.6));
    this.tracePath([pose, ...arc]);
    this.context.fillStyle = "rgba(255, 255, 255, .25)";
    this.context.fill();
    this.tracePath([...poses.slice(0, Math.floor(step) + 1), pose]);
    Object.assign(this.context, { strokeStyle: TRAIL_COLOUR, lineWidth: 5, lineJoin: "round" });
    this.context.stroke();
    this.drawArrow(pose);
  }
}
