/** A request as a command for a POSIX shell. */

/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * The scene is a here-document, which needs no escapes and has no limit on its length, as an argument has.
 * @param {object} request
 * @param {string} request.url
 * @param {string} request.text
 * @param {{part: string, path: string}[]} request.uploads
 * @param {boolean} request.needsKey The key itself is left out: commands get pasted into chats and tickets.
 * @param {string} request.output
 */
export function curlCommand({ url, text, uploads, needsKey, output }) {
  const parts = uploads.map(
    ({ part, path }) => `-F ${quoted(`${part}=@"./${path.replace(/["\\]/g, "\\$&")}"`)}`,
  );
  const words = [
    `curl -sS --fail-with-body -o ${output} ${quoted(url)}`,
    ...(needsKey ? ['-H "Authorization: Bearer $API_KEY"'] : []),
    ...parts,
    parts.length ? "-F 'scene=<-'" : "-H 'Content-Type: application/json' --data-binary @-",
  ];
  let end = "SCENE";
  while (text.includes(end)) end += "_";
  return `${words.join(" \\\n  ")} <<'${end}'\n${text.trimEnd()}\n${end}\n`;
}
