import { TRAIL_COLOUR } from "../common/arena.js";
import { keepDraft } from "./draft.js";
import { flight, startPlayback } from "./playback.js";

const CHEVRON_INTERVAL = 4;
const LABEL_OFFSETS = [[0, -0.4], [0, 0.4], [-0.58, 0], [0.58, 0]];
const LANDMARK_RADIUS_M = 0.15;
const { extent, fov, poses, landmarks } = flight;
const [textarea, counter, errorMessage] = ["text", "counter", "error"].map((id) => document.getElementById(id));
const maxLength = Number(textarea.dataset.maxLength);
const countCharacters = () => [...textarea.value.trim()].length;

function updateCounter() {
  const excess = countCharacters() - maxLength;
  counter.textContent = excess > 0 ? `${excess} too many characters` : `${countCharacters()} of ${maxLength} characters`;
  counter.classList.toggle("error", excess > 0);
}

keepDraft(textarea.form);
updateCounter();
textarea.addEventListener("input", () => {
  errorMessage.textContent = "";
  textarea.removeAttribute("aria-invalid");
  updateCounter();
});
textarea.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) textarea.form.requestSubmit();
});
// The server also checks the length, but rejects a very large request without returning its text.
textarea.form.addEventListener("submit", (event) => {
  if (countCharacters() <= maxLength) return;
  event.preventDefault();
  errorMessage.textContent = `That is ${countCharacters()} characters. Please shorten it to ${maxLength}.`;
  textarea.setAttribute("aria-invalid", "true");
  textarea.focus();
});

function drawOutlinedLine(view, points, colour, widthPx) {
  for (const [strokeStyle, lineWidth] of [["#000", widthPx + 3], [colour, widthPx]]) {
    view.tracePath(points);
    Object.assign(view.context, { strokeStyle, lineWidth, lineJoin: "round", lineCap: "round" }).stroke();
  }
}

// Returns the distance from a label at [x, y] to the route and the landmarks, or -Infinity outside
// the arena. Distances along x are halved, since labels are wide.
function computeClearance([x, y]) {
  if (Math.min(x, y, extent[0] - x, extent[1] - y) < 0) return -Infinity;
  const computeDistance = (point) => Math.hypot((point[0] - x) / 2, point[1] - y);
  return Math.min(...poses.map(computeDistance), ...landmarks.map((point) => computeDistance(point) - LANDMARK_RADIUS_M));
}

function drawMarkerLabel(view, [x, y], text) {
  const candidates = LABEL_OFFSETS.map(([east, north]) => [x + east * view.markerScale, y + north * view.markerScale]);
  const position = candidates.reduce((best, point) => (computeClearance(point) > computeClearance(best) ? point : best));
  view.drawLabel(position, text, 0, 32);
}

const movingPoses = poses.filter(([x, y], index) => index && (x !== poses[index - 1][0] || y !== poses[index - 1][1]));
const chevronPoses = movingPoses.slice(0, -2).filter((_, index) => (index + 1) % CHEVRON_INTERVAL === 0);

await startPlayback((view, step) => {
  drawOutlinedLine(view, poses, TRAIL_COLOUR, 5);
  view.drawFlight(poses, step, fov);
  for (const pose of chevronPoses) {
    drawOutlinedLine(view, [view.offsetPoint(pose, 145, 0.11), pose, view.offsetPoint(pose, -145, 0.11)], "#fff", 4);
  }
  view.drawRing(poses.at(-1), 0.25, "#000");
  view.drawRing(poses.at(-1), 0.23, "#fff");
  view.drawArrow(poses[0], "#fff");
  drawMarkerLabel(view, poses[0], "Start");
  drawMarkerLabel(view, poses.at(-1), "End");
});
if (errorMessage.textContent) textarea.focus();
