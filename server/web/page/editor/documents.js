/** The work as a scene file or a link, out and in. */
import { copyLink } from "../shared/clipboard.js";
import { byId, save, say } from "../shared/dom.js";
import { linkTo, readLink } from "../shared/link.js";
import { presentRequest } from "./requests.js";
import { parseScene } from "./scene.js";
import { begin, presentWork } from "./store.js";
import { selfContained } from "./uploads.js";

/** Chats and tickets cut long links, so images of more bytes than this stay behind. */
const MAX_LINKED_NBYTES = 24_000;

let fileName = "scene.json";

/** @param {string} text */
const withPlainLineEnds = (text) => text.replace(/\r\n?/g, "\n");

/** @param {File} file Broken JSON is opened too, so that its fault is shown at its line. */
export async function openSceneFile(file) {
  const text = withPlainLineEnds(await file.text());
  if (text.includes("\0")) throw new Error("It is not UTF-8 text; save it as that.");
  const scene = parseScene(text);
  if (scene !== undefined && !scene?.layers) throw new Error('It is JSON, but no scene: it has no "layers".');
  begin({ text });
  fileName = file.name;
  say(`Opened ${file.name}. Undo brings back what was here.`);
}

export async function saveSceneFile() {
  save(new Blob([await selfContained(presentWork())], { type: "application/json" }), fileName);
}

async function copyLinkToWork() {
  const work = presentWork();
  const files = [...presentRequest().uploads.values()];
  const fit = files.reduce((sum, file) => sum + file.size, 0) <= MAX_LINKED_NBYTES;
  const link = await linkTo({ text: fit ? await selfContained(work) : work.text, samples: work.samples });
  const names = files.map(({ name }) => name).join(", ");
  await copyLink(
    link,
    fit
      ? ""
      : `It has no room for ${names}: send the images with it, or save a scene file, which holds them.`,
  );
}

/** The link is then taken out of the address, so that a reload keeps what is done with it. */
export async function openLink() {
  try {
    const linked = await readLink(location.hash);
    if (!linked) return;
    begin({ ...linked, text: withPlainLineEnds(linked.text) });
  } catch {
    say("The link is cut short or damaged, so it was not opened.");
  }
  history.replaceState(null, "", location.pathname + location.search);
}

export function startDocuments() {
  byId("save").onclick = saveSceneFile;
  byId("copy-link").onclick = copyLinkToWork;
  addEventListener("hashchange", openLink);
}
