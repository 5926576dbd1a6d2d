/** Line icons, as paths in a square of 20. */

/** @type {Record<string, string>} */
const PATHS = {
  image:
    "M5 4h10a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM3 14l4-4 4 4 2-2 4 3M13 8h.01",
  folder: "M3 6a2 2 0 0 1 2-2h3l2 2h5a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  fill: "M10 3s5 5 5 9a5 5 0 0 1-10 0c0-4 5-9 5-9z",
  text: "M4 6V4h12v2M10 4v12M8 16h4",
  qr: "M4 4h4v4H4zM12 4h4v4h-4zM4 12h4v4H4zM12 12h1M16 12v4h-4",
  group: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M7 8h6M7 12h6",
  shown: "M2 10s3-5 8-5 8 5 8 5-3 5-8 5-8-5-8-5zM8 10a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  hidden: "M2 8s3 5 8 5 8-5 8-5M5 11.5 3.5 14M10 13v3M15 11.5l1.5 2.5",
  up: "M10 16V4M5 9l5-5 5 5",
  down: "M10 4v12M5 11l5 5 5-5",
  back: "M16 10H4M9 5l-5 5 5 5",
  previous: "m12 5-5 5 5 5",
  next: "m8 5 5 5-5 5",
  copy: "M9 7h6a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2zM13 4a1 1 0 0 0-1-1H5a2 2 0 0 0-2 2v7a1 1 0 0 0 1 1",
  remove: "M4 6h12M8 6V3h4v3M5 6l1 11h8l1-11",
  undo: "M7 4 3 8l4 4M3 8h10a4 4 0 0 1 0 8H9",
  redo: "m13 4 4 4-4 4M17 8H7a4 4 0 0 0 0 8h4",
  blank: "M5 3h6l4 4v10H5zM11 3v4h4",
  save: "M4 4h9l3 3v9H4zM7 4v3h5M7 16v-5h6v5",
  link: "M8.5 11.5l3-3M9 6l1.5-1.5a3.5 3.5 0 0 1 5 5L14 11M11 14l-1.5 1.5a3.5 3.5 0 0 1-5-5L6 9",
  terminal: "m4 5 5 5-5 5M11 15h5",
  download: "M10 3v10M6 9l4 4 4-4M4 17h12",
  close: "m5 5 10 10M15 5 5 15",
  plus: "M10 5v10M5 10h10",
  minus: "M5 10h10",
  play: "M6 4v12l10-6z",
  pause: "M7 4v12M13 4v12",
};

/** @param {string} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.ariaHidden = "true";
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}

/** Gives each element of the page the icon that its `data-icon` names. */
export function placeIcons() {
  for (const owner of document.querySelectorAll("[data-icon]"))
    owner.prepend(icon(String(owner.getAttribute("data-icon"))));
}
