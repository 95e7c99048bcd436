// Renders the status line, the plan, the camera and the maps.

import { createElement, getElement } from "../common/dom.js";

const TARGET_COLOURS = ["#ffe14d", "#7fe3ff", "#ffb0e6", "#b9f58c", "#ffc38a", "#d2c2ff"];
const getTargetColour = (index) => TARGET_COLOURS[index % TARGET_COLOURS.length];

export function drawTargets(view, targets) {
  targets.forEach((point, index) => point && view.drawRing(point, 0.36 + 0.03 * index, getTargetColour(index)));
}

// `status` has `text`, `isError` and, for a refusal, the `instruction` and the `words` at fault.
export function renderStatus({ text, isError = false, instruction = "", words = "" }) {
  const children = [text];
  const index = words ? instruction.indexOf(words) : -1;
  if (index >= 0 && words !== instruction) {
    const [before, after] = [instruction.slice(0, index), instruction.slice(index + words.length)];
    children.push(" ", createElement("q", before, createElement("mark", words), after));
  }
  const [element, content] = [getElement("status"), createElement("span", ...children)];
  element.classList.toggle("error", isError);
  // A screen reader announces every change to a live region.
  if (element.textContent !== content.textContent) element.replaceChildren(content);
}

function describeTargets(targets) {
  const marks = targets.map((point, index) => {
    const mark = createElement("mark", point ? `at (${point.map((value) => value.toFixed(1)).join(", ")})` : "not yet found");
    mark.style.background = getTargetColour(index);
    return mark;
  });
  return createElement("small", ...marks);
}

// Lists the steps of the plan that `decision` belongs to, and marks the current one.
export function renderPlan({ plan, stepIndex, targets }) {
  const items = plan.map(({ description, text }, index) => {
    const item = createElement("li", description);
    if (text) item.append(createElement("small", createElement("q", text)));
    if (index === Math.min(stepIndex, plan.length - 1)) {
      item.setAttribute("aria-current", "step");
      item.append(describeTargets(targets));
    }
    return item;
  });
  const list = getElement("plan");
  list.replaceChildren(...items);
  const current = list.querySelector("[aria-current]");
  if (current) list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
}

export function renderPerception({ images, unseen }) {
  const panel = getElement("perception");
  panel.querySelectorAll("img").forEach((image, index) => (image.src = images[index]));
  panel.querySelectorAll(".unseen-mass").forEach((caption, index) => {
    caption.textContent = unseen ? `${Math.round(100 * unseen[index])}% not yet seen` : "none, as this step is exact";
  });
}
