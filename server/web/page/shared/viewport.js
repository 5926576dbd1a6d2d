/** Zooming and panning a picture, by buttons, keys, the wheel and two fingers. */
import { element, follow, iconButton, isModified } from "./dom.js";
import { clamp } from "./values.js";

/** @typedef {{clientX: number, clientY: number}} Point */

const STEPS = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64];
const [LEAST, MOST] = [STEPS[0], STEPS[STEPS.length - 1]];

/** Of the wheel's pixels, those that double the zoom, and the most that one notch counts for. */
const WHEEL_DOUBLING = 120;
const WHEEL_NOTCH = 40;

/** @param {TouchList} touches */
const spanOf = ({ 0: first, 1: second }) => ({
  clientX: (first.clientX + second.clientX) / 2,
  clientY: (first.clientY + second.clientY) / 2,
  length: Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY),
});

export class Viewport {
  /** @type {number | undefined} Undefined fits the picture to the stage. */
  zoom;
  /** Called when the user has zoomed. */
  onzoom = () => {};
  #size = { width: 1, height: 1 };
  #reading = element("button", {
    className: "quiet zoom-reading",
    onclick: () => this.zoomTo(this.zoom ? undefined : 1),
  });

  /**
   * @param {HTMLElement} stage What scrolls.
   * @param {HTMLElement} sheet Its child, which is given the picture's size on the screen.
   * @param {HTMLElement} controls Receives the buttons.
   * @param {number} largestFit How far a small picture is enlarged to fit.
   */
  constructor(stage, sheet, controls, largestFit = 1) {
    this.stage = stage;
    this.sheet = sheet;
    this.largestFit = largestFit;
    controls.append(
      iconButton("minus", "Zoom out", () => this.#step(-1)),
      this.#reading,
      iconButton("plus", "Zoom in", () => this.#step(1)),
    );
    new ResizeObserver(() => this.#apply()).observe(stage, { box: "border-box" });
    stage.addEventListener("keydown", (event) => this.#onKey(event));
    stage.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    stage.addEventListener("touchstart", (event) => this.#pinch(event), { passive: false });
    stage.addEventListener("pointerdown", (event) => event.button === 1 && this.pan(event));
  }

  /** The screen's pixels to one of the picture's. */
  get scale() {
    if (this.zoom) return this.zoom;
    const margin = 2 * parseFloat(getComputedStyle(this.stage).paddingLeft) + 1;
    const { width, height } = this.#size;
    const fit = Math.min(
      (this.stage.offsetWidth - margin) / width,
      (this.stage.offsetHeight - margin) / height,
    );
    /* A whole number keeps enlarged pixels all of one size. */
    return fit > 1 ? Math.min(Math.floor(fit), this.largestFit) : Math.max(fit, 0.001);
  }

  /**
   * @param {import("./values.js").Size} size
   * @param {number | undefined} zoom
   */
  show(size, zoom = this.zoom) {
    this.#size = size;
    this.zoom = zoom ? clamp(zoom, LEAST, MOST) : undefined;
    this.#apply();
  }

  /**
   * @param {number | undefined} zoom
   * @param {Point} from What is at this point, by default the stage's middle, goes to the next.
   * @param {Point} to
   */
  zoomTo(zoom, from = this.#middle(), to = from) {
    const before = this.sheet.getBoundingClientRect();
    this.show(this.#size, zoom ?? 0);
    const after = this.sheet.getBoundingClientRect();
    this.stage.scrollLeft +=
      after.left + ((from.clientX - before.left) * after.width) / before.width - to.clientX;
    this.stage.scrollTop +=
      after.top + ((from.clientY - before.top) * after.height) / before.height - to.clientY;
    this.onzoom();
  }

  /** @param {PointerEvent} press Of a mouse; a finger scrolls by itself. */
  pan(press) {
    const { scrollLeft, scrollTop } = this.stage;
    follow(press, ({ clientX, clientY }) =>
      this.stage.scrollTo(scrollLeft + press.clientX - clientX, scrollTop + press.clientY - clientY),
    );
  }

  #middle() {
    const { left, top, width, height } = this.stage.getBoundingClientRect();
    return { clientX: left + width / 2, clientY: top + height / 2 };
  }

  #apply() {
    const { scale } = this;
    this.sheet.style.width = `${this.#size.width * scale}px`;
    this.sheet.style.height = `${this.#size.height * scale}px`;
    this.sheet.style.imageRendering = scale > 1 ? "pixelated" : "";
    this.#reading.textContent = `${Math.round(100 * scale)}%`;
    this.#reading.title = this.zoom ? "Fit the picture (0)" : "Actual size (1)";
  }

  /** @param {number} direction */
  #step(direction) {
    const { scale } = this;
    const next =
      direction > 0
        ? STEPS.find((step) => step > scale * 1.01)
        : STEPS.findLast((step) => step < scale / 1.01);
    this.zoomTo(next ?? scale);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (isModified(event)) return;
    if (event.key === "+" || event.key === "=") this.#step(1);
    else if (event.key === "-") this.#step(-1);
    else if (event.key === "0" || event.key === "1") this.zoomTo(Number(event.key) || undefined);
  }

  /** @param {WheelEvent} event A pinch on a touchpad comes as the wheel with Ctrl. */
  #onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoomTo(this.scale * 2 ** (-clamp(event.deltaY, -WHEEL_NOTCH, WHEEL_NOTCH) / WHEEL_DOUBLING), event);
  }

  /** @param {TouchEvent} start */
  #pinch(start) {
    if (start.touches.length !== 2) return;
    if (start.cancelable) start.preventDefault();
    let last = spanOf(start.touches);
    const held = new AbortController();
    const move = (/** @type {TouchEvent} */ { touches }) => {
      const span = spanOf(touches);
      this.zoomTo((this.scale * span.length) / last.length, last, span);
      last = span;
    };
    addEventListener("touchmove", move, held);
    for (const type of ["touchend", "touchcancel"]) addEventListener(type, () => held.abort(), held);
  }
}
