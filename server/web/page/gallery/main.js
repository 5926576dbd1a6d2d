/** Starts the gallery, and leads between its grid and the view of an asset. */
import { AssetBrowser } from "../shared/browser.js";
import { copyLink } from "../shared/clipboard.js";
import { byId, isModified, takesText } from "../shared/dom.js";
import { addressOf } from "../shared/link.js";
import { startPage } from "../shared/page.js";
import { folderOf, lastName } from "../shared/values.js";
import { startPlayback, togglePlaying } from "./playback.js";
import { adjust, go, hrefOf, onView, view } from "./view.js";
import { startViewer } from "./viewer.js";

/** What belongs to one asset. The blend, the backdrop and the like stay from one to the next. */
const OF_ONE_ASSET = { zoom: "", alpha: "", columns: "", rows: "", fps: "", frame: "" };

const browser = new AssetBrowser({
  tileWidth: 156,
  choose: (asset) => go({ ...OF_ONE_ASSET, asset }),
  moved: (place) => (place.folder === view.folder && view.search ? adjust : go)(place),
  hrefOf: ({ path, type }) =>
    hrefOf(type === "folder" ? { folder: path, search: "" } : { ...OF_ONE_ASSET, asset: path }),
});

/** @type {string | undefined} The asset that is shown; "" in the grid, and undefined at first. */
let lastAsset;

/** @returns {import("../shared/listing.js").Place} A link that names only an asset belongs to that one's folder. */
const placeOfView = () => ({
  folder: view.asset && !view.search ? folderOf(view.asset) : view.folder,
  search: view.search,
});

/** @param {string} path Fetches as much of the listing as it takes to find it and what follows it. */
async function indexOf(path) {
  const { listing } = browser;
  const find = () => listing.entries.findIndex((entry) => entry.path === path);
  while (!listing.isWhole && (find() < 0 || find() === listing.entries.length - 1))
    await listing.reach(2 * listing.entries.length + 1);
  return find();
}

/** @type {(direction: number) => Promise<void>} */
async function step(direction) {
  const from = view.asset;
  const index = await indexOf(from).catch(() => -1);
  /* While the listing came, an earlier step may have been taken, or the asset left. */
  if (view.asset !== from) return view.asset ? step(direction) : undefined;
  const { entries } = browser.listing;
  const onward = direction > 0 ? entries.slice(index + 1) : entries.slice(0, Math.max(index, 0)).reverse();
  const neighbour = onward.find(({ type }) => type === "file");
  if (neighbour) adjust({ ...OF_ONE_ASSET, asset: neighbour.path });
}

const leaveAsset = () => go({ ...OF_ONE_ASSET, ...placeOfView(), asset: "" });

async function showPlace() {
  const [left, place] = [lastAsset, placeOfView()];
  lastAsset = view.asset;
  browser.element.hidden = Boolean(view.asset);
  byId("asset").hidden = !view.asset;
  document.title = `${lastName(view.asset || view.folder) || "All assets"} · blendd gallery`;
  if (view.asset && !left) byId("stage").focus({ preventScroll: true });
  const isBack = left && !view.asset;
  if (left === undefined || isBack || !browser.shows(place)) await browser.show(place);
  if (!isBack) return;
  const index = await indexOf(left).catch(() => -1);
  browser.grid.show(browser.listing.entries);
  if (document.activeElement !== browser.search) browser.grid.focus(index);
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined}
 */
function commandFor(event) {
  if (isModified(event) || takesText(event.target) || document.querySelector("dialog[open]"))
    return undefined;
  if (!view.asset) return event.key === "/" ? () => browser.search.focus() : undefined;
  const isOnPicture = event.target === byId("stage") || event.target === document.body;
  const [previous, next] = [() => step(-1), () => step(1)];
  /* The arrows scroll a picture that is larger than the stage. */
  const arrows = isOnPicture &&
    byId("stage").scrollWidth <= byId("stage").clientWidth && { ArrowLeft: previous, ArrowRight: next };
  return {
    Escape: leaveAsset,
    "[": previous,
    "]": next,
    ...(isOnPicture && { " ": togglePlaying }),
    ...arrows,
  }[event.key];
}

startPage(async () => {
  byId("workspace").prepend(browser.element);
  byId("back").onclick = leaveAsset;
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("copy-link").onclick = () => copyLink(addressOf(hrefOf()));
  addEventListener("keydown", (event) => {
    const command = commandFor(event);
    if (command) event.preventDefault();
    command?.();
  });
  onView(showPlace);
  startViewer();
  startPlayback();
  adjust({});
});
