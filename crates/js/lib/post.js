// Sends an alert to a service.

/** @typedef {{ url: string, headers: Record<string, string>, body: string, timeout_seconds: number }} Post */

/**
 * Resolves to why it failed, if it did. That never holds the URL, which is a secret.
 * @param {Post} request
 * @returns {Promise<string | undefined>}
 */
export async function post({ url, headers, body, timeout_seconds }) {
  try {
    const signal = AbortSignal.timeout(timeout_seconds * 1000);
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "error" });
    await response.body?.cancel();
    return response.ok ? undefined : `HTTP ${response.status}`;
  } catch (/** @type {any} */ error) {
    return error.cause?.code ?? error.name;
  }
}

/** @param {string | undefined} failure */
export function warnOfFailure(failure) {
  if (failure) console.warn("loopmeter could not send an alert:", failure);
}
