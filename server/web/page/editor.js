/** The JSON editor, and the daemon's complaint at its place there. */
import { byId, element, scrollWithin } from "./dom.js";
import { on, setText, state } from "./store.js";
import { rangeOfColumn, rangeOfPointer, tokenize } from "./tokens.js";

/** @typedef {import("./tokens.js").Range} Range */

/** More than this would make typing slow; such a scene has only its error coloured. */
const MAX_COLOURED_TOKENS = 10_000;

/** Three lines stay in sight beside one that is scrolled to. */
const CONTEXT_PIXELS = 60;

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
  for (const { length } of state.text.split("\n")) {
    const end = at + length;
    const className = touches(wrong, at, end + 1) ? "wrong" : touches(chosen, at, end) ? "chosen" : "";
    const line = lines.appendChild(element("div", { className }));
    for (; tokens[next]?.start < end; next++) {
      const token = tokens[next];
      const isWrong = touches(wrong, token.start, token.end);
      if (!isWrong && (token.kind === "mark" || tokens.length > MAX_COLOURED_TOKENS)) continue;
      line.append(
        state.text.slice(at, token.start),
        element("span", { className: isWrong ? "wrong" : token.kind }, token.text),
      );
      at = token.end;
    }
    line.append(state.text.slice(at, end));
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

/** @param {import("./daemon.js").Problem} problem */
function placeOf({ pointer, message }) {
  if (pointer) {
    const range = rangeOfPointer(tokens, pointer);
    return range && { range, label: `Line ${state.text.slice(0, range.start).split("\n").length}` };
  }
  const [, line, column] = message.match(/ at line (\d+), column (\d+)/) ?? [];
  return line
    ? { range: rangeOfColumn(state.text, +line, +column), label: `Line ${line}, column ${column}` }
    : undefined;
}

function showProblem() {
  const { problem } = state;
  const place = problem && placeOf(problem);
  wrong = place?.range;
  byId("problem").hidden = !problem;
  byId("problem-title").textContent = problem ? `${problem.title ?? "Cannot show the picture"}.` : "";
  byId("problem-detail").textContent = problem?.message ?? "";
  Object.assign(byId("problem-place"), {
    hidden: !place,
    textContent: place?.label ?? "",
    title: problem?.pointer ?? "",
  });
  byId("retry").hidden = (problem?.status ?? 500) < 500;
  byId("json").ariaInvalid = String(Boolean(place));
  if (!place) return;
  paint();
  reveal();
}

function showText() {
  if (byId("json").value !== state.text) byId("json").value = state.text;
  tokens = tokenize(state.text);
  wrong = undefined;
  paint();
  reveal();
}

function goToProblem() {
  if (!wrong) return;
  byId("json").blur();
  reveal();
  byId("json").setSelectionRange(wrong.start, wrong.end);
  byId("json").focus({ preventScroll: true });
  byId("source").scrollIntoView({ block: "nearest" });
}

export function startEditor() {
  byId("json").oninput = () => setText(byId("json").value, "typing");
  byId("problem-place").onclick = goToProblem;
  on(["scene"], showText);
  on(["result"], showProblem);
  on(["selection"], () => {
    paint();
    reveal();
  });
}
