/** The images in a folder or found by a search, fetched a page at a time. */
import { callForJson, queryOf } from "./daemon.js";

/**
 * @typedef {{folder: string, search: string}} Place
 * @typedef {{path: string, type: "file" | "folder", version?: string, bytes?: number}} Listed
 * @typedef {{entries: Listed[], next: string | null}} Page
 */

const PAGE_ENTRIES = 500;

/** @param {Listed} entry */
const identityOf = ({ path, type, version }) => JSON.stringify([path, type, version]);

export class Listing {
  /** @type {Listed[]} So far. */
  entries = [];
  /** @type {Page[]} */
  #pages = [];
  #leaving = new AbortController();
  /** @type {Promise<unknown>} Each change waits for the one before. */
  #last = Promise.resolve();

  /** @param {Place} place */
  constructor(place) {
    this.place = place;
  }

  get isWhole() {
    return this.#pages.at(-1)?.next === null;
  }

  close() {
    this.#leaving.abort();
  }

  /** @param {number} count Fetches pages until there are this many entries, or no more. */
  reach(count) {
    return this.#change(() => this.#extended(this.#pages, count));
  }

  /**
   * Fetches anew the pages that hold these entries. An entry whose file has not changed stays the same object.
   * @param {{start: number, end: number}} range
   */
  renew({ start, end }) {
    return this.#change(async () => {
      let passed = 0;
      const earlier = this.#pages.filter((page) => (passed += page.entries.length) <= start && page.next);
      const pages = await this.#extended(earlier, end);
      const known = new Map(
        this.#pages
          .slice(earlier.length, pages.length)
          .flatMap(({ entries }) => entries.map((entry) => [identityOf(entry), entry])),
      );
      for (const page of pages.slice(earlier.length))
        page.entries = page.entries.map((entry) => known.get(identityOf(entry)) ?? entry);
      const laterStillFollow = pages.at(-1)?.next === this.#pages[pages.length - 1]?.next;
      return laterStillFollow ? [...pages, ...this.#pages.slice(pages.length)] : pages;
    });
  }

  /** @param {() => Promise<Page[]>} make */
  #change(make) {
    const changed = this.#last.then(make).then((pages) => {
      if (pages !== this.#pages) this.entries = pages.flatMap(({ entries }) => entries);
      this.#pages = pages;
    });
    this.#last = changed.catch(() => {});
    return changed;
  }

  /**
   * A slow search may give a short page, or an empty one, that is not the last.
   * @param {Page[]} pages
   * @param {number} count
   */
  async #extended(pages, count) {
    const { folder, search } = this.place;
    let length = pages.reduce((sum, page) => sum + page.entries.length, 0);
    while (length < Math.max(count, 1) && pages.at(-1)?.next !== null) {
      const query = queryOf({
        folder,
        search,
        only: "images",
        limit: PAGE_ENTRIES,
        after: pages.at(-1)?.next,
      });
      /** @type {Page} */
      const page = await callForJson(`v1/assets?${query}`, { signal: this.#leaving.signal });
      pages = [...pages, page];
      length += page.entries.length;
    }
    return pages;
  }
}
