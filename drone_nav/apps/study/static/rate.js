import { keepDraft } from "./draft.js";
import { flight, heights, startPlayback } from "./playback.js";

const [NEAR_M, OVERHEAD_M] = [0.9, 0.25];
const DIRECTIONS = ["ahead", "on its left", "behind it", "on its right"];
const { period, fov, landmarks, poses } = flight;
const statements = [...document.querySelectorAll(".statement")];

function describeNearestLandmark([x, y, yawDeg]) {
  const [distance, east, north, name] = landmarks
    .map(([landmarkX, landmarkY, name]) => [Math.hypot(landmarkX - x, landmarkY - y), landmarkX - x, landmarkY - y, name])
    .reduce((nearest, candidate) => (candidate[0] < nearest[0] ? candidate : nearest), [NEAR_M]);
  if (!name) return "no object near";
  const quadrant = Math.round(((Math.atan2(north, east) * 180) / Math.PI - yawDeg) / 90) & 3;
  return `the ${name} ${distance < OVERHEAD_M ? "below it" : DIRECTIONS[quadrant]}`;
}

// Returns the flight in words, for screen readers.
function describeFlight() {
  const phrases = poses.map(describeNearestLandmark);
  const changes = phrases.filter((phrase, index) => phrase !== phrases[index - 1]);
  const route = `The drone has ${changes.join(", then ")}. It ends there after ${(poses.length - 1) * period} seconds.`;
  if (!heights) return route;
  const [first, last, lowest, highest] = [heights[0], heights.at(-1), Math.min(...heights), Math.max(...heights)].map(
    (height) => height.toFixed(1),
  );
  return `${route} Its height is ${first} m at the start, ${last} m at the end, and from ${lowest} to ${highest} m on the way.`;
}

// A digit answers the first unanswered statement, or one that the keyboard has moved the focus to.
let isPointerFocus = false;
const findUnanswered = () => statements.find((statement) => !statement.querySelector(":checked"));

document.addEventListener("pointerdown", () => (isPointerFocus = true));
document.addEventListener("keydown", (event) => {
  if (event.key === "Tab") isPointerFocus = false;
  const isModified = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
  if (isModified || !/^[1-5]$/.test(event.key) || event.target.matches("textarea")) return;
  const statement = (!isPointerFocus && event.target.closest(".statement")) || findUnanswered();
  if (!statement) return;
  statement.querySelectorAll("input")[event.key - 1].click();
  (findUnanswered()?.querySelector("input") ?? document.getElementById("save")).focus();
});

document.getElementById("description").textContent = describeFlight();
keepDraft(document.forms[0]);
await startPlayback((view, step) => {
  for (const [x, y, name] of landmarks) view.drawLabel([x, y], name);
  view.drawArrow(poses[0], "#fff");
  view.drawFlight(poses, step, fov);
});
