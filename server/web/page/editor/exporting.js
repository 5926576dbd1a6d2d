/** Taking the result away: as a picture, or as a command that asks for it. */
import { COPY_BY_HAND, tryToCopy } from "../shared/clipboard.js";
import { messageOf } from "../shared/daemon.js";
import { byId, element, save, say } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { key } from "../shared/key.js";
import { addressOf } from "../shared/link.js";
import { asText, fold } from "../shared/values.js";
import { curlCommand } from "./curl.js";
import { composite, presentRequest } from "./requests.js";
import { on, state } from "./store.js";
import { freeName } from "./uploads.js";

/**
 * Each upload is read from a file of its own name. Those that share one, as pasted images do, get numbers.
 * @param {Map<string, File>} uploads
 */
function filesOf(uploads) {
  /** @type {{part: string, path: string, file: File}[]} */
  const files = [];
  for (const [part, file] of uploads)
    files.push({ part, file, path: freeName(file.name, (name) => files.some(({ path }) => path === name)) });
  return files;
}

/**
 * Never an upload's name, as a second run of the command would then read its own result.
 * @param {string} format
 * @param {Map<string, File>} uploads
 */
function resultName(format, uploads) {
  const extension =
    /^[a-z]+$/.test(format) && format !== "auto"
      ? `.${format.replace("jpeg", "jpg").replace("apng", "png")}`
      : "";
  return freeName(`blendd${extension}`, (name) => filesOf(uploads).some(({ path }) => path === name));
}

/** Renders once more, as the preview may be a step behind, or one moment of an animation. */
async function download() {
  const request = presentRequest();
  try {
    const blob = await (await composite(request)).blob();
    save(blob, resultName(blob.type.replace("image/", ""), request.uploads));
  } catch (problem) {
    say(`There is nothing to download. ${messageOf(problem)}`);
  }
}

/** @param {ReturnType<typeof filesOf>} files */
function showNeeds(files) {
  const saver = (/** @type {(typeof files)[0]} */ { file, path }) =>
    element("button", { ariaLabel: `Save ${path}`, onclick: () => save(file, path) }, icon("download"), path);
  byId("key-note").hidden = !key;
  byId("files-note").hidden = files.length === 0;
  byId("needed-files").replaceChildren(...files.map(saver));
}

function showWarning() {
  const { problem } = state;
  const isRefused = problem?.status && problem.status < 500 && ![401, 403].includes(problem.status);
  byId("curl-warning").textContent = isRefused ? `This request fails as it is. ${problem.message}` : "";
}

async function copyCommand() {
  const { text, uploads } = presentRequest();
  const output = resultName(fold(asText(state.scene.output?.format ?? "png")), uploads);
  const command = curlCommand({
    url: addressOf("v1/composite"),
    text,
    uploads: filesOf(uploads),
    needsKey: Boolean(key),
    output,
  });
  byId("command").value = command;
  byId("copied").textContent = "";
  showNeeds(filesOf(uploads));
  byId("curl-dialog").showModal();
  byId("command").setSelectionRange(0, 0);
  byId("command").scrollTop = 0;
  const isCopied = await tryToCopy(command);
  if (!isCopied) byId("command").select();
  byId("copied").textContent = isCopied ? "Copied to the clipboard." : COPY_BY_HAND;
}

export function startExporting() {
  byId("download").onclick = download;
  byId("copy-curl").onclick = copyCommand;
  on(["result"], showWarning);
}
