import { call } from "./api.js";
import { useEffect, useMemo, useState } from "./vendor/libraries.min.js";

/** @param {EventTarget} target @param {string} name @param {() => void} listener */
export function useListener(target, name, listener) {
  useEffect(() => {
    target.addEventListener(name, listener);
    return () => target.removeEventListener(name, listener);
  }, [target, name, listener]);
}

/** @param {string} path */
export function navigate(path) {
  history.pushState(null, "", path);
  dispatchEvent(new Event("popstate"));
}

/** Loads a path, and keeps the last data while the next is on its way. @param {string} path */
export function useGet(path) {
  const [state, setState] = useState(/** @type {{data?: any, error?: Error}} */ ({}));
  const [round, setRound] = useState(0);
  useEffect(() => {
    let wanted = true;
    call("GET", path).then(
      (data) => wanted && setState({ data }),
      (error) => wanted && setState((last) => ({ ...last, error })),
    );
    return () => {
      wanted = false;
    };
  }, [path, round]);
  return { ...state, reload: () => setRound((last) => last + 1) };
}

/** Runs one action at a time, and keeps its error for showing. */
export function useAction() {
  const [state, setState] = useState(/** @type {{busy?: boolean, error?: unknown}} */ ({}));
  /** @param {() => Promise<unknown>} action */
  async function run(action) {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  return { ...state, run };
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

/** Makes a form's handler. @param {() => unknown} submit */
export const onSubmit = (submit) => (/** @type {Event} */ event) => {
  event.preventDefault();
  submit();
};
