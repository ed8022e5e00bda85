// Writes any value as text that is equal only for equal values.

/** @param {unknown} value */
export function asText(value) {
  if (typeof value === "string" || value === undefined) return value;
  if (value instanceof Error) return String(value);
  try {
    return toJson(value);
  } catch {
    // It holds itself, or fails when it is read.
    return incomparable(value);
  }
}

/** @param {unknown} value */
function toJson(value) {
  return JSON.stringify(value, (_, member) => asJson(member));
}

/**
 * Text that equals no other. It is marked as an attachment, so the detector takes it for no noise.
 * @param {any} value
 */
function incomparable(value) {
  const letters = crypto.getRandomValues(new Uint8Array(16)).map((byte) => "a".charCodeAt(0) + (byte % 26));
  return `[attachment ${String.fromCharCode(...letters)} ${value?.constructor?.name}]`;
}

/**
 * What JSON should write in place of a value that it would write as `{}` or `null`, or leave out.
 * @param {any} value
 */
function asJson(value) {
  if (typeof value === "function" || typeof value === "symbol") return incomparable(value);
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value) || isPlain(value)) return value;
  if (value instanceof Error || value instanceof RegExp) return String(value);
  const __type__ = value.constructor.name;
  if (value instanceof Map || value instanceof Set) {
    const items = Array.from(/** @type {Iterable<unknown>} */ (value), (item) => toJson([item])).sort();
    return { __type__, items: items.map((item) => JSON.parse(item)[0]) };
  }
  if (value instanceof ArrayBuffer) return { __type__, items: [...new Uint8Array(value)] };
  const isList = ArrayBuffer.isView(value) || ["URLSearchParams", "Headers", "FormData"].includes(value[Symbol.toStringTag]);
  if (isList && Symbol.iterator in value) return { __type__, items: [...value] };
  return showsWholeState(value) ? { __type__, ...value } : incomparable(value);
}

/**
 * Whether it is an object literal, from any realm.
 * @param {object} value
 */
function isPlain(value) {
  const prototype = Object.getPrototypeOf(value);
  return !prototype || !Object.getPrototypeOf(prototype);
}

/**
 * Whether an instance keeps nothing in hidden properties, private fields or a built-in class.
 * @param {object} instance
 */
function showsWholeState(instance) {
  const shown = Object.keys(instance).length;
  if (shown === 0 || shown < Reflect.ownKeys(instance).length) return false;
  // Only a class's source tells that it has private fields.
  for (let level = instance; !isPlain(level); ) {
    level = Object.getPrototypeOf(level);
    if (/\.#|\[native code\]/.test(String(level.constructor))) return false;
  }
  return true;
}
