/** What the daemon says of the selected layer's picture: its size, its format and its kind of alpha. */
import { onReturn } from "../shared/connection.js";
import { inBackground } from "../shared/daemon.js";
import { inspect } from "../shared/inspection.js";
import { blobOfBase64 } from "../shared/link.js";
import { isVariable } from "./scene.js";
import { announce, isDrawn, on, selected, state } from "./store.js";

/** @type {{identity?: unknown, found?: import("../shared/inspection.js").Inspection}} The last that was asked about. */
let latest = {};
let isStale = false;
let asking = new AbortController();

/** @returns {{identity: unknown, read: () => string | Blob} | undefined} Undefined if it cannot be inspected. */
function selectedSource() {
  const image = selected()?.layer.image;
  const source = state.uploads.get(image?.ref) ?? state.scene.images?.[image?.ref] ?? image;
  if (source instanceof File) return { identity: source, read: () => source };
  if (typeof source === "string" && !isVariable(source))
    return { identity: source, read: () => blobOfBase64(source) };
  const path = source?.asset;
  return typeof path === "string" && path && !isVariable(path)
    ? { identity: `/${path}`, read: () => path }
    : undefined;
}

export const selectedInspection = () =>
  latest.identity === selectedSource()?.identity ? latest.found : undefined;

async function ask() {
  const source = selectedSource();
  if (!source || !isDrawn() || (source.identity === latest.identity && !isStale)) return;
  asking.abort();
  const { signal } = (asking = new AbortController());
  const asked = (latest = { identity: source.identity, found: selectedInspection() });
  isStale = false;
  asked.found = await inBackground(signal, async () => inspect(source.read(), signal)).catch(() => undefined);
  announce("images");
}

export function startImages() {
  on(["result", "selection"], ask);
  /* An asset may have been overwritten meanwhile. */
  onReturn(() => (isStale = true));
}
