// Who this tab is. All tabs share one cookie, so each remembers whose data it shows, and locks if that changes.
import { call, hasStatus, setCredentials } from "./api.js";
import { dropDrafts, keepDraftsOf } from "./drafts.js";
import { useListener, useLoad } from "./hooks.js";
import { useEffect } from "./vendor/libraries.min.js";

/** `analyst dev`'s secret is kept here and not in a cookie, which every other port of localhost would be sent. */
const KEY = "analyst.key";
const SIGNED_OUT = "analyst.signed-out";
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const tabs = new BroadcastChannel("analyst.sign-in");

/** @type {Caller | undefined} */
let owner;

/** Who the tab is signed in as. Nothing that asks is shown before there is somebody. */
export const me = () => /** @type {Caller} */ (owner);

export const isAdmin = () => me().role === "admin";

/** @param {string | null} key @returns {key is string} */
const isDevSecret = (key) => Boolean(key?.startsWith("dev_"));

/** @param {Caller} caller */
const nameOf = ({ team, user, warehouse }) => JSON.stringify([team, user, warehouse]);

/** The link that `analyst dev` prints carries its secret, which must not stay in the address bar. */
function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!isDevSecret(key)) return false;
  localStorage.setItem(KEY, key);
  history.replaceState(null, "", location.pathname);
  return true;
}
takeKeyFromLink();
addEventListener("hashchange", () => takeKeyFromLink() && location.reload());

/** Version 0.1.0 kept a pasted key where scripts can read it. */
async function exchangeStoredKey() {
  const key = localStorage.getItem(KEY);
  if (key === null || isDevSecret(key)) return;
  localStorage.removeItem(KEY);
  try {
    if (key) await call("POST", "/auth/session", { key });
  } catch (error) {
    if (hasStatus(error, 401)) return;
    localStorage.setItem(KEY, key);
    throw error;
  }
}

/** @returns {Promise<SignInState & {isOpen: boolean, wasOpen: boolean}>} */
async function check() {
  await exchangeStoredKey();
  const secret = localStorage.getItem(KEY);
  const bearer = { Authorization: `Bearer ${secret}` };
  /** @type {SignInState} */
  const now = await call("GET", "/auth/session", undefined, secret ? bearer : {});
  const wasOpen = owner !== undefined;
  if (!now.caller || (owner && nameOf(owner) !== nameOf(now.caller))) return { ...now, isOpen: false, wasOpen };

  owner = now.caller;
  setCredentials(secret ? bearer : { "X-CSRF-Token": now.csrf_token });
  if (!wasOpen) {
    localStorage.removeItem(SIGNED_OUT);
    if (keepDraftsOf(nameOf(owner)) && location.pathname.startsWith("/sessions/")) history.replaceState(null, "", "/");
    tabs.postMessage("signed in");
  }
  return { ...now, isOpen: true, wasOpen };
}

/** Checks the sign-in at first, and whenever it may have changed. */
export function useSignIn() {
  const state = useLoad(check, []);
  const recheck = () => owner && state.reload();
  useListener(window, "unauthorized", recheck);
  useListener(window, "focus", recheck);
  useListener(tabs, "message", ({ data }) => {
    if (data === "signed out") dropDrafts();
    state.reload();
  });
  useEffect(() => {
    if (!state.data?.seconds_left) return;
    const timer = setTimeout(state.reload, Math.min(1000 * (state.data.seconds_left + 1), LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  }, [state.data]);
  return state;
}

/** @param {string} key */
export async function signInWithKey(key) {
  if (isDevSecret(key)) {
    await call("GET", "/v1/sessions?limit=1", undefined, { Authorization: `Bearer ${key}` });
    localStorage.setItem(KEY, key);
  } else {
    await call("POST", "/auth/session", { key });
    localStorage.removeItem(KEY);
  }
  location.reload();
}

/** After a sign-out the issuer is told to ask again, or it would hand back the same user. @param {string} url */
export function loginLink(url, askAgain = localStorage.getItem(SIGNED_OUT) !== null) {
  return `${url}?${new URLSearchParams({ next: location.pathname, again: String(askAgain) })}`;
}

/** @param {SignInState} state */
export const canSignOut = (state) => Boolean(state.seconds_left || localStorage.getItem(KEY));

export async function signOut() {
  await call("DELETE", "/auth/session");
  localStorage.removeItem(KEY);
  localStorage.setItem(SIGNED_OUT, "");
  dropDrafts();
  tabs.postMessage("signed out");
  location.assign("/");
}
