/** The list of layers: selecting, hiding, reordering, duplicating and removing. */
import { byId, element, icon, say, scrollWithin } from "./dom.js";
import { footprintOf } from "./footprints.js";
import { amountOf, asText, isOff, kindOf, titleOf } from "./scene.js";
import { edit, on, problemPointer, select, selected, state } from "./store.js";

/** @typedef {import("./scene.js").Entry} Entry */

const THUMBNAIL_SHARE = 0.84;

/** @type {() => HTMLLIElement[]} In the order of state.entries. */
const rows = () => [...byId("layers").children];

/** @param {Entry} entry */
const indexOf = ({ layer, siblings }) => siblings.indexOf(layer);

/** @param {import("./scene.js").Layer} layer */
function summaryOf(layer) {
  const opacity = amountOf(layer.opacity);
  const blend = typeof layer.blend === "object" ? "equation" : asText(layer.blend);
  return [kindOf(layer), blend, opacity < 1 && `${Math.round(100 * opacity)}%`].filter(Boolean).join(" · ");
}

/** @param {import("./scene.js").Layer} layer */
function toggle(layer) {
  edit(() => {
    if (isOff(layer.visible)) delete layer.visible;
    else layer.visible = false;
    return layer;
  });
}

/** @param {Entry} entry */
function rowFor({ layer, pointer, groups }) {
  const hidden = isOff(layer.visible);
  const words = element(
    "span",
    {},
    element("span", {}, titleOf(layer)),
    element("small", {}, summaryOf(layer)),
  );
  const thumbnail = element("canvas", { className: "checker", width: 88, height: 68, ariaHidden: "true" });
  const pick = element("button", { className: "pick", onclick: () => select(pointer) }, thumbnail, words);
  const action = hidden ? "Show" : "Hide";
  const onclick = () => toggle(layer);
  const eye = element("button", {
    className: "quiet",
    ariaLabel: `${action} ${titleOf(layer)}`,
    title: action,
    onclick,
  });
  eye.append(icon(hidden ? "hidden" : "shown"));
  const row = element(
    "li",
    { className: hidden ? "unseen" : "", ariaLevel: String(groups.length + 1) },
    pick,
    eye,
  );
  row.style.setProperty("--depth", String(groups.length));
  return row;
}

function showThumbnails() {
  rows().forEach((row, index) => {
    const footprint = footprintOf(state.entries[index].pointer);
    const context = footprint && row.querySelector("canvas")?.getContext("2d");
    if (!footprint || !context) return;
    const { left, top, width, height } = footprint.pixels;
    const room = context.canvas;
    const scale = THUMBNAIL_SHARE * Math.min(room.width / width, room.height / height);
    context.clearRect(0, 0, room.width, room.height);
    context.imageSmoothingQuality = "high";
    const [x, y] = [(room.width - width * scale) / 2, (room.height - height * scale) / 2];
    context.drawImage(footprint.image, left, top, width, height, x, y, width * scale, height * scale);
  });
}

/** Only the selected row is a stop for Tab; the arrow keys lead to the others. */
function showSelection() {
  rows().forEach((row, index) => {
    const isSelected = state.entries[index].pointer === state.selection;
    row.children[0].ariaCurrent = String(isSelected);
    for (const button of row.querySelectorAll("button")) button.tabIndex = isSelected ? 0 : -1;
  });
  const current = byId("layers").querySelector("[aria-current=true]");
  if (current) scrollWithin(byId("layer-scroller"), current, 4);
  const entry = selected();
  byId("raise").ariaDisabled = String(!entry || indexOf(entry) === entry.siblings.length - 1);
  byId("lower").ariaDisabled = String(!entry || indexOf(entry) === 0);
  byId("duplicate").ariaDisabled = byId("remove").ariaDisabled = String(!entry);
}

/** @param {string} button A selector within the row. */
const focusSelected = (button = ".pick") =>
  byId("layers").querySelector(`li:has([aria-current=true]) ${button}`)?.focus();

function showProblem() {
  const place = `${problemPointer()}/`;
  rows().forEach((row, index) =>
    row.classList.toggle("wrong", place.startsWith(`${state.entries[index].pointer}/`)),
  );
}

function showLayers() {
  const focused = byId("layers").querySelector(":focus");
  byId("layers").replaceChildren(...state.entries.map(rowFor));
  byId("no-layers").hidden = state.entries.length > 0;
  showSelection();
  if (focused) focusSelected(`.${focused.className}`);
}

/**
 * @param {Entry} entry
 * @param {Entry} target
 * @param {boolean} above
 */
function putBeside(entry, target, above) {
  edit(() => {
    entry.siblings.splice(indexOf(entry), 1);
    target.siblings.splice(indexOf(target) + Number(above), 0, entry.layer);
    return entry.layer;
  });
}

/** @param {number} step 1 is up. */
function restack(step) {
  const entry = selected();
  const layer = entry?.siblings[indexOf(entry) + step];
  if (!entry || !layer) return;
  putBeside(entry, { ...entry, layer }, step > 0);
  say(`${titleOf(entry.layer)} is now ${step > 0 ? "above" : "below"} ${titleOf(layer)}.`);
}

function duplicate() {
  const entry = selected();
  if (!entry) return;
  const copy = { ...structuredClone(entry.layer), name: `${titleOf(entry.layer)} copy` };
  edit(() => {
    entry.siblings.splice(indexOf(entry) + 1, 0, copy);
    return copy;
  });
}

function remove() {
  const entry = selected();
  if (!entry) return;
  const index = indexOf(entry);
  edit(() => {
    entry.siblings.splice(index, 1);
    return entry.siblings[Math.max(index - 1, 0)] ?? entry.groups.at(-1);
  });
  say(`Removed ${titleOf(entry.layer)}.`);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  if (event.key === "Delete" || event.key === "Backspace") remove();
  else if (!step) return;
  else if (event.altKey) restack(step);
  else {
    const neighbour =
      state.entries[state.entries.findIndex(({ pointer }) => pointer === state.selection) - step];
    if (neighbour) select(neighbour.pointer);
    focusSelected();
  }
  event.preventDefault();
}

/**
 * Marks the gap that a carried row is over.
 * @param {Entry} carried
 * @param {number} y
 */
function gapAt(carried, y) {
  const all = rows();
  const found = all.findIndex((row) => y < row.getBoundingClientRect().bottom);
  const index = found < 0 ? all.length - 1 : found;
  const { top, height } = all[index].getBoundingClientRect();
  const gap = { target: state.entries[index], above: y < top + height / 2 };
  const isItself = [gap.target.layer, ...gap.target.groups].includes(carried.layer);
  for (const row of all) row.classList.remove("above", "below");
  if (!isItself) all[index].classList.add(gap.above ? "above" : "below");
  return isItself ? undefined : gap;
}

/** @param {PointerEvent} press */
function carry(press) {
  const index = rows().findIndex((row) => row.children[0].contains(/** @type {Node} */ (press.target)));
  if (index < 0 || press.button !== 0 || !state.editable) return;
  const [entry, row] = [state.entries[index], rows()[index]];
  /** @type {ReturnType<typeof gapAt>} */
  let gap;
  const held = new AbortController();
  addEventListener(
    "pointermove",
    (event) => {
      gap = gapAt(entry, event.clientY);
      row.classList.toggle("carried", Boolean(gap));
    },
    held,
  );
  const release = (/** @type {Event} */ event) => {
    held.abort();
    for (const other of rows()) other.classList.remove("above", "below", "carried");
    if (gap && event.type === "pointerup") putBeside(entry, gap.target, gap.above);
  };
  addEventListener("pointerup", release, held);
  addEventListener("pointercancel", release, held);
}

export function startLayers() {
  Object.assign(byId("layers"), { onkeydown: onKey, onpointerdown: carry });
  byId("raise").onclick = () => restack(1);
  byId("lower").onclick = () => restack(-1);
  byId("duplicate").onclick = duplicate;
  byId("remove").onclick = remove;
  on(["scene"], showLayers);
  on(["selection"], showSelection);
  on(["result"], showProblem);
  on(["footprints"], showThumbnails);
}
