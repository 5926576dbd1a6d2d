/** The list of layers, from the top down. */
import { byId, element, iconButton, scrollWithin } from "../shared/dom.js";
import { amountOf, asText, isOff } from "../shared/values.js";
import { carry, rows } from "./carrying.js";
import { kindOf, titleOf } from "./scene.js";
import { duplicate, indexOf, remove, restack, toggle, wrap } from "./stacking.js";
import { on, problemPointer, select, selected, state } from "./store.js";
import { thumbnailOf } from "./thumbnails.js";

/** @typedef {import("./scene.js").Entry} Entry */

const THUMBNAIL_SHARE = 0.84;

/** @param {import("./scene.js").Layer} layer */
function summaryOf(layer) {
  const opacity = amountOf(layer.opacity);
  const blend = typeof layer.blend === "object" ? "equation" : asText(layer.blend).slice(0, 100);
  const each = layer.each && `each of ${asText(layer.each)}`;
  return [
    kindOf(layer),
    layer.name && asText(layer.layout),
    each,
    blend,
    opacity < 1 && `${Math.round(100 * opacity)}%`,
  ]
    .filter(Boolean)
    .join(" · ");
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
  const eye = iconButton(hidden ? "hidden" : "shown", `${hidden ? "Show" : "Hide"} ${titleOf(layer)}`, () =>
    toggle(layer),
  );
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
    const image = thumbnailOf(state.entries[index].pointer);
    const context = image && row.querySelector("canvas")?.getContext("2d");
    if (!image || !context) return;
    const { naturalWidth: width, naturalHeight: height } = image;
    const room = context.canvas;
    const scale = THUMBNAIL_SHARE * Math.min(room.width / width, room.height / height);
    context.clearRect(0, 0, room.width, room.height);
    context.imageSmoothingQuality = "high";
    const [x, y] = [(room.width - width * scale) / 2, (room.height - height * scale) / 2];
    context.drawImage(image, x, y, width * scale, height * scale);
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
  for (const id of ["group", "duplicate", "remove"]) byId(id).ariaDisabled = String(!entry);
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
  showThumbnails();
  if (focused) focusSelected(`.${focused.className}`);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  if (!step) return;
  if (event.altKey) restack(step);
  else {
    const neighbour =
      state.entries[state.entries.findIndex(({ pointer }) => pointer === state.selection) - step];
    if (neighbour) select(neighbour.pointer);
    focusSelected();
  }
  event.preventDefault();
}

export function startLayers() {
  Object.assign(byId("layers"), { onkeydown: onKey, onpointerdown: carry });
  byId("raise").onclick = () => restack(1);
  byId("lower").onclick = () => restack(-1);
  byId("group").onclick = wrap;
  byId("duplicate").onclick = duplicate;
  byId("remove").onclick = remove;
  on(["scene"], showLayers);
  on(["selection"], showSelection);
  on(["result"], showProblem);
  on(["thumbnails"], showThumbnails);
}
