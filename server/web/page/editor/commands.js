/** Undo, Redo and Clear, and the keys that work anywhere on the page. */
import { byId, isModified, takesText } from "../shared/dom.js";
import { saveSceneFile } from "./documents.js";
import { formatJson } from "../shared/format.js";
import { offerScenes } from "./opening.js";
import { remove } from "./stacking.js";
import { begin, on, redo, state, undo } from "./store.js";
import { togglePlaying } from "./timeline.js";

/**
 * Undo is the page's own in text fields too, as the browser's knows nothing of changes made elsewhere.
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined}
 */
function commandFor(event) {
  const { key, target, shiftKey, altKey } = event;
  if (isModified(event))
    return altKey
      ? undefined
      : { z: shiftKey ? redo : undo, y: redo, s: saveSceneFile, o: offerScenes }[key.toLowerCase()];
  if (takesText(target) || !(target instanceof Element)) return undefined;
  if (key === "Delete" || key === "Backspace")
    return target.matches("body, #canvas, #layers *") ? remove : undefined;
  return key === " " && target.matches("#canvas, #moment") ? togglePlaying : undefined;
}

export function startCommands() {
  byId("undo").onclick = undo;
  byId("redo").onclick = redo;
  byId("clear").onclick = () => begin({ text: formatJson({ layers: [] }) });
  addEventListener("keydown", (event) => {
    const command = document.querySelector("dialog[open]") ? undefined : commandFor(event);
    if (command) event.preventDefault();
    command?.();
  });
  on(["scene"], () => {
    byId("undo").ariaDisabled = String(state.past.length === 0);
    byId("redo").ariaDisabled = String(state.future.length === 0);
    for (const fields of document.querySelectorAll(".editing"))
      fields.toggleAttribute("disabled", !state.editable);
  });
}
