// Plays a stored flight, and fetches the camera's frame and the maps of each decision shown.

import { getElement } from "../common/dom.js";
import { FlightPlayer } from "../common/player.js";
import { drawTargets, renderPerception, renderPlan, renderStatus } from "./panels.js";

const { settings, arena, flight, snapshots } = JSON.parse(getElement("arena").dataset.setup);
const outcome = getElement("status").textContent;
let shownIndex = null;

async function showDecision(index) {
  shownIndex = index;
  const decision = { plan: flight.plan, targets: [], ...snapshots[index] };
  renderPlan(decision);
  const images = await fetch(`images/${index}`).then((response) => response.json()).catch(() => null);
  if (index !== shownIndex) return;
  renderStatus(images ? { text: outcome } : { text: "The replay's server is not responding.", isError: true });
  if (images) renderPerception({ ...decision, images });
}

const player = new FlightPlayer(settings, (index) => {
  drawTargets(player.view, snapshots[index]?.targets ?? []);
  if (index !== shownIndex) showDecision(index);
});
await player.view.loadBackground("arena.jpg");
player.load(arena, flight);
