/** A scrolling grid of any length. Only the tiles in sight, and a few more, are in the page. */
import { element, isModified, setChildren } from "./dom.js";
import { clamp } from "./values.js";

const GAP = 10;
const CAPTION_HEIGHT = 30;
const SPARE_ROWS = 1;

/** @template Item */
export class Grid {
  /** @type {Item[]} */
  items = [];
  /** The indices of the first tile in the page and of the one after the last. */
  range = { start: 0, end: 0 };
  onscroll = () => {};
  #sheet = element("div", { className: "tiles" });
  element = element("div", { className: "grid", tabIndex: -1 }, this.#sheet);
  /** @type {Map<Item, {tile: HTMLElement, leaving: AbortController}>} */
  #shown = new Map();
  #cursor = 0;
  #columns = 1;
  #rowHeight = 1;

  /**
   * @param {(item: Item, signal: AbortSignal) => HTMLElement} makeTile The signal says that the tile has gone.
   * @param {number} tileWidth The least.
   */
  constructor(makeTile, tileWidth) {
    this.makeTile = makeTile;
    this.tileWidth = tileWidth;
    const redraw = () => {
      this.#draw();
      this.onscroll();
    };
    this.element.onscroll = redraw;
    this.element.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(redraw).observe(this.element);
  }

  /** @param {Item[]} items Those that were there before keep their tiles. */
  show(items) {
    this.items = items;
    this.#draw();
  }

  /** @param {(tile: HTMLElement) => boolean} test These tiles are made anew when the grid is next shown. */
  discard(test) {
    for (const [item, { tile }] of this.#shown) if (test(tile)) this.#shown.delete(item);
  }

  /** @param {number} index */
  focus(index) {
    this.#measure();
    this.#cursor = clamp(index, 0, this.items.length - 1);
    const top = Math.floor(this.#cursor / this.#columns) * this.#rowHeight;
    const { scrollTop, clientHeight } = this.element;
    this.element.scrollTop = clamp(scrollTop, top + this.#rowHeight + GAP - clientHeight, top);
    this.#draw();
    this.#shown.get(this.items[this.#cursor])?.tile.focus({ preventScroll: true });
  }

  #measure() {
    const width = this.#sheet.clientWidth + GAP;
    this.#columns = Math.max(Math.floor(width / (this.tileWidth + GAP)), 2);
    this.#rowHeight = Math.round((width / this.#columns - GAP) * 0.8) + CAPTION_HEIGHT + GAP;
    Object.assign(this.#sheet.style, {
      gridTemplateColumns: `repeat(${this.#columns}, minmax(0, 1fr))`,
      gridAutoRows: `${this.#rowHeight - GAP}px`,
      height: `${Math.ceil(this.items.length / this.#columns) * this.#rowHeight}px`,
    });
  }

  #draw() {
    if (!this.element.clientWidth) return;
    this.#measure();
    const { scrollTop, clientHeight } = this.element;
    const firstRow = Math.max(Math.floor(scrollTop / this.#rowHeight) - SPARE_ROWS, 0);
    const endRow = Math.ceil((scrollTop + clientHeight) / this.#rowHeight) + SPARE_ROWS;
    this.range = { start: firstRow * this.#columns, end: endRow * this.#columns };
    this.#sheet.style.paddingTop = `${firstRow * this.#rowHeight}px`;
    this.#place(this.items.slice(this.range.start, this.range.end));
  }

  /** @param {Item[]} items */
  #place(items) {
    const hadFocus = this.#sheet.contains(document.activeElement);
    const earlier = this.#shown;
    this.#shown = new Map(items.map((item) => [item, earlier.get(item) ?? this.#make(item)]));
    for (const [item, { leaving }] of earlier) if (!this.#shown.has(item)) leaving.abort();
    const tiles = [...this.#shown.values()].map(({ tile }) => tile);
    const stop = tiles[this.#cursor - this.range.start] ?? tiles[0];
    for (const tile of tiles) tile.tabIndex = tile === stop ? 0 : -1;
    setChildren(this.#sheet, tiles);
    if (hadFocus && !this.#sheet.contains(document.activeElement))
      this.element.focus({ preventScroll: true });
  }

  /** @param {Item} item */
  #make(item) {
    const leaving = new AbortController();
    const tile = this.makeTile(item, leaving.signal);
    tile.onfocus = () => (this.#cursor = this.items.indexOf(item));
    return { tile, leaving };
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const row = this.#columns;
    const page = row * Math.max(Math.floor(this.element.clientHeight / this.#rowHeight), 1);
    const step = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -row,
      ArrowDown: row,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (!step || isModified(event)) return;
    event.preventDefault();
    this.focus(this.#cursor + step);
  }
}
