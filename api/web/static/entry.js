import { hasStatus } from "./api.js";
import { onSubmit, onValue, useAction } from "./hooks.js";
import { capitalized, Failure } from "./parts.js";
import { loginLink, signInWithKey } from "./signin.js";
import { html, useState } from "./vendor/libraries.min.js";

/** @param {{title: string, children: unknown}} props */
export const Gate = ({ title, children }) => html`<main class="key-entry"><div>
  <img src="/assets/icon.svg" alt="" width="40" height="40" />
  <h1>${title}</h1>
  ${children}
</div></main>`;

/** @param {{isOnlyWay: boolean}} props */
function KeyForm({ isOnlyWay }) {
  const [key, setKey] = useState("");
  const entering = useAction();
  /** @param {Error} error */
  function explain(error) {
    throw hasStatus(error, 401) ? new Error(`The server does not accept that key: ${error.message}.`) : error;
  }
  async function enter() {
    setKey("");
    await signInWithKey(key.trim()).catch(explain);
  }
  return html`<form onSubmit=${onSubmit(() => entering.run(enter))}>
    <${Failure} error=${entering.error} />
    <label for="key">API key or token</label>
    <input id="key" type="password" required autofocus=${isOnlyWay} pattern="\\s*[!-~]+\\s*" value=${key}
      onInput=${onValue(setKey)} />
    <button class=${isOnlyWay ? "primary" : ""}>Sign in${!isOnlyWay && " with the key"}</button>
    <p class="faint">An operator makes one with <code>analyst keys create</code>.</p>
  </form>`;
}

/** What a tab shows in place of any data while it is not signed in. @param {SignInState & {wasOpen: boolean}} props */
export function Entry({ caller, login_url: loginURL, failure, wasOpen }) {
  if (caller) {
    return html`<${Gate} title="This tab is locked">
      <p>The browser is now signed in as <strong>${caller.user}</strong>, who did not open it.</p>
      <button class="primary" onClick=${() => location.assign("/")}>Continue as ${caller.user}</button>
    <//>`;
  }
  return html`<${Gate} title="Sign in to analyst">
    ${wasOpen && html`<div class="notice" role="status">Your sign-in has ended.</div>`}
    ${failure && html`<div class="notice bad" role="alert">${capitalized(failure)}</div>`}
    ${
      loginURL &&
      html`<a class="button primary" href=${failure ? loginLink(loginURL, true) : loginLink(loginURL)}>
        Sign in with your company account
      </a>
      <p class="faint or">or</p>`
    }
    <${KeyForm} isOnlyWay=${!loginURL} />
  <//>`;
}
