/** Places in JSON text: its tokens, and where a pointer or a line and column lead. */
import { fold } from "../shared/values.js";

/**
 * @typedef {{start: number, end: number}} Range In UTF-16 units, as a textarea counts.
 * @typedef {Range & {text: string, kind: "key" | "string" | "literal" | "mark"}} Token
 */

/* Every character but white space is in some token, so text that is not JSON can still be coloured. */
const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}[\],:]|[^\s{}[\],:"]+/g;

/**
 * @param {string} source
 * @returns {Token[]}
 */
export function tokenize(source) {
  return [...source.matchAll(TOKEN)].map(({ 0: text, index: start = 0 }, position, all) => {
    const quoted = all[position + 1]?.[0] === ":" ? "key" : "string";
    const kind = text[0] === '"' ? quoted : "{}[],:".includes(text[0]) ? "mark" : "literal";
    return { text, start, end: start + text.length, kind };
  });
}

/** @type {(tokens: Token[], first: number) => number} The index of a value's last token. */
function lastOfValue(tokens, first) {
  let depth = 0;
  for (let index = first; index < tokens.length; index++) {
    depth += Number("{[".includes(tokens[index].text)) - Number("}]".includes(tokens[index].text));
    if (depth <= 0) return index;
  }
  return tokens.length - 1;
}

/** @type {(token: Token) => string} */
function keyOf(token) {
  try {
    return JSON.parse(token.text);
  } catch {
    return token.text;
  }
}

/** @type {(tokens: Token[], parent: number, step: string) => {first: number, value: number} | undefined} */
function findChild(tokens, parent, step) {
  const keyed = tokens[parent].text === "{";
  const end = lastOfValue(tokens, parent);
  const children = [];
  for (
    let first = parent + 1, value;
    (value = first + (keyed ? 2 : 0)) < end;
    first = lastOfValue(tokens, value) + 2
  )
    children.push({ first, value, name: keyed ? keyOf(tokens[first]) : String(children.length) });
  return children.find(({ name }) => name === step) ?? children.find(({ name }) => fold(name) === fold(step));
}

/** @param {string} pointer */
export const stepsOf = (pointer) =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/**
 * @param {Token[]} tokens
 * @param {string} pointer
 * @returns {Range | undefined} The value with its key; or, if it is absent, the nearest thing around it.
 */
export function rangeOfPointer(tokens, pointer) {
  let found;
  for (const step of tokens.length ? stepsOf(pointer) : []) {
    /** @type {ReturnType<typeof findChild>} */
    const child = findChild(tokens, found?.value ?? 0, step);
    if (!child) break;
    found = child;
  }
  return found && { start: tokens[found.first].start, end: tokens[lastOfValue(tokens, found.value)].end };
}

/**
 * @param {string} text
 * @param {number} line From 1.
 * @param {number} column In characters from 1; the daemon gives the last that it read.
 * @returns {Range}
 */
export function rangeOfColumn(text, line, column) {
  const lines = text.split("\n", line);
  const lineStart = lines.slice(0, -1).reduce((sum, earlier) => sum + earlier.length + 1, 0);
  const start = lineStart + [...lines[lines.length - 1]].slice(0, Math.max(column - 1, 0)).join("").length;
  return { start, end: start + 1 };
}
