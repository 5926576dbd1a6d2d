/** Browsing the daemon's assets: a trail of folders, a search, and thumbnails. */
import { call, escapePath, inBackground, isPassing, messageOf, queryOf } from "./daemon.js";
import { decodeImage, element, isModified, tile } from "./dom.js";
import { Grid } from "./grid.js";
import { icon } from "./icons.js";
import { Listing } from "./listing.js";
import { folderOf, lastName, within } from "./values.js";
import { keepChecking } from "./watching.js";

/**
 * @typedef {import("./listing.js").Listed} Listed
 * @typedef {import("./listing.js").Place} Place
 *
 * @typedef {object} Owner
 * @property {(path: string) => void} choose
 * @property {(place: Place) => void} [moved] The user has gone to another folder, or has searched.
 * @property {(entry: Listed) => string} [hrefOf] Makes the tiles links.
 * @property {number} tileWidth
 */

const THUMBNAIL_SIDE = 320;
const SPRITE_SIDE = 96;

/** A smaller file may well be a sprite, which lossy coding would smear. */
const SMALL_NBYTES = 32_000;

const TYPING_MILLISECONDS = 150;

/** Entries are fetched this far ahead of those in sight. */
const LOOKAHEAD = 200;

/**
 * It is fetched, not linked, as an img cannot send the key.
 * @param {Listed} entry
 * @param {HTMLElement} art
 * @param {AbortSignal} signal
 */
async function showThumbnail({ path, version, bytes = 0 }, art, signal) {
  const format = bytes < SMALL_NBYTES ? "png" : "webp";
  const query = queryOf({ ...within(THUMBNAIL_SIDE), format, animate: "false", v: version });
  const fetchBlob = async () => (await call(`v1/assets/${escapePath(path)}?${query}`, { signal })).blob();
  try {
    const image = await decodeImage(await inBackground(signal, fetchBlob));
    /* A sprite is enlarged to be seen, with its pixels hard. */
    const zoom = Math.floor(SPRITE_SIDE / Math.max(image.naturalWidth, image.naturalHeight));
    if (zoom > 1) Object.assign(image, { className: "sprite", width: zoom * image.naturalWidth });
    image.classList.add("checker");
    art.replaceChildren(image);
  } catch (problem) {
    art.title = messageOf(problem);
    art.classList.add("failed");
    art.classList.toggle("passing", isPassing(/** @type {Error} */ (problem)));
  }
}

export class AssetBrowser {
  listing = new Listing({ folder: "", search: "" });
  search = element("input", {
    type: "search",
    placeholder: "Search",
    ariaLabel: "Search this folder",
    spellcheck: false,
  });
  #crumbs = element("nav", { className: "crumbs", ariaLabel: "Folders" });
  #note = element("p", { className: "note", role: "status" });
  #typing = 0;

  /** @param {Owner} owner */
  constructor(owner) {
    this.owner = owner;
    /** @type {Grid<Listed>} */
    this.grid = new Grid((entry, signal) => this.#tileFor(entry, signal), owner.tileWidth);
    this.grid.onscroll = () => this.grid.items.length && this.#fill();
    const bar = element("div", { className: "browser-bar" }, this.#crumbs, this.#note, this.search);
    this.element = element("div", { className: "browser" }, bar, this.grid.element);
    this.search.oninput = () => {
      clearTimeout(this.#typing);
      const place = { ...this.listing.place, search: this.search.value.trim() };
      this.#typing = setTimeout(() => this.#go(place), TYPING_MILLISECONDS);
    };
    this.search.onkeydown = (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.grid.focus(0);
    };
    keepChecking(this.element, () => this.#renew());
  }

  /** @param {Place} place */
  shows({ folder, search }) {
    return folder === this.listing.place.folder && search === this.listing.place.search;
  }

  /** @param {Place} place If it is the one shown, it is looked at again. */
  async show(place) {
    if (this.shows(place) && this.grid.items.length) return this.#renew();
    clearTimeout(this.#typing);
    this.listing.close();
    this.listing = new Listing(place);
    if (this.search.value.trim() !== place.search) this.search.value = place.search;
    this.#showCrumbs();
    this.#say("Looking…");
    this.grid.show([]);
    return this.#fill();
  }

  /** @param {Place} place */
  #go(place) {
    const shown = this.show(place);
    this.owner.moved?.(place);
    return shown;
  }

  /** @param {string} folder */
  async #open(folder) {
    await this.#go({ folder, search: "" });
    if (document.activeElement !== this.search) this.grid.focus(0);
  }

  #fill() {
    return this.#showAfter(this.listing.reach(this.grid.range.end + LOOKAHEAD));
  }

  #renew() {
    /* Thumbnails that have given up get a new tile, and so a new try. */
    this.grid.discard((shown) => Boolean(shown.querySelector(".failed.passing")));
    return this.#showAfter(this.listing.renew(this.grid.range));
  }

  /** @param {Promise<void>} change Of the present listing. */
  async #showAfter(change) {
    const { listing } = this;
    const failure = await change.catch(messageOf);
    if (listing !== this.listing) return;
    const { entries, isWhole, place } = listing;
    const count = `${entries.length.toLocaleString("en")}${isWhole ? "" : "+"} ${entries.length === 1 ? "item" : "items"}`;
    const none = place.search ? `No image's path has “${place.search}”.` : "There are no images here.";
    this.#say(failure ?? (entries.length ? count : none));
    this.grid.show(entries);
  }

  /** @param {string} text It is read out, so the same words are not written twice. */
  #say(text) {
    if (this.#note.textContent !== text) this.#note.textContent = text;
  }

  #showCrumbs() {
    const { folder } = this.listing.place;
    const names = folder.split("/").filter(Boolean);
    const crumb = (/** @type {string} */ path) =>
      element(
        "button",
        { ariaCurrent: path === folder ? "location" : null, onclick: () => this.#open(path) },
        lastName(path) || "All assets",
      );
    this.#crumbs.replaceChildren(
      crumb(""),
      ...names.map((_, index) => crumb(names.slice(0, index + 1).join("/"))),
    );
  }

  /**
   * @param {Listed} entry
   * @param {AbortSignal} signal
   */
  #tileFor(entry, signal) {
    const { path } = entry;
    const isFolder = entry.type === "folder";
    const href = this.owner.hrefOf?.(entry);
    const onclick = (/** @type {MouseEvent} */ event) => {
      if (href && (isModified(event) || event.shiftKey)) return;
      event.preventDefault();
      /* The second click of a double one lands on whatever has taken a folder's place. */
      if (event.detail > 1) return;
      if (isFolder) this.#open(path);
      else this.owner.choose(path);
    };
    const { button, art } = tile(lastName(path), { onclick, title: path, ...(href && { href }) });
    art.append(icon(isFolder ? "folder" : "image"));
    const where = folderOf(path).slice(this.listing.place.folder.length).replace(/^\//, "");
    if (where) button.append(element("span", { className: "where" }, where));
    if (isFolder) button.ariaLabel = `Folder ${lastName(path)}`;
    else showThumbnail(entry, art, signal);
    return button;
  }
}
