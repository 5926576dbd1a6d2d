/** The user's own files, by the names that scenes refer to them with. */
import { dataUriOf } from "../shared/link.js";
import { fold } from "../shared/values.js";
import { formatJson } from "../shared/format.js";
import { leavesOf, parseScene } from "./scene.js";

/** @typedef {Map<string, File>} Uploads */

/**
 * @param {string} wanted
 * @param {(name: string) => boolean} isTaken
 */
export function freeName(wanted, isTaken) {
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = wanted.replace(/(\.[^.]*)?$/, `-${number}$1`);
  return name;
}

/**
 * The names that a scene may refer to: a template's variable can hold one too.
 * @param {any} scene
 * @returns {Set<unknown>}
 */
export function refsIn(scene) {
  const refs = leavesOf(scene).filter(([key]) => key === "ref");
  return new Set([...refs, ...leavesOf(scene?.variables)].map(([, value]) => value));
}

/** @type {(uploads: Uploads, scene: unknown) => Uploads} */
export function usedBy(uploads, scene) {
  const refs = refsIn(uploads.size ? scene : {});
  return new Map([...uploads].filter(([name]) => refs.has(name)));
}

/** @type {(file: File) => string} A name that needs no escape in a multipart header or in curl's --form. */
export const plainName = (file) =>
  [...file.name.replace(/[^\p{L}\p{N}._-]+/gu, "-")].slice(-50).join("") || "image";

/**
 * The name of a file that the scene no longer uses is free again.
 * @type {(file: File, scene: import("./scene.js").Scene) => string}
 */
export function nameFor(file, scene) {
  const refs = refsIn(scene);
  return freeName(
    plainName(file),
    (name) => refs.has(name) || Object.hasOwn(scene.images ?? {}, name) || fold(name) === "scene",
  );
}

/**
 * @param {import("./store.js").Work} work
 * @returns {Promise<string>} Its text with the uploads as entries of `images`, so that it stands alone.
 */
export async function selfContained({ text, uploads, samples }) {
  const scene = parseScene(text);
  const used = scene ? [...usedBy(uploads, { ...scene, variables: [scene.variables, samples] })] : [];
  if (!used.length) return text;
  const entries = await Promise.all(used.map(async ([name, file]) => [name, await dataUriOf(file)]));
  return formatJson({ ...scene, images: { ...scene.images, ...Object.fromEntries(entries) } });
}
