/** Taking the work away: as a file, or as a command. */
import { curlCommand } from "./curl.js";
import { composite } from "./daemon.js";
import { byId, element, icon, save, say } from "./dom.js";
import { fold } from "./facts.js";
import { key } from "./key.js";
import { asText } from "./scene.js";
import { state } from "./store.js";
import { uploadsIn } from "./uploads.js";

/**
 * Never an upload's name, as a second run of the command would then read its own result.
 * @param {string} format
 */
function resultName(format) {
  const extension = /^[a-z]+$/.test(format) && format !== "auto" ? `.${format.replace("jpeg", "jpg")}` : "";
  let name = `blendd${extension}`;
  while (uploadsIn(state.text).some(([, file]) => file.name === name)) name = `new-${name}`;
  return name;
}

/** Renders once more, as the preview may be a step behind. */
async function download() {
  try {
    const { blob, format } = await composite(state.text);
    save(blob, resultName(format));
  } catch (problem) {
    say(`There is nothing to download. ${/** @type {Error} */ (problem).message}`);
  }
}

async function copyCommand() {
  const { text, scene } = state;
  const uploads = uploadsIn(text);
  const url = new URL("v1/composite", location.href);
  url.username = url.password = "";
  const output = resultName(fold(asText(scene.output?.format ?? "png")));
  const command = curlCommand({ url: url.href, text, uploads, needsKey: Boolean(key), output });
  const saver = (/** @type {File} */ file) =>
    element(
      "button",
      { ariaLabel: `Save ${file.name}`, onclick: () => save(file, file.name) },
      icon("download"),
      file.name,
    );
  byId("command").value = command;
  byId("copied").textContent = "";
  byId("key-note").hidden = !key;
  byId("files-note").hidden = uploads.length === 0;
  byId("needed-files").replaceChildren(...uploads.map(([, file]) => saver(file)));
  byId("curl-dialog").showModal();
  byId("command").setSelectionRange(0, 0);
  byId("command").scrollTop = 0;
  try {
    await navigator.clipboard.writeText(command);
    byId("copied").textContent = "Copied to the clipboard.";
  } catch {
    /* Browsers give the clipboard only to pages on HTTPS or on this machine. */
    byId("command").select();
    byId("copied").textContent = "Press Ctrl+C or ⌘C to copy it.";
  }
}

export function startExporting() {
  byId("download").onclick = download;
  byId("copy-curl").onclick = copyCommand;
}
