/** The cookbook's scenes and the templates that ship, which are built into the daemon with their pictures. */
import { call } from "../shared/daemon.js";
import { labelOf, lastName } from "../shared/values.js";
import { formatJson } from "../shared/format.js";
import { parseScene } from "./scene.js";
import { NO_WORK } from "./store.js";
import { freeName } from "./uploads.js";

const ROOT = "project/";

/** A template's paths start in the assets that ship; the cookbook's start at the project's root. */
const PICTURE_FOLDERS = [ROOT, `${ROOT}config/assets/`];

/** @type {(name: string) => Promise<Blob>} */
const builtIn = async (name) => (await call(`playground/${name}`)).blob();

/**
 * Its assets become uploads, so that it draws whatever folder this daemon has.
 * @param {string} name
 * @param {string[]} names Of all the built-in files.
 * @returns {Promise<import("./store.js").Work>}
 */
async function loadExample(name, names) {
  /** @type {Map<string, string>} From a built-in picture to its name as an upload. */
  const pictures = new Map();
  const asUpload = (/** @type {string} */ _, /** @type {any} */ value) => {
    const picture =
      typeof value === "string" &&
      PICTURE_FOLDERS.map((folder) => folder + value).find((path) => names.includes(path));
    if (!picture) return value?.asset === undefined ? value : { ref: value.asset };
    if (!pictures.has(picture))
      pictures.set(
        picture,
        freeName(lastName(picture), (taken) => [...pictures.values()].includes(taken)),
      );
    return pictures.get(picture);
  };
  const scene = JSON.parse(JSON.stringify(parseScene(await (await builtIn(name)).text())), asUpload);
  const files = [...pictures].map(async ([picture, upload]) => {
    const blob = await builtIn(picture);
    return /** @type {[string, File]} */ ([upload, new File([blob], upload, { type: blob.type })]);
  });
  return { ...NO_WORK, text: formatJson(scene), uploads: new Map(await Promise.all(files)) };
}

/** @returns {Promise<import("./store.js").Work>} What a first visit shows, with a disc selected that blends well. */
export const firstExample = async () => ({
  ...(await loadExample("editor/example.json", [])),
  selection: "/layers/4",
});

/** @returns {Promise<{title: string, load: () => Promise<import("./store.js").Work>}[]>} */
export async function listExamples() {
  const names = (await (await builtIn("files.txt")).text()).split("\n");
  const scenes = names.filter((name) =>
    /^project\/(docs\/scenes\/cookbook|config\/templates)\/[^/]+\.json$/.test(name),
  );
  const titleOf = (/** @type {string} */ name) =>
    labelOf(lastName(name).replace(".json", name.includes("/templates/") ? " template" : ""));
  return [
    { title: "Blended discs", load: firstExample },
    ...scenes.map((name) => ({ title: titleOf(name), load: () => loadExample(name, names) })),
  ];
}
