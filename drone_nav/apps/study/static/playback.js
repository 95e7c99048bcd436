// Plays a page's flight: overhead, as a height profile and through the onboard camera.

import { ArenaView } from "../common/arena.js";
import { drawHeightProfile } from "../common/height.js";

const PLAYBACK_RATE = 2;
const [arenaCanvas, heightCanvas, cameraCanvas, slider, clock] = ["arena", "height", "camera", "time", "clock"].map(
  (id) => document.getElementById(id),
);
export const flight = JSON.parse(arenaCanvas.dataset.flight);
const { extent, ceiling, margin, period, poses } = flight;
export const heights = heightCanvas && poses.map((pose) => pose[3]);
const view = new ArenaView(arenaCanvas, extent, margin, poses);
// Leave room for the drone's arrow wherever it is outside the arena.
const outsidePoses = poses.filter(([x, y]) => Math.min(x, y, extent[0] - x, extent[1] - y) < 0);
const arrowBounds = outsidePoses.flatMap(([x, y]) => [45, 225].map((angleDeg) => view.offsetPoint([x, y, 0], angleDeg, 0.3)));
view.setViewport(extent, margin, arrowBounds);
const lastStep = poses.length - 1;
const cameraFrames = cameraCanvas && Object.assign(new Image(), { src: cameraCanvas.dataset.image });

// Loads the images, and only then enables the page's controls. `drawOverlay(view, step)` draws
// the flight up to a fractional index into its poses.
export async function startPlayback(drawOverlay) {
  try {
    const images = [...document.images, cameraFrames].filter(Boolean);
    await Promise.all([view.loadBackground(arenaCanvas.dataset.image), ...images.map((image) => image.decode())]);
  } catch {
    for (const element of document.querySelectorAll("canvas, #clock")) element.hidden = true;
    document.getElementById("load-error").hidden = false;
    return;
  }
  let startTimeMs = null;

  function drawFrame() {
    const step = Number(slider.value);
    view.drawBackground();
    drawOverlay(view, step);
    if (heights) drawHeightProfile(heightCanvas, heights, step, ceiling);
    cameraCanvas?.getContext("2d").drawImage(cameraFrames, 0, -Math.round(step) * cameraCanvas.height);
    clock.textContent = `${(step * period).toFixed(1)} s${step === lastStep ? ", the end" : ""}`;
  }

  function advanceAnimation(timeMs) {
    if (startTimeMs === null) return;
    slider.value = Math.min((Math.max(timeMs - startTimeMs, 0) / 1000 / period) * PLAYBACK_RATE, lastStep);
    drawFrame();
    if (Number(slider.value) < lastStep) requestAnimationFrame(advanceAnimation);
  }

  function restartAnimation() {
    startTimeMs = performance.now();
    requestAnimationFrame(advanceAnimation);
  }

  document.getElementById("replay").addEventListener("click", restartAnimation);
  slider.addEventListener("input", () => {
    startTimeMs = null;
    drawFrame();
  });
  slider.value = lastStep;
  drawFrame();
  for (const fieldset of document.querySelectorAll("fieldset[disabled]")) fieldset.disabled = false;
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) restartAnimation();
}
