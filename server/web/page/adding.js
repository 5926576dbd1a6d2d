/** New layers: fills, text, and images that are picked, dropped or pasted. */
import { callForJson } from "./daemon.js";
import { byId, say, takesText } from "./dom.js";
import { edit, state } from "./store.js";
import { keepUpload } from "./uploads.js";

/** The most of the canvas's width or height that a new image takes. */
const SHARE = 0.8;

/** @param {import("./scene.js").Layer} layer */
function addLayer(layer) {
  edit((scene) => {
    scene.layers.push(layer);
    return layer;
  });
}

/**
 * The first image on an empty canvas gives the canvas its size.
 * @param {string} name
 * @param {object} image Its source.
 * @param {{width: number, height: number, alpha: string}} found What /v1/inspect says of it.
 */
export function addImage(name, image, { width, height, alpha }) {
  const layer = { name, image, anchor: "center", ...(alpha === "premultiplied" && { alpha }) };
  const scale = SHARE * Math.min(state.canvas.width / width, state.canvas.height / height);
  edit((scene) => {
    if (scene.layers.length === 0) {
      /* The next of several files may come before the next preview. */
      state.canvas = { width, height };
      scene.canvas = { ...scene.canvas, width, height };
    } else if (scale < 1) Object.assign(layer, { width: Math.ceil(width * scale) });
    scene.layers.push(layer);
    return layer;
  });
}

/** @param {File[]} files */
async function addFiles(files) {
  const refusals = [];
  for (const file of files) {
    try {
      const found = await callForJson("v1/inspect", { method: "POST", body: file });
      if (!state.editable) throw new Error("Mend the JSON first.");
      addImage(file.name, { ref: await keepUpload(file) }, found);
    } catch (problem) {
      refusals.push(`${file.name} was not added. ${/** @type {Error} */ (problem).message}`);
    }
  }
  if (refusals.length) say(refusals.join("\n"));
}

/** @param {DragEvent} event */
function onDrag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  byId("drop-hint").hidden = event.type === "drop" || (event.type === "dragleave" && !event.relatedTarget);
  if (event.type === "drop") addFiles([...event.dataTransfer.files]);
}

/** @param {ClipboardEvent} event */
function onPaste(event) {
  const { clipboardData: clipboard } = event;
  /* Office programs copy a picture of their text along with it. */
  if (!clipboard?.files.length || (takesText(event.target) && clipboard.types.includes("text/plain"))) return;
  event.preventDefault();
  addFiles([...clipboard.files]);
}

export function startAdding() {
  const picker = byId("files");
  byId("add-image").onclick = () => picker.click();
  picker.onchange = () => {
    addFiles([...picker.files]);
    picker.value = "";
  };
  byId("add-fill").onclick = () =>
    addLayer({ name: "Fill", fill: "#ffb020", anchor: "center", width: "40%", height: "40%" });
  byId("add-text").onclick = () =>
    addLayer({
      text: "Your text",
      anchor: "center",
      size: Math.ceil(state.canvas.width / 16),
      weight: 700,
      color: "#ffb020",
    });
  Object.assign(document, { ondragover: onDrag, ondragleave: onDrag, ondrop: onDrag });
  document.addEventListener("paste", onPaste);
}
