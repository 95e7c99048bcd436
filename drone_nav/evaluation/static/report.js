// The report's table of flights, and the panel that plays the selected one.

import { loadSprites, renderBackground } from "./background.js";
import { createElement, getElement } from "./dom.js";
import { FlightPlayer } from "./player.js";

const PAGE_SIZE = 50;
const collator = new Intl.Collator("en", { numeric: true });
const data = JSON.parse(getElement("data").textContent);
const rows = data.rows.map((values, index) => ({ index, ...Object.fromEntries(data.fields.map((name, column) => [name, values[column]])) }));
const headers = [...document.querySelectorAll("#flights th")];
const player = new FlightPlayer(data.settings);
const resources = Promise.all([decompressJson(data.geometry), loadSprites(data.sprites)]);
const state = { sortKey: "success", direction: 1, page: 0, matches: [], selected: null };

function decompressJson(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function createMark({ success }) {
  return Object.assign(createElement("b", success ? "✓ Pass" : "✗ Fail"), { className: success ? "pass" : "error" });
}

function createRow(row) {
  const cells = headers.map(({ dataset: { key, digits } }) => {
    if (key === "success") return createElement("td", createMark(row));
    if (key === "id") return createElement("td", createElement("button", row.id));
    if (digits) return Object.assign(createElement("td", row[key].toFixed(digits)), { className: "number" });
    return createElement("td", createElement("div", row[key]));
  });
  const element = createElement("tr", ...cells);
  element.dataset.index = row.index;
  element.addEventListener("click", () => selectRow(row));
  return element;
}

function markSelectedRow() {
  for (const element of getElement("rows").children) {
    element.ariaCurrent = String(element.dataset.index === String(state.selected?.index));
  }
}

function showPage(page) {
  const [first, count] = [page * PAGE_SIZE, state.matches.length];
  const shown = state.matches.slice(first, first + PAGE_SIZE);
  state.page = page;
  getElement("rows").replaceChildren(...shown.map(createRow));
  getElement("count").textContent = count ? `${first + 1} to ${first + shown.length} of ${count}` : "No flight matches.";
  getElement("previous").disabled = !page;
  getElement("next").disabled = first + PAGE_SIZE >= count;
  getElement("flights").parentElement.scrollTop = 0;
  markSelectedRow();
}

function compareRows(first, second) {
  const [a, b] = [first[state.sortKey], second[state.sortKey]];
  // Among passes, those that left the route come first.
  const tieBreak = state.sortKey === "success" ? first.followed - second.followed : 0;
  return state.direction * ((typeof a === "string" ? collator.compare(a, b) : a - b) || tieBreak);
}

function updateTable() {
  const [outcome, cause, tagIndex, search] = ["outcome", "cause", "tag", "search"].map((id) => getElement(id).value);
  const query = search.trim().toLowerCase();
  const isMatch = (row) =>
    (!outcome || row.success === (outcome === "pass")) &&
    (!cause || row.cause === cause) &&
    (!tagIndex || row.tags.includes(Number(tagIndex))) &&
    (!query || [row.id, row.instruction, row.evidence].some((text) => text.toLowerCase().includes(query)));
  state.matches = rows.filter(isMatch).sort(compareRows);
  for (const header of headers) {
    header.ariaSort = header.dataset.key === state.sortKey ? (state.direction > 0 ? "ascending" : "descending") : null;
  }
  showPage(0);
}

// Quotes for a POSIX shell, or for PowerShell if the report's path has a drive letter.
function formatReplayCommand(id) {
  const path = location.protocol === "file:" ? decodeURIComponent(new URL(".", location).pathname).slice(0, -1) : "RUN";
  const isWindows = /^\/[A-Z]:/i.test(path);
  const escapeQuotes = (text) => (isWindows ? text.replace(/['‘-‛]/g, "$&$&") : text.replaceAll("'", "'\\''"));
  const quote = (text) => (/^[\w./:-]+$/.test(text) ? text : `'${escapeQuotes(text)}'`);
  return `drone-nav replay ${quote(isWindows ? path.slice(1) : path)} ${id.startsWith("-") ? "-- " : ""}${quote(id)}`;
}

async function selectRow(row) {
  state.selected = row;
  markSelectedRow();
  const [{ arenas, flights }, sprites] = await resources;
  const flight = flights[row.index];
  getElement("hint").hidden = true;
  getElement("details").hidden = false;
  getElement("title").replaceChildren(createMark(row), " ", row.id);
  getElement("instruction").textContent = row.instruction;
  getElement("evidence").replaceChildren(...(row.cause ? [createElement("b", `Likely cause: ${row.cause}.`), ` Evidence: ${row.evidence}.`] : []));
  getElement("plan").replaceChildren(...flight.plan.map(({ description }) => createElement("li", description)));
  getElement("plan-panel").hidden = !flight.plan.length;
  getElement("command").textContent = formatReplayCommand(row.id);
  player.view.background = renderBackground(arenas[flight.arena], data.settings.margin, sprites);
  player.load(arenas[flight.arena], flight);
  getElement("viewer").scrollIntoView({ block: "nearest" });
}

for (const header of headers) {
  header.addEventListener("click", () => {
    const sortKey = header.dataset.key;
    Object.assign(state, { sortKey, direction: sortKey === state.sortKey ? -state.direction : 1 });
    updateTable();
  });
}
getElement("filters").addEventListener("input", updateTable);
getElement("previous").addEventListener("click", () => showPage(state.page - 1));
getElement("next").addEventListener("click", () => showPage(state.page + 1));
updateTable();
