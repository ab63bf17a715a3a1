import { call } from "./api.js";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "./vendor/libraries.min.js";

/** How long typing must pause before a search is sent. */
const SETTLE_MS = 150;

/** @param {EventTarget} target @param {string} name @param {(event: any) => void} listener */
export function useListener(target, name, listener) {
  useLayoutEffect(() => {
    target.addEventListener(name, listener);
    return () => target.removeEventListener(name, listener);
  }, [target, name, listener]);
}

/** @param {string} path */
export function navigate(path) {
  history.pushState(null, "", path);
  dispatchEvent(new Event("popstate"));
}

/**
 * Loads again whenever an input changes, and keeps the last data while the next is on its way. After a failure it
 * also does so once the server is back.
 * @param {() => Promise<any>} load @param {unknown[]} inputs
 */
export function useLoad(load, inputs) {
  const [state, setState] = useState(/** @type {{data?: any, error?: Error}} */ ({}));
  const [round, setRound] = useState(0);
  const reload = () => setRound((last) => last + 1);
  useEffect(() => {
    let wanted = true;
    load().then(
      (data) => wanted && setState({ data }),
      (error) => wanted && setState((last) => ({ ...last, error })),
    );
    return () => {
      wanted = false;
    };
  }, [...inputs, round]);
  useListener(window, "reconnected", () => state.error && reload());
  return { ...state, reload };
}

/** @param {string} path */
export const useGet = (path) => useLoad(() => call("GET", path), [path]);

/**
 * Loads a list by its cursor. A reload reads as many pages as were shown.
 * @param {string} path with a query @param {string} field
 */
export function usePages(path, field) {
  const [wanted, setWanted] = useState({ path, pages: 1 });
  const pages = wanted.path === path ? wanted.pages : 1;
  const list = useLoad(async () => {
    const items = [];
    let cursor = "";
    for (let page = 0; page === 0 || (page < pages && cursor); page++) {
      const reply = await call("GET", `${path}&cursor=${encodeURIComponent(cursor)}`);
      items.push(...reply[field]);
      cursor = reply.next_cursor ?? "";
    }
    return { items, cursor, pages };
  }, [path, pages]);
  const more = list.data?.cursor ? () => setWanted({ path, pages: list.data.pages + 1 }) : undefined;
  return { items: /** @type {any[] | undefined} */ (list.data?.items), more, error: list.error, reload: list.reload };
}

/** Runs one action at a time, and keeps its error for showing, with a way to try it again. */
export function useAction() {
  const [state, setState] = useState(/** @type {{busy?: boolean, error?: unknown, retry?: () => void}} */ ({}));
  // The second click of two can come before the next render.
  const running = useRef(false);
  /** @param {() => Promise<unknown>} action */
  async function run(action) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error, retry: () => run(action) });
    }
    running.current = false;
  }
  return { ...state, run, clear: () => setState(({ busy }) => ({ busy })) };
}

/** Follows a text once typing has paused. @param {string} text */
export function useSettled(text) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** @param {string} query */
export function useMedia(query) {
  const media = useMemo(() => matchMedia(query), [query]);
  const [matches, setMatches] = useState(media.matches);
  useListener(media, "change", () => setMatches(media.matches));
  return matches;
}

/** @param {Event} event */
export const typed = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/** Makes a field's handler. @param {(value: string) => void} set */
export const onValue = (set) => (/** @type {Event} */ event) => set(typed(event));

/** Makes the handler of a details element. @param {(open: boolean) => void} set */
export const onToggle = (set) => (/** @type {ToggleEvent} */ event) => set(event.newState === "open");

/** Makes a form's handler. @param {() => unknown} submit */
export const onSubmit = (submit) => (/** @type {Event} */ event) => {
  event.preventDefault();
  submit();
};
