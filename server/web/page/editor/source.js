/** The JSON editor, with the daemon's complaint marked at its place. */
import { byId, element, scrollWithin } from "../shared/dom.js";
import { folded, unfolded } from "./folding.js";
import { change, on, state } from "./store.js";
import { rangeOfColumn, rangeOfPointer, tokenize } from "./tokens.js";

/** @typedef {import("./tokens.js").Range} Range */

/** More than this would make typing slow; such a scene has only its error coloured. */
const MAX_COLOURED_TOKENS = 10_000;

/** Three lines stay in sight beside one that is scrolled to. */
const CONTEXT_PIXELS = 60;

/** The text as the editor has it. */
let shown = "";

/** @type {import("./tokens.js").Token[]} */
let tokens = [];

/** @type {Range | undefined} */
let wrong;

/** @type {(range: Range | undefined, start: number, end: number) => boolean} */
const touches = (range, start, end) => range !== undefined && range.start < end && start < range.end;

function paint() {
  const chosen = state.editable ? rangeOfPointer(tokens, state.selection) : undefined;
  const lines = document.createDocumentFragment();
  let at = 0;
  let next = 0;
  for (const { length } of shown.split("\n")) {
    const end = at + length;
    const className = touches(wrong, at, end + 1) ? "wrong" : touches(chosen, at, end) ? "chosen" : "";
    const line = lines.appendChild(element("div", { className }));
    for (; tokens[next]?.start < end; next++) {
      const token = tokens[next];
      const isWrong = touches(wrong, token.start, token.end);
      if (!isWrong && (token.kind === "mark" || tokens.length > MAX_COLOURED_TOKENS)) continue;
      line.append(
        shown.slice(at, token.start),
        element("span", { className: isWrong ? "wrong" : token.kind }, token.text),
      );
      at = token.end;
    }
    line.append(shown.slice(at, end));
    at = end + 1;
  }
  byId("lines").replaceChildren(lines);
}

/** Never scrolls from under the caret. */
function reveal() {
  const editor = byId("editor");
  const line = editor.querySelector("div.wrong") ?? editor.querySelector("div.chosen");
  if (line && document.activeElement !== byId("json")) scrollWithin(editor, line, CONTEXT_PIXELS);
}

/** @param {import("../shared/daemon.js").Problem} problem */
function placeOf({ pointer, message }) {
  if (pointer) {
    const range = rangeOfPointer(tokens, pointer);
    return range && { range, label: `Line ${shown.slice(0, range.start).split("\n").length}` };
  }
  const [, line, column] = message.match(/ at line (\d+), column (\d+)/) ?? [];
  if (!line) return undefined;
  const start = folded(state.text.slice(0, rangeOfColumn(state.text, +line, +column).start)).length;
  return { range: { start, end: start + 1 }, label: `Line ${line}, column ${column}` };
}

/** @returns {string} Its place in words; empty if it has none. */
export function markProblem() {
  const place = state.problem && placeOf(state.problem);
  byId("json").ariaInvalid = String(Boolean(place));
  if (!place && !wrong) return "";
  wrong = place?.range;
  paint();
  reveal();
  return place?.label ?? "";
}

export function goToProblem() {
  if (!wrong) return;
  byId("json").blur();
  reveal();
  byId("json").setSelectionRange(wrong.start, wrong.end);
  byId("json").focus({ preventScroll: true });
  byId("source").scrollIntoView({ block: "nearest" });
}

/** @param {string} text Only what differs is replaced, so that after an Undo the caret is at the change. */
function replaceText(text) {
  const old = byId("json").value;
  const most = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === text[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  byId("json").value = text;
  if (document.activeElement === byId("json"))
    byId("json").setSelectionRange(text.length - tail, text.length - tail);
}

function showText() {
  shown = folded(state.text);
  if (byId("json").value !== shown) replaceText(shown);
  tokens = tokenize(shown);
  wrong = undefined;
  paint();
  reveal();
}

/**
 * Long runs of base64 never enter the textarea, and leave it whole.
 * @param {ClipboardEvent} event
 */
function onClipboard(event) {
  const { type, clipboardData } = event;
  const input = byId("json");
  const text =
    type === "paste"
      ? (clipboardData?.getData("text/plain") ?? "")
      : input.value.slice(input.selectionStart, input.selectionEnd);
  const converted = type === "paste" ? folded(text) : unfolded(text);
  if (converted === text) return;
  event.preventDefault();
  if (type !== "paste") clipboardData?.setData("text/plain", converted);
  if (type === "copy") return;
  input.setRangeText(type === "paste" ? converted : "", input.selectionStart, input.selectionEnd, "end");
  change({ text: unfolded(input.value) });
}

export function startSource() {
  const oninput = () => change({ text: unfolded(byId("json").value) }, "typing");
  Object.assign(byId("json"), { oninput, onpaste: onClipboard, oncopy: onClipboard, oncut: onClipboard });
  on(["scene"], showText);
  on(["selection"], () => {
    paint();
    reveal();
  });
}
