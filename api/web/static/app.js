import { storedKey, storeKey } from "./api.js";
import { onSubmit, typed, useGet, useListener } from "./hooks.js";
import { Memories } from "./memories.js";
import { Icon } from "./parts.js";
import { Conversation, Welcome } from "./session.js";
import { Sidebar } from "./sidebar.js";
import { Tables } from "./tables.js";
import { html, render, useEffect, useState } from "./vendor/libraries.min.js";

function KeyEntry() {
  const [key, setKey] = useState("");
  return html`<main class="key-entry">
    <form onSubmit=${onSubmit(() => storeKey(key.trim()))}>
      <img src="/assets/icon.svg" alt="" width="40" height="40" />
      <h1>Sign in to analyst</h1>
      ${storedKey() && html`<div class="notice bad" role="alert">The server does not accept that key.</div>`}
      <label for="key">API key or token</label>
      <input id="key" type="password" required autofocus pattern="\\s*[!-~]+\\s*" onInput=${(/** @type {Event} */ e) => setKey(typed(e))} />
      <button class="primary">Sign in</button>
      <p class="faint">An operator makes one with <code>analyst keys create</code>. It stays in this browser until you sign out.</p>
    </form>
  </main>`;
}

function App() {
  const [path, setPath] = useState(location.pathname);
  const [menuOpen, setMenuOpen] = useState(false);
  const [locked, setLocked] = useState(false);
  useListener(window, "unauthorized", () => setLocked(true));
  useListener(window, "popstate", () => {
    setPath(location.pathname);
    setMenuOpen(false);
  });
  const warehouse = useGet("/v1/warehouse");
  const sessions = useGet("/v1/sessions");
  const sessionID = path.match(/^\/sessions\/([^/]+)$/)?.[1];
  const title = sessions.data?.sessions.find((/** @type {Session} */ session) => session.id === sessionID)?.title;
  useEffect(() => {
    document.title = title ? `${title} · analyst` : "analyst";
  }, [title]);
  if (locked) return html`<${KeyEntry} />`;

  function view() {
    if (sessionID) return html`<${Conversation} key=${sessionID} id=${sessionID} onAsked=${sessions.reload} />`;
    if (path === "/tables") return html`<${Tables} />`;
    if (path === "/memories") return html`<${Memories} user=${warehouse.data?.user} />`;
    return html`<${Welcome} warehouse=${warehouse} onAsked=${sessions.reload} />`;
  }
  /** @param {KeyboardEvent} event */
  const closeOnEscape = (event) => event.key === "Escape" && setMenuOpen(false);
  return html`<div class="app ${menuOpen ? "menu-open" : ""}" onKeyDown=${closeOnEscape}>
    <a class="skip" href="#main">Skip to the content</a>
    <header class="bar">
      <button class="quiet" aria-label="Menu" aria-expanded=${menuOpen} onClick=${() => setMenuOpen(!menuOpen)}>
        <${Icon} name=${menuOpen ? "close" : "menu"} />
      </button>
      <strong>analyst</strong>
    </header>
    <${Sidebar} sessions=${sessions} warehouse=${warehouse.data} />
    <main id="main">${view()}</main>
  </div>`;
}

render(html`<${App} />`, document.body);
