/** Links that open a scene in the playground. It is deflated into the fragment, which no server is sent. */

/** @typedef {{text: string, samples?: Record<string, unknown>}} Linked */

const PREFIX = "#scene=";

/** @type {(blob: Blob, transform: GenericTransformStream) => Response} */
const piped = (blob, transform) => new Response(blob.stream().pipeThrough(transform));

/** @type {(blob: Blob) => Promise<string>} */
export const dataUriOf = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

/** @param {string} text Base64 of either alphabet, or a data: URI that has it. */
export function blobOfBase64(text) {
  const standard = text
    .slice(text.indexOf(",") + 1)
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  return new Blob([Uint8Array.from(atob(standard), (byte) => byte.charCodeAt(0))]);
}

/** @param {string} path Relative to the daemon's root. */
export const addressOf = (path) =>
  Object.assign(new URL(path, location.href), { username: "", password: "" }).href;

/** @param {Linked} linked */
export async function linkTo(linked) {
  const uri = await dataUriOf(
    await piped(new Blob([JSON.stringify(linked)]), new CompressionStream("deflate")).blob(),
  );
  const base64 = uri.slice(uri.indexOf(",") + 1);
  return addressOf(".") + PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} fragment
 * @returns {Promise<Linked | undefined>} Undefined if it is of another kind. Fails if it is damaged.
 */
export async function readLink(fragment) {
  if (!fragment.startsWith(PREFIX)) return undefined;
  const packed = blobOfBase64(fragment.slice(PREFIX.length));
  const { text, samples } = await piped(packed, new DecompressionStream("deflate")).json();
  return { text: String(text), samples: { ...samples } };
}
