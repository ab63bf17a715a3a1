import { hasStatus, send } from "./api.js";
import { createParser } from "./vendor/libraries.min.js";

const PAUSE_MS = 1000;

// Over HTTP/1.1 a browser has six connections for all its tabs, and six streams would leave none for Stop. So only
// the tab that was used last keeps its stream open. The others catch up once a second.
const tabs = new BroadcastChannel("analyst.stream");
const tabsChanged = new EventTarget();
let streamingSince = 0;

function takeTheStream() {
  streamingSince = Date.now();
  tabs.postMessage(streamingSince);
}

tabs.onmessage = ({ data: since }) => {
  if (since < streamingSince) return;
  streamingSince = 0;
  tabsChanged.dispatchEvent(new Event("taken"));
};

/**
 * Passes on an investigation's events until `done`, reconnecting for as long as it takes.
 * It adds the events `connected` and `disconnected`.
 * @param {string} id @param {AbortSignal} signal @param {(name: string, data?: any) => void} onEvent
 */
export async function follow(id, signal, onEvent) {
  takeTheStream();
  addEventListener("focus", () => takeTheStream(), { signal });
  /** @type {Record<string, string>} */
  const headers = {};
  let done = false;
  while (!done && !signal.aborted) {
    const leaving = new AbortController();
    tabsChanged.addEventListener("taken", () => leaving.abort(), { signal: leaving.signal });
    const parser = createParser({
      onEvent({ event = "", id, data }) {
        if (id) headers["Last-Event-ID"] = id;
        done = event === "done";
        onEvent(event, JSON.parse(data));
        // The status follows the steps that were missed.
        if (event === "status" && !streamingSince) leaving.abort();
      },
    });
    try {
      const either = AbortSignal.any([signal, leaving.signal]);
      const response = await send(`/v1/investigations/${id}/events`, { headers, signal: either });
      onEvent("connected");
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) parser.feed(chunk.value);
    } catch (error) {
      if (hasStatus(error, 403) || hasStatus(error, 404)) throw error;
    }
    if (!done && !signal.aborted && !leaving.signal.aborted) onEvent("disconnected");
    leaving.abort();
    if (!done) await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  }
}
