/** JSON as a person would lay it out: a layer to a line or two. */

const WIDTH = 96;

/** @type {(value: any) => string} */
function oneLine(value) {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, inner]) => `${JSON.stringify(key)}: ${oneLine(inner)}`)
    .join(", ")}}`;
}

/** @type {(key: string, value: any, indent: string) => string} */
function member(key, value, indent) {
  const isList = key === "layers" && Array.isArray(value) && value.length > 0;
  if (!isList) return `${JSON.stringify(key)}: ${oneLine(value)}`;
  const layers = value.map((layer) => `${indent}  ${packed(layer, `${indent}  `)}`);
  return `"layers": [\n${layers.join(",\n")}\n${indent}]`;
}

/** @type {(layer: object, indent: string) => string} */
function packed(layer, indent) {
  /** @type {string[]} */
  const lines = [];
  for (const [key, value] of Object.entries(layer)) {
    const text = member(key, value, indent);
    const joined = `${lines.at(-1)}, ${text}`;
    if (lines.length && indent.length + joined.length + 3 <= WIDTH) lines[lines.length - 1] = joined;
    else lines.push(text);
  }
  return `{${lines.join(`,\n${indent} `)}}`;
}

/** @param {object} scene */
export function formatJson(scene) {
  return `{\n${Object.entries(scene)
    .map(([key, value]) => `  ${member(key, value, "  ")}`)
    .join(",\n")}\n}`;
}
