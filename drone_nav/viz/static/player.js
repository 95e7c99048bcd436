// Plays back one flight, in the elements #arena, #height-profile, #play, #time and #clock.

import { ArenaView } from "./arena.js";
import { getElement } from "./dom.js";
import { drawHeightProfile } from "./height.js";

const PLAYBACK_SPEED = 2;

export class FlightPlayer {
  // `settings` is from `encode_player_settings`. `onDraw` is called with each index that is drawn.
  constructor(settings, onDraw = () => {}) {
    Object.assign(this, { settings, onDraw, step: 0, animation: null });
    this.view = new ArenaView(getElement("arena"), [1, 1], settings.margin);
    getElement("play").addEventListener("click", () => (this.animation ? this.pause() : this.play()));
    getElement("time").addEventListener("input", ({ target }) => {
      this.step = target.valueAsNumber;
      this.pause();
    });
  }

  // `arena` is from `encode_arena`, and `flight` from `encode_flight`.
  load(arena, flight) {
    Object.assign(this, { arena, flight, step: 0, lastStep: flight.poses.length - 1 });
    this.view.setViewport(arena.extent, this.settings.margin, [...flight.poses, ...flight.path]);
    getElement("height-profile").hidden = flight.poses[0].length < 4;
    getElement("time").max = this.lastStep;
    getElement("time").disabled = getElement("play").disabled = !this.lastStep;
    this.play();
  }

  play() {
    cancelAnimationFrame(this.animation);
    const [firstStep, startMs] = [this.step < this.lastStep ? this.step : 0, performance.now()];
    const advance = () => {
      const elapsedSteps = (PLAYBACK_SPEED * (performance.now() - startMs)) / (1000 * this.settings.period);
      this.step = Math.min(firstStep + elapsedSteps, this.lastStep);
      this.animation = this.step < this.lastStep ? requestAnimationFrame(advance) : null;
      this.draw();
    };
    advance();
  }

  pause() {
    cancelAnimationFrame(this.animation);
    this.animation = null;
    this.draw();
  }

  drawReference() {
    const { view, flight, settings } = this;
    Object.assign(view.context, { strokeStyle: "rgba(255, 40, 200, .45)", lineWidth: 3, lineJoin: "round" });
    view.tracePath(flight.poses);
    view.context.stroke();
    if (!flight.path.length) return;
    Object.assign(view.context, { strokeStyle: "#fff", lineWidth: 4 });
    view.tracePath(flight.path);
    view.context.stroke();
    view.drawRing(flight.path.at(-1), settings.goalRadius / view.markerScale, "#fff");
  }

  draw() {
    const { view, arena, flight, step, settings } = this;
    const [index, profile] = [Math.floor(step), getElement("height-profile")];
    view.drawBackground();
    this.drawReference();
    for (const [x, y, , name] of arena.landmarks) view.drawLabel([x, y], name);
    view.drawArrow(flight.poses[0], "#fff");
    view.drawFlight(flight.poses, step, settings.fov);
    if (!profile.hidden) drawHeightProfile(profile, flight.poses.map((pose) => pose[3]), step, arena.ceiling);
    const [x, y] = flight.poses[index];
    getElement("time").value = index;
    getElement("clock").textContent = `${(index * settings.period).toFixed(1)} s, (${x.toFixed(2)}, ${y.toFixed(2)})`;
    getElement("play").textContent = this.animation ? "Pause" : "Play";
    this.onDraw(index);
  }
}
