/** The bar under an asset that moves. It plays as an animated file, and a paused frame is a still. */
import { byId } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { adjust, view } from "./view.js";

export const togglePlaying = () =>
  byId("timeline").hidden || adjust({ frame: view.frame ? "" : byId("moment").value });

/** @param {number} count Of frames. */
export function showPlayback(count) {
  const label = view.frame ? "Play" : "Pause";
  byId("timeline").hidden = count < 2;
  if (byId("play").ariaLabel !== label) byId("play").replaceChildren(icon(label.toLowerCase()));
  Object.assign(byId("play"), { ariaLabel: label, title: `${label} (Space)` });
  Object.assign(byId("moment"), { max: count, value: view.frame || byId("moment").value });
  byId("clock").textContent = view.frame ? `${view.frame} / ${count}` : `${count} frames`;
}

export function startPlayback() {
  byId("play").onclick = togglePlaying;
  byId("moment").oninput = () => adjust({ frame: byId("moment").value });
}
