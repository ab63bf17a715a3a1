/** How long the server may take to begin an answer. The slowest route waits 50 seconds for a query. */
const PATIENCE_MS = 60_000;

/** The headers that show who this tab is. Only a check of the sign-in changes them. @type {Record<string, string>} */
let credentials = {};
let isReachable = true;

/** @param {Record<string, string>} headers */
export function setCredentials(headers) {
  credentials = headers;
}

export class Problem extends Error {
  /** @param {string} detail @param {number} status 0 if the server did not answer. */
  constructor(detail, status) {
    super(detail);
    this.status = status;
  }
}

/** @param {unknown} error @param {number} status */
export const hasStatus = (error, status) => error instanceof Problem && error.status === status;

/**
 * Makes a request, and throws a Problem unless it succeeds. The window is told `unauthorized` after a 401, and
 * `reconnected` once the server answers again.
 * @param {string} path @param {RequestInit & {headers?: Record<string, string>}} [init]
 */
export async function send(path, init = {}) {
  // The sign-in's own routes are about who the browser is now, whoever this tab was.
  const headers = { ...(path.startsWith("/auth/") ? {} : credentials), ...init.headers };
  const response = await fetch(path, { ...init, headers }).catch(() => null);
  const problem = response?.ok ? null : await response?.json().catch(() => null);
  // An error that is not one of ours is a proxy's, which could not reach the server either.
  if (!response || (response.status >= 500 && !problem?.code)) {
    if (init.signal?.reason?.name !== "AbortError") isReachable = false;
    throw new Problem("The server cannot be reached.", 0);
  }
  if (!isReachable) {
    isReachable = true;
    dispatchEvent(new Event("reconnected"));
  }
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  throw new Problem(problem?.detail ?? `The server answered ${response.status}.`, response.status);
}

/**
 * @param {string} method @param {string} path @param {object} [body] @param {Record<string, string>} [headers]
 * @returns {Promise<any>}
 */
export async function call(method, path, body, headers) {
  const response = await send(path, {
    method,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json", ...headers },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.status === 204) return null;
  return response.json().catch(() => {
    throw new Problem("The server's answer was cut short.", 0);
  });
}

/** A link could not show who this tab is, so files are fetched. @param {string} path */
export async function fetchFile(path) {
  const response = await send(path);
  const name = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1];
  return { url: URL.createObjectURL(await response.blob()), name };
}

/** @param {string} path @param {string} [fallbackName] */
export async function download(path, fallbackName) {
  const { url, name } = await fetchFile(path);
  Object.assign(document.createElement("a"), { href: url, download: name ?? fallbackName }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
