/** The dialog that browses the daemon's asset folder. */
import { addImage } from "./adding.js";
import { call, callForJson, escapePath, inBackground } from "./daemon.js";
import { byId, decodeImage, element, icon, tile } from "./dom.js";
import { capabilities } from "./facts.js";
import { within } from "./scene.js";

/** @typedef {{path: string, type: "file" | "folder"}} Listed */

const PAGE_ENTRIES = 60;
const THUMBNAIL_QUERY = new URLSearchParams(
  Object.entries(within(280)).map(([key, value]) => [key, String(value)]),
);

let visit = new AbortController();

/** @param {string} path */
const lastName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {string} text */
const note = (text) => (byId("asset-note").textContent = text);

/** @param {string} path */
async function choose(path) {
  const { signal } = visit;
  try {
    addImage(
      lastName(path),
      { asset: path },
      await callForJson(`v1/inspect/${escapePath(path)}`, { signal }),
    );
    visit.abort();
    byId("asset-dialog").close();
  } catch (problem) {
    if (!signal.aborted) note(`${lastName(path)}: ${/** @type {Error} */ (problem).message}`);
  }
}

/**
 * Thumbnails are fetched, not linked, as an img cannot send the key.
 * @param {Listed[]} entries
 * @param {AbortSignal} signal
 */
function showEntries(entries, signal) {
  const tiles = entries.map(({ path, type }) => {
    const { button, art } = tile(lastName(path), () => (type === "folder" ? openFolder(path) : choose(path)));
    art.append(icon(type === "folder" ? "folder" : "image"));
    if (type === "folder") button.ariaLabel = `Folder ${lastName(path)}`;
    return { path, type, button, art };
  });
  byId("entries").append(...tiles.map(({ button }) => button));
  tiles[0]?.button.focus();
  inBackground(
    tiles.filter(({ type }) => type === "file"),
    signal,
    async ({ path, art }) => {
      const fetched = call(`v1/assets/${escapePath(path)}?${THUMBNAIL_QUERY}`, { signal });
      /* A file that is no picture keeps its icon, and says why if it is chosen. */
      const image = await fetched
        .then(async (response) => decodeImage(await response.blob()))
        .catch(() => undefined);
      if (!image) return;
      art.replaceChildren(image);
      art.classList.add("checker");
    },
  );
}

/**
 * @param {string} folder
 * @param {string} [after]
 */
async function showPage(folder, after) {
  const { signal } = visit;
  const query = new URLSearchParams({
    limit: String(PAGE_ENTRIES),
    ...(folder && { folder }),
    ...(after && { after }),
  });
  byId("more-assets").hidden = true;
  try {
    const { entries, next } = await callForJson(`v1/assets?${query}`, { signal });
    showEntries(entries, signal);
    note(entries.length || after ? "" : "This folder is empty.");
    Object.assign(byId("more-assets"), { hidden: !next, onclick: () => showPage(folder, next) });
  } catch (problem) {
    if (!signal.aborted) note(/** @type {Error} */ (problem).message);
  }
}

/** @param {string} folder */
function openFolder(folder) {
  visit.abort();
  visit = new AbortController();
  const trail = [
    "",
    ...(folder ? folder.split("/") : []).map((_, index, names) => names.slice(0, index + 1).join("/")),
  ];
  const crumb = (/** @type {string} */ path) =>
    element(
      "button",
      { ariaCurrent: path === folder ? "location" : null, onclick: () => openFolder(path) },
      lastName(path) || "All assets",
    );
  byId("crumbs").replaceChildren(...trail.map(crumb));
  byId("entries").replaceChildren();
  showPage(folder);
}

export function startAssets() {
  const dialog = byId("asset-dialog");
  dialog.onclose = () => dialog.open || visit.abort();
  byId("add-asset").onclick = () => {
    dialog.showModal();
    if (capabilities.sources.assets) openFolder("");
    else note("This server has no asset folder. Start it with --assets FOLDER to browse one here.");
  };
}
