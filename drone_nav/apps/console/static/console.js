// The console's state and its events. `render` derives the whole page from the state.

import { ArenaView } from "../common/arena.js";
import { drawHeightProfile } from "../common/height.js";
import { postJson, readEvents } from "./client.js";
import { getElement } from "../common/dom.js";
import { SceneEditor } from "./editor.js";
import { drawTargets, renderPerception, renderPlan, renderStatus } from "./panels.js";
import { getExtent, listLabels } from "./scene.js";

const PLAYBACK_SPEED = 2;
const MAX_UNDO_COUNT = 50;
const HINT = { text: "Drag the landmarks and the white arrow, then type an instruction." };
const NO_FLIGHT = { decisions: [], outcome: null };

const setup = JSON.parse(getElement("arena").dataset.setup);
// A draft belongs to the scene and the catalogue that the server started with.
const DRAFT_KEY = JSON.stringify([setup.scene, setup.names]);
const view = new ArenaView(getElement("arena"), getExtent(setup.scene), setup.margin);
const undoStack = [];
const state = {
  flight: NO_FLIGHT, // every decision since the start, and the outcome of the last instruction
  index: 0, // of the decision that is shown
  isPlaying: false,
  hasScrubbed: false,
  request: null, // the AbortController of the flight that is streaming
  error: null, // of the user's last action
  renderedArena: null, // the JSON of the arena whose background was last requested
};

const editor = new SceneEditor(view, setup, {
  onBeforeEdit() {
    pushUndoEntry();
    Object.assign(state, { flight: NO_FLIGHT, index: 0, hasScrubbed: false, error: null });
  },
  onChange() {
    render();
    if (editor.isDragging) return;
    saveDraft();
    updateBackground().catch(showError);
  },
  onError: showError,
});

function updateState(changes) {
  Object.assign(state, changes);
  render();
}

function showError(error) {
  updateState({ error: { text: error.message, isError: true } });
}

function pushUndoEntry() {
  undoStack.push({ scene: editor.scene, flight: state.flight, index: state.index });
  undoStack.splice(0, undoStack.length - MAX_UNDO_COUNT);
}

function undo() {
  const { scene, flight, index } = undoStack.pop();
  Object.assign(state, { flight, index, isPlaying: false, hasScrubbed: false, error: null });
  editor.setScene(scene);
}

// Browsers can forbid storage, and the draft then lasts until the page is reloaded.
function accessStorage(callback) {
  try {
    return callback(sessionStorage);
  } catch {
    return null;
  }
}

function saveDraft() {
  const draft = { scene: editor.scene, instruction: getElement("instruction").value };
  accessStorage((storage) => storage.setItem(DRAFT_KEY, JSON.stringify(draft)));
}

function restoreDraft() {
  const draft = accessStorage((storage) => JSON.parse(storage.getItem(DRAFT_KEY)));
  if (draft && JSON.stringify(draft.scene) !== JSON.stringify(setup.scene)) pushUndoEntry();
  getElement("instruction").value = draft?.instruction ?? "";
  editor.setScene(draft?.scene ?? setup.scene);
}

async function updateBackground() {
  const arena = JSON.stringify(editor.scene.arena);
  if (arena === state.renderedArena) return;
  state.renderedArena = arena;
  const response = await postJson("arena.jpg", JSON.stringify(editor.scene)).catch((error) => {
    state.renderedArena = null;
    throw error;
  });
  const url = URL.createObjectURL(await response.blob());
  if (arena === state.renderedArena) await view.loadBackground(url);
  URL.revokeObjectURL(url);
  render();
}

function getStatus() {
  const { decisions, outcome } = state.flight;
  if (state.error) return state.error;
  if (state.request || state.index < decisions.length - 1) return { text: "In flight." };
  return outcome ?? HINT;
}

function renderArena(decision) {
  const { scene, selectedObject } = editor;
  const poses = state.flight.decisions.map(({ pose }) => pose);
  view.setViewport(getExtent(scene), setup.margin, poses);
  view.drawBackground();
  if (!decision || editor.selectedIndex) view.drawRing([selectedObject.x, selectedObject.y], 0.32, "#fff");
  drawTargets(view, decision?.targets ?? []);
  const [, ...labels] = listLabels(scene, setup.names);
  scene.arena.landmarks.forEach(({ x, y }, index) => view.drawLabel([x, y], labels[index]));
  view.drawArrow([scene.start.x, scene.start.y, scene.start.yaw_deg], "#fff");
  if (!decision) return;
  view.drawFlight(poses, state.index, setup.fov);
  drawHeightProfile(getElement("height-profile"), poses.map((pose) => pose[3]), state.index, scene.arena.height_m);
}

function renderControls(decision) {
  const isStreaming = Boolean(state.request);
  const max = Math.max(state.flight.decisions.length - 1, 0);
  Object.assign(getElement("time"), { max, value: state.index, disabled: !decision });
  getElement("clock").textContent = decision ? `${(state.index * setup.period).toFixed(1)} s` : "";
  getElement("replay").disabled = !decision;
  getElement("cancel").hidden = !isStreaming;
  getElement("editor").disabled = isStreaming;
  getElement("undo").disabled = !undoStack.length;
  // The highlighted button is the one that Enter presses.
  Object.assign(getElement("fly"), { disabled: isStreaming, className: state.hasScrubbed ? "" : "primary" });
  Object.assign(getElement("fly-on"), { disabled: isStreaming || !decision, className: state.hasScrubbed ? "primary" : "" });
}

function render() {
  const decision = state.flight.decisions[state.index];
  getElement("perception").hidden = getElement("height-profile").hidden = !decision;
  getElement("placeholder").hidden = Boolean(decision);
  getElement("plan-panel").hidden = !decision?.plan.length;
  renderStatus(getStatus());
  renderControls(decision);
  renderArena(decision);
  if (!decision) return;
  renderPerception(decision);
  renderPlan(decision);
}

// Flies the instruction after the decisions `earlier`. The flight shown stays until the first new
// decision arrives, so that a refusal or an error loses nothing.
async function streamFlight(earlier, signal) {
  const instruction = getElement("instruction").value;
  const body = JSON.stringify({ instruction, scene: editor.scene, checkpoint: earlier.at(-1)?.checkpoint });
  const flight = { decisions: earlier, outcome: { text: "The flight was interrupted.", isError: true } };
  let plan = [];
  for await (const event of readEvents(await postJson("fly", body, signal))) {
    if (event.type === "plan") plan = event.steps;
    if (event.type === "error") state.error = { text: event.message, isError: true, instruction, words: event.words };
    if (event.type === "end") flight.outcome = { text: event.message, isError: !event.stopped };
    if (event.type === "decision") {
      if (state.flight !== flight) {
        if (state.flight.decisions.length) pushUndoEntry();
        Object.assign(state, { flight, index: earlier.length, isPlaying: true, hasScrubbed: false });
      }
      flight.decisions = [...flight.decisions, { ...event, plan }];
    }
    render();
  }
}

async function startFlight(earlier) {
  const request = new AbortController();
  updateState({ request, error: null, isPlaying: false });
  await streamFlight(earlier, request.signal).catch((error) => request.signal.aborted || showError(error));
  updateState({ request: null });
}

getElement("fly").addEventListener("click", () => startFlight([]));
getElement("fly-on").addEventListener("click", () => startFlight(state.flight.decisions.slice(0, state.index + 1)));
getElement("cancel").addEventListener("click", () => {
  state.request.abort();
  updateState({ index: Math.max(state.flight.decisions.length - 1, 0) });
});
getElement("undo").addEventListener("click", undo);
getElement("instruction").addEventListener("input", saveDraft);
getElement("instruction").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) document.querySelector("button.primary").click();
});
getElement("time").addEventListener("input", ({ target }) => {
  updateState({ index: target.valueAsNumber, isPlaying: false, hasScrubbed: true, error: null });
});
getElement("replay").addEventListener("click", () => {
  updateState({ index: 0, isPlaying: true, hasScrubbed: false, error: null });
});
setInterval(() => {
  if (state.isPlaying && state.index < state.flight.decisions.length - 1) updateState({ index: state.index + 1 });
}, (1000 * setup.period) / PLAYBACK_SPEED);
restoreDraft();
