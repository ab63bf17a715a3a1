import { createParser } from "./vendor/libraries.min.js";

const KEY = "analyst.key";

export const storedKey = () => localStorage.getItem(KEY) ?? "";

/** @param {string} key */
export function storeKey(key) {
  localStorage.setItem(KEY, key);
  location.reload();
}

/** The link that `analyst dev` prints carries its secret, which must not stay in the address bar. */
function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key?.startsWith("dev_")) return false;
  localStorage.setItem(KEY, key);
  history.replaceState(null, "", location.pathname);
  return true;
}
takeKeyFromLink();
addEventListener("hashchange", () => takeKeyFromLink() && location.reload());

export class Problem extends Error {
  /** @param {string} detail @param {number} status 0 if the server did not answer. */
  constructor(detail, status) {
    super(detail);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} [init] */
async function open(path, init = {}) {
  const headers = new Headers(init.headers);
  if (storedKey()) headers.set("Authorization", `Bearer ${storedKey()}`);
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Problem("The server cannot be reached.", 0);
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  throw new Problem(problem.detail ?? `The server answered ${response.status}.`, response.status);
}

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function call(method, path, body) {
  const response = await open(path, { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });
  return response.status === 204 ? null : response.json();
}

/** A link could not send the key, so files are fetched. @param {string} path */
export async function fetchFile(path) {
  const response = await open(path);
  const name = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1];
  return { url: URL.createObjectURL(await response.blob()), name };
}

/** @param {string} path @param {string} [fallbackName] */
export async function download(path, fallbackName) {
  const { url, name } = await fetchFile(path);
  Object.assign(document.createElement("a"), { href: url, download: name ?? fallbackName }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * Passes on an investigation's events until `done`, reconnecting for as long as it takes.
 * It adds the events `connected` and `disconnected`.
 * @param {string} id @param {AbortSignal} signal @param {(name: string, data?: any) => void} onEvent
 */
export async function follow(id, signal, onEvent) {
  const headers = new Headers();
  let done = false;
  while (!done && !signal.aborted) {
    const parser = createParser({
      onEvent({ event = "", id, data }) {
        if (id) headers.set("Last-Event-ID", id);
        done = event === "done";
        onEvent(event, JSON.parse(data));
      },
    });
    try {
      const response = await open(`/v1/investigations/${id}/events`, { headers, signal });
      onEvent("connected");
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) parser.feed(chunk.value);
    } catch (error) {
      if (error instanceof Problem && [401, 403, 404].includes(error.status)) throw error;
    }
    if (!done && !signal.aborted) {
      onEvent("disconnected");
      await new Promise((resume) => setTimeout(resume, 1000));
    }
  }
}
