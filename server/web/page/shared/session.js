/** Values that last as long as this tab. A browser may refuse to keep them, and the pages then do without. */

/**
 * @param {string} name
 * @returns {any}
 */
export function recall(name) {
  try {
    return JSON.parse(sessionStorage[`blendd.${name}`]);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {boolean} Whether it is kept.
 */
export function remember(name, value) {
  try {
    /* An older value must not outlive a newer one that is too large. */
    sessionStorage.removeItem(`blendd.${name}`);
    sessionStorage.setItem(`blendd.${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
