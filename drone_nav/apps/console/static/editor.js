// Edits the scene: by dragging, through the form, and from a file.

import { postJson } from "./client.js";
import { getElement } from "../common/dom.js";
import { clampToArena, computeDistances, findFreePoint, getExtent, listLabels, listObjects } from "./scene.js";

const PICK_RADIUS_M = 0.4;
const DRAG_THRESHOLD_PX = 5;
const MAX_FILE_MB = 1;

export class SceneEditor {
  #drag = null;
  selectedIndex = 0;

  // `listener` has `onBeforeEdit()`, called once for each undoable edit; `onChange()`, called when
  // the scene or the selection has changed; and `onError(error)`.
  constructor(view, setup, listener) {
    Object.assign(this, { view, setup, listener, scene: setup.scene });
    const { canvas } = view;
    canvas.addEventListener("pointerdown", (event) => this.#beginDrag(event));
    canvas.addEventListener("pointermove", (event) => this.#continueDrag(event));
    canvas.addEventListener("lostpointercapture", () => {
      this.#drag = null;
      listener.onChange();
    });
    getElement("selection").addEventListener("change", ({ target }) => this.#select(target.selectedIndex));
    for (const input of getElement("editor").querySelectorAll("input[type=number]")) {
      input.addEventListener("change", () => this.#applyInput(input));
    }
    getElement("add").addEventListener("click", () => this.#addLandmark(getElement("kind").value));
    getElement("remove").addEventListener("click", () => {
      this.#editScene(({ arena }) => arena.landmarks.splice(this.selectedIndex - 1, 1), 0);
    });
    getElement("save").addEventListener("click", () => this.#saveScene());
    getElement("open").addEventListener("click", () => getElement("file").click());
    getElement("file").addEventListener("change", ({ target }) => this.#openScene(target).catch(listener.onError));
  }

  get selectedObject() {
    return listObjects(this.scene)[this.selectedIndex];
  }

  get isDragging() {
    return Boolean(this.#drag?.hasMoved);
  }

  setScene(scene, selectedIndex = 0) {
    this.scene = scene;
    this.#select(selectedIndex);
  }

  #select(index) {
    this.selectedIndex = index;
    this.#updateForm();
    this.listener.onChange();
  }

  #updateForm() {
    const { scene, setup } = this;
    const [width, length] = getExtent(scene);
    const { x, y, yaw_deg, kind } = this.selectedObject;
    const values = { width, length, ceiling: scene.arena.height_m, x, y, yaw_deg, z: scene.start.z ?? setup.defaultHeight };
    for (const [id, value] of Object.entries(values)) getElement(id).value = value;
    const limits = { x: width, y: length, z: Number((scene.arena.height_m - setup.droneRadius).toFixed(3)) };
    for (const [id, max] of Object.entries(limits)) getElement(id).max = max;
    getElement("selection").replaceChildren(...listLabels(scene, setup.names).map((label) => new Option(label)));
    getElement("selection").selectedIndex = this.selectedIndex;
    getElement("z").disabled = Boolean(kind);
    getElement("remove").disabled = !kind;
  }

  // Applies `mutate` to a copy of the scene, so that the undo history keeps the original.
  #editScene(mutate, selectedIndex = this.selectedIndex) {
    if (!this.isDragging) this.listener.onBeforeEdit();
    const scene = structuredClone(this.scene);
    mutate(scene);
    this.setScene(scene, selectedIndex);
  }

  #beginDrag(event) {
    const point = this.view.toWorld(event);
    const distances = computeDistances(this.scene, point);
    const minDistance = Math.min(...distances);
    if (getElement("editor").disabled || minDistance > PICK_RADIUS_M * Math.max(this.view.markerScale, 1)) return;
    this.#select(distances.indexOf(minDistance));
    const { x, y } = this.selectedObject;
    this.#drag = { startEvent: event, offset: [x - point[0], y - point[1]], hasMoved: false };
    this.view.canvas.setPointerCapture(event.pointerId);
  }

  #continueDrag(event) {
    if (!this.#drag) return;
    const { startEvent, offset, hasMoved } = this.#drag;
    const travelPx = Math.hypot(event.clientX - startEvent.clientX, event.clientY - startEvent.clientY);
    if (!hasMoved && travelPx < DRAG_THRESHOLD_PX) return;
    const [x, y] = clampToArena(this.scene, this.view.toWorld(event).map((value, axis) => value + offset[axis]));
    this.#editScene((scene) => {
      this.#drag.hasMoved = true;
      Object.assign(listObjects(scene)[this.selectedIndex], { x, y });
    });
  }

  #applyInput(input) {
    const { id, min, max, valueAsNumber: value } = input;
    if (!input.checkValidity() || Number.isNaN(value)) {
      const range = max ? ` from ${min} to ${max}` : "";
      this.#updateForm();
      this.listener.onError(new Error(`${input.labels[0].textContent.trim()} must be a number${range}.`));
      return;
    }
    this.#editScene((scene) => {
      const [width, length] = getExtent(scene);
      if (id === "width") scene.arena.size_m = [value, length];
      else if (id === "length") scene.arena.size_m = [width, value];
      else if (id === "ceiling") scene.arena.height_m = value;
      else listObjects(scene)[this.selectedIndex][id] = value;
      this.#fitObjects(scene);
    });
  }

  // Moves what a smaller arena or a lower ceiling has left outside to the new boundary.
  #fitObjects(scene) {
    const [width, length] = getExtent(scene);
    for (const object of listObjects(scene)) Object.assign(object, { x: Math.min(object.x, width), y: Math.min(object.y, length) });
    const maxHeight = scene.arena.height_m - this.setup.droneRadius;
    if ((scene.start.z ?? this.setup.defaultHeight) > maxHeight) scene.start.z = Math.floor(maxHeight * 100) / 100;
  }

  #addLandmark(kind) {
    const [x, y] = findFreePoint(this.scene);
    this.#editScene(({ arena }) => arena.landmarks.push({ kind, x, y, yaw_deg: 0 }), listObjects(this.scene).length);
  }

  #saveScene() {
    const file = new Blob([JSON.stringify(this.scene, null, 1)], { type: "application/json" });
    Object.assign(document.createElement("a"), { download: "scene.json", href: URL.createObjectURL(file) }).click();
  }

  async #openScene(input) {
    const [file] = input.files;
    input.value = "";
    if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`${file.name}: larger than the limit of ${MAX_FILE_MB} MB`);
    const response = await postJson(`scene?${new URLSearchParams({ name: file.name })}`, file);
    const opened = await response.json();
    this.#editScene((scene) => Object.assign(scene, opened), 0);
  }
}
