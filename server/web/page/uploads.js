/** The user's own files, by the names that scenes refer to them with. */
import { parseScene } from "./scene.js";

/** @type {Map<string, File>} */
const uploads = new Map();

/**
 * @param {string} wanted
 * @param {(name: string) => boolean} isTaken
 */
function freeName(wanted, isTaken) {
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = wanted.replace(/(\.[^.]*)?$/, `-${number}$1`);
  return name;
}

/**
 * Keeps a copy, as the file may change on disk. Files of one name, as pasted ones are, get numbers.
 * @param {File} file
 * @returns {Promise<string>} A name that needs no escape in a multipart header or in curl's --form.
 */
export async function keepUpload(file) {
  const bytes = await file.arrayBuffer();
  const fileName = freeName(file.name, (name) => [...uploads.values()].some((other) => other.name === name));
  const plain = fileName.replace(/[^\p{L}\p{N}._-]+/gu, "-");
  const isScene = (/** @type {string} */ name) => name.replace(/[-_]/g, "").toLowerCase() === "scene";
  const partName = freeName(
    [...plain].slice(-50).join("") || "image",
    (name) => uploads.has(name) || isScene(name),
  );
  uploads.set(partName, new File([bytes], fileName, { type: file.type }));
  return partName;
}

/** @type {(value: any) => unknown[]} */
const refsIn = (value) =>
  value && typeof value === "object" ? [value.ref, ...Object.values(value).flatMap(refsIn)] : [];

/**
 * @param {string} text A scene.
 * @returns {[string, File][]} Those that it uses.
 */
export function uploadsIn(text) {
  const refs = new Set(uploads.size ? refsIn(parseScene(text)) : []);
  return [...uploads].filter(([name]) => refs.has(name));
}
