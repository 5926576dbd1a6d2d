/** JSON as a person would lay it out: a layer to a line or two. */
import { isObject } from "./values.js";

const WIDTH = 96;

/** @type {(object: object) => [string, any][]} */
const membersOf = (object) => Object.entries(object).filter(([, value]) => value !== undefined);

/** @type {(value: any) => string} */
function oneLine(value) {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${membersOf(value)
    .map(([key, inner]) => `${JSON.stringify(key)}: ${oneLine(inner)}`)
    .join(", ")}}`;
}

/** @type {(key: string, value: any, indent: string) => string} */
function member(key, value, indent) {
  const line = `${JSON.stringify(key)}: ${oneLine(value)}`;
  const isLong = indent.length + line.length > WIDTH;
  if (isLong && isObject(value)) return `${JSON.stringify(key)}: ${packed(value, `${indent}  `)}`;
  const isList = Array.isArray(value) && value.length > 0 && value.every(isObject);
  if (!isList || !(isLong || key === "layers")) return line;
  const layers = value.map((layer) => `${indent}  ${packed(layer, `${indent}  `)}`);
  return `${JSON.stringify(key)}: [\n${layers.join(",\n")}\n${indent}]`;
}

/** @type {(layer: object, indent: string) => string} */
function packed(layer, indent) {
  /** @type {string[]} */
  const lines = [];
  for (const [key, value] of membersOf(layer)) {
    const text = member(key, value, indent);
    const joined = `${lines.at(-1)}, ${text}`;
    if (lines.length && indent.length + joined.length + 3 <= WIDTH) lines[lines.length - 1] = joined;
    else lines.push(text);
  }
  return `{${lines.join(`,\n${indent} `)}}`;
}

/** @param {object} scene */
export function formatJson(scene) {
  return `{\n${membersOf(scene)
    .map(([key, value]) => `  ${member(key, value, "  ")}`)
    .join(",\n")}\n}`;
}
