/** A scene's colours as the browser reads them. */
import { amountOf, asText } from "./values.js";

const palette = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);

/** Painting would lose the colour of what is nearly clear, so it serves only where the text gives no bytes. */
function bytesOfPalette() {
  const css = String(palette.fillStyle);
  if (css.startsWith("rgb"))
    return (css.match(/[\d.]+/g) ?? []).map((part, index) =>
      Math.round(Number(part) * (index < 3 ? 1 : 255)),
    );
  palette.clearRect(0, 0, 1, 1);
  palette.fillRect(0, 0, 1, 1);
  return [...palette.getImageData(0, 0, 1, 1).data];
}

/**
 * @param {unknown} value
 * @returns {string} As #rrggbbaa; white if the browser does not know it.
 */
export function hexOf(value) {
  palette.fillStyle = "white";
  const parts = Array.isArray(value) && value.map((part, index) => amountOf(part) * (index < 3 ? 255 : 1));
  palette.fillStyle = parts ? `rgba(${parts})` : asText(value);
  return `#${bytesOfPalette()
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("")}`;
}

/** @type {(value: unknown) => number} From 0 to 1. */
export const alphaOf = (value) => parseInt(hexOf(value).slice(7), 16) / 255;
