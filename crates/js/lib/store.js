// How Rust reaches the user's store of effects, during a call of the guard that was given it.

/** @import { EffectStore } from "./types.js" */

/** @param {() => any} act */
function attempt(act) {
  try {
    const outcome = act();
    if (typeof outcome?.then === "function") throw new Error("the store must be synchronous");
    return outcome;
  } catch (error) {
    // Rust reads only text.
    throw String(error);
  }
}

export const storeAccess = {
  /** @type {EffectStore | undefined} */
  store: undefined,
  process: crypto.getRandomValues(new Uint32Array(4)).join("-"),

  /** @param {string} key */
  get(key) {
    return attempt(() => {
      const value = this.store?.get(key) ?? undefined;
      if (value !== undefined && typeof value !== "string") throw new Error("`get` must return text, and no promise");
      return value;
    });
  },

  /**
   * @param {string} key
   * @param {string} value
   * @param {string | undefined} previous
   */
  set(key, value, previous) {
    return attempt(() => this.store?.set(key, value, previous)) !== false;
  },
};
