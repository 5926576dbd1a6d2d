/** Where typing starts and ends: that decides the steps of Undo, and when a field's value may be complained of. */
import { announce, endGesture, state } from "./store.js";

const PAUSE_MILLISECONDS = 1000;

let lastInput = { time: 0, wasKeystroke: false };

/** @param {InputEvent} event */
function beforeInput({ target, inputType, timeStamp: time, isComposing }) {
  const { selectionStart, selectionEnd, id } = /** @type {HTMLInputElement} */ (target);
  const wasKeystroke = !/Paste|Drop|Cut|Drag/.test(inputType);
  const replaces = selectionStart !== selectionEnd && !isComposing;
  const paused = time - lastInput.time > PAUSE_MILLISECONDS && !state.withheld;
  if (!wasKeystroke || !lastInput.wasKeystroke || replaces || paused) endGesture();
  lastInput = { time, wasKeystroke };
  state.typing = id !== "json";
}

function finish() {
  endGesture();
  state.typing = false;
  /* The preview is drawn again, and this time its problem is shown. */
  if (state.withheld) announce("time");
}

/** @param {KeyboardEvent} event */
function afterKey({ key, target }) {
  const inOneLine = target instanceof HTMLInputElement;
  if (inOneLine && ["Enter", "ArrowUp", "ArrowDown"].includes(key)) finish();
}

export function startTyping() {
  addEventListener("beforeinput", beforeInput);
  addEventListener("change", finish);
  addEventListener("focusout", finish);
  addEventListener("keyup", afterKey);
}
