/** Files that are picked, dropped or pasted: an image becomes a layer, and a scene is opened. */
import { messageOf } from "../shared/daemon.js";
import { byId, say, takesText } from "../shared/dom.js";
import { addFile } from "./adding.js";
import { openSceneFile } from "./documents.js";

/** @param {File} file */
const isSceneFile = (file) => /\.json$/i.test(file.name) || file.type === "application/json";

/**
 * A scene comes first, as the images may be those that it refers to.
 * @param {File[]} files
 * @param {string[]} refusals Those made so far.
 */
async function take(files, refusals = []) {
  for (const file of files.toSorted((a, b) => Number(isSceneFile(b)) - Number(isSceneFile(a)))) {
    try {
      await (isSceneFile(file) ? openSceneFile(file) : addFile(file));
    } catch (problem) {
      refusals.push(`${file.name} was not ${isSceneFile(file) ? "opened" : "added"}. ${messageOf(problem)}`);
    }
  }
  if (refusals.length) say(refusals.join("\n"));
}

/** @param {DataTransfer} transfer A folder comes as a file that cannot be read. */
function takeTransfer({ items, files }) {
  const folders = [...items]
    .map((item) => item.webkitGetAsEntry())
    .flatMap((entry) => (entry?.isDirectory ? [entry.name] : []));
  const refusals = folders.map((name) => `${name} is a folder. Open it, and drop the images that you want.`);
  take(
    [...files].filter(({ name }) => !folders.includes(name)),
    refusals,
  );
}

/** @param {DragEvent} event */
function onDrag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  byId("drop-hint").hidden = event.type === "drop" || (event.type === "dragleave" && !event.relatedTarget);
  if (event.type === "drop") takeTransfer(event.dataTransfer);
}

/** @param {ClipboardEvent} event */
function onPaste(event) {
  const { clipboardData: clipboard } = event;
  /* Office programs copy a picture of their text along with it. */
  if (!clipboard?.files.length || (takesText(event.target) && clipboard.types.includes("text/plain"))) return;
  event.preventDefault();
  takeTransfer(clipboard);
}

export function startDropping() {
  byId("add-image").onclick = () => byId("files").click();
  for (const picker of [byId("files"), byId("scene-file")])
    picker.onchange = () => {
      take([...picker.files]);
      picker.value = "";
    };
  /* The browser opens a file itself if it is let go just after a dragenter that the page did not accept. */
  Object.assign(document, { ondragenter: onDrag, ondragover: onDrag, ondragleave: onDrag, ondrop: onDrag });
  document.addEventListener("paste", onPaste);
}
