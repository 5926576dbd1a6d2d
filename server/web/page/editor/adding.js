/** New layers: fills, text, QR codes, assets and the user's own images. */
import { byId, say } from "../shared/dom.js";
import { describe, inspect } from "../shared/inspection.js";
import { pickAsset } from "../shared/picker.js";
import { amountOf, lastName } from "../shared/values.js";
import { composite, requestOf, shrunk } from "./requests.js";
import { insert } from "./stacking.js";
import { change, edit, state } from "./store.js";
import { nameFor, plainName, refsIn } from "./uploads.js";

/** @typedef {import("../shared/inspection.js").Inspection} Inspection */

/** The most of the canvas's width or height that a new image takes. */
const SHARE = 0.8;

/** @param {import("./scene.js").Layer} layer */
const addLayer = (layer) => edit((scene) => insert(scene, layer));

/**
 * A file that is cut off has a sound header, so it is drawn before it is let into the scene.
 * @param {string | File} source
 */
async function examine(source) {
  const found = await inspect(source);
  const isAsset = typeof source === "string";
  const scene = shrunk({ layers: [{ image: isAsset ? { asset: source } : { ref: "file" } }] }, 16);
  await composite(requestOf(scene, new Map(isAsset ? [] : [["file", source]])));
  if (!state.editable) throw new Error("Mend the JSON first.");
  return found;
}

/**
 * The first image gives an empty canvas whichever sides have not been typed.
 * @param {Inspection} found
 */
function canvasFor({ width, height }) {
  if (state.scene.layers.length) return state.canvas;
  const typed = { width: amountOf(state.scene.canvas?.width), height: amountOf(state.scene.canvas?.height) };
  const scale = typed.width / width || typed.height / height || 1;
  return {
    width: typed.width || Math.ceil(width * scale),
    height: typed.height || Math.ceil(height * scale),
  };
}

/**
 * @param {string} name
 * @param {object} image Its source.
 * @param {Inspection} found
 * @param {Map<string, File>} uploads
 */
function addImage(name, image, found, uploads = state.uploads) {
  const canvas = canvasFor(found);
  const share = state.scene.layers.length ? SHARE : 1;
  const scale = share * Math.min(canvas.width / found.width, canvas.height / found.height);
  const layer = {
    name,
    image,
    anchor: "center",
    ...(found.alpha === "premultiplied" && { alpha: found.alpha }),
    ...(scale < 1 && { width: Math.ceil(found.width * scale) }),
  };
  edit((scene) => insert(scene, layer, canvas), undefined, { uploads });
  say(`Added ${name}: ${describe(found)}.`);
}

/** @param {File} original A file that the scene refers to but lacks is supplied; any other becomes a layer. */
export async function addFile(original) {
  /* It is copied, as it may change on disk. */
  const file = new File([await original.arrayBuffer()], original.name, { type: original.type });
  const found = await examine(file);
  const isLacking = (/** @type {string} */ name) =>
    refsIn({ layers: state.scene.layers, variables: state.samples }).has(name) &&
    !state.uploads.has(name) &&
    !state.scene.images?.[name];
  const name = isLacking(plainName(file)) ? plainName(file) : nameFor(file, state.scene);
  const uploads = new Map([...state.uploads, [name, file]]);
  if (isLacking(name)) change({ uploads });
  else addImage(file.name, { ref: name }, found, uploads);
}

export function startAdding() {
  const side = (/** @type {number} */ parts) => Math.ceil(state.canvas.width / parts);
  byId("add-asset").onclick = () =>
    pickAsset(async (path) => addImage(lastName(path), { asset: path }, await examine(path)));
  byId("add-fill").onclick = () =>
    addLayer({ name: "Fill", fill: "#ffb020", anchor: "center", width: "40%", height: "40%" });
  byId("add-text").onclick = () =>
    addLayer({ text: "Your text", anchor: "center", size: side(16), weight: 700, color: "#ffb020" });
  byId("add-qr").onclick = () => {
    const width = Math.max(side(6), 66);
    addLayer({
      name: "QR code",
      qr: "https://example.com",
      anchor: "center",
      width,
      height: width,
      background: "white",
    });
  };
}
