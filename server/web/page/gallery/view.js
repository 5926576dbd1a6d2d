/** All that the gallery shows, which is held in its address so that any view can be sent as a link. */
import { queryOf } from "../shared/daemon.js";

/** Each parameter, and what it is when absent. */
export const DEFAULTS = {
  folder: "",
  search: "",
  asset: "",
  zoom: "",
  channel: "rgba",
  alpha: "",
  blend: "normal",
  blending: "srgb",
  backdrop: "",
  over: "",
  columns: "",
  rows: "",
  fps: "",
  frame: "",
  show: "asset",
  against: "",
  split: "0.5",
};

/** @typedef {typeof DEFAULTS} View */

/** Browsers limit how often the address may be rewritten. */
const SETTLE_MILLISECONDS = 100;

const changes = new EventTarget();
let settling = 0;

/** @returns {View} */
function viewInAddress() {
  const query = new URLSearchParams(location.search);
  const values = Object.entries(DEFAULTS).map(([name, preset]) => [name, query.get(name) ?? preset]);
  return Object.fromEntries(values);
}

export let view = viewInAddress();

/** @param {Partial<View>} parts The address of the present view with these changes. */
export function hrefOf(parts = {}) {
  const stated = Object.entries({ ...view, ...parts }).filter(
    ([name, value]) => value !== DEFAULTS[/** @type {keyof View} */ (name)],
  );
  const query = queryOf(Object.fromEntries(stated)).replaceAll("%2F", "/");
  return query ? `gallery?${query}` : "gallery";
}

function writeAddress() {
  clearTimeout(settling);
  history.replaceState(null, "", hrefOf());
}

/** @param {() => void} listener */
export const onView = (listener) => changes.addEventListener("change", listener);

/** @param {Partial<View>} parts Changes the view without a step for Back. */
export function adjust(parts) {
  view = { ...view, ...parts };
  clearTimeout(settling);
  settling = setTimeout(writeAddress, SETTLE_MILLISECONDS);
  changes.dispatchEvent(new Event("change"));
}

/** @param {Partial<View>} parts Changes the view as a link would. */
export function go(parts) {
  writeAddress();
  history.pushState(null, "", hrefOf(parts));
  adjust(parts);
}

addEventListener("popstate", () => adjust(viewInAddress()));
