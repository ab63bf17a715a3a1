import { call, storedKey, storeKey } from "./api.js";
import { navigate, useAction, useGet } from "./hooks.js";
import { Failure, Icon, Link } from "./parts.js";
import { html, useState } from "./vendor/libraries.min.js";

/** @param {{page: ReturnType<typeof useGet>}} props */
function SessionPage({ page }) {
  const [more, setMore] = useState(false);
  const deleting = useAction();
  /** @param {Session} session */
  async function remove({ id, title }) {
    if (!confirm(`Delete "${title}" with all its answers?`)) return;
    await call("DELETE", `/v1/sessions/${id}`);
    page.reload();
    if (location.pathname.endsWith(id)) navigate("/");
  }
  const cursor = page.data?.next_cursor;
  return html`
    ${page.data?.sessions.map(
      (/** @type {Session} */ session) => html`<div class="session" key=${session.id}>
        <${Link} href="/sessions/${session.id}"><span title=${session.title}>${session.title}</span><//>
        <button class="quiet" aria-label="Delete ${session.title}" onClick=${() => deleting.run(() => remove(session))}>
          <${Icon} name="trash" />
        </button>
      </div>`,
    )}
    <${Failure} error=${deleting.error ?? page.error} />
    ${cursor && !more && html`<button class="quiet" onClick=${() => setMore(true)}>Show older</button>`}
    ${cursor && more && html`<${OlderSessions} cursor=${cursor} />`}`;
}

/** @param {{cursor: string}} props */
const OlderSessions = ({ cursor }) =>
  html`<${SessionPage} page=${useGet(`/v1/sessions?cursor=${encodeURIComponent(cursor)}`)} />`;

/** @param {{sessions: ReturnType<typeof useGet>, warehouse?: Warehouse}} props */
export const Sidebar = ({ sessions, warehouse }) => html`<nav class="sidebar" aria-label="Main">
  <div class="brand"><img src="/assets/icon.svg" alt="" width="24" height="24" />analyst</div>
  <${Link} href="/"><${Icon} name="plus" />New question<//>
  <${Link} href="/tables"><${Icon} name="table" />Tables<//>
  <${Link} href="/memories"><${Icon} name="bookmark" />Memories<//>
  <h2>Sessions</h2>
  <div class="sessions">
    <${SessionPage} page=${sessions} />
    ${sessions.data?.sessions.length === 0 && html`<p class="faint">Your questions will be kept here.</p>`}
  </div>
  <footer>
    <span>${warehouse && `${warehouse.user} · ${warehouse.team} · ${warehouse.warehouse}`}</span>
    ${storedKey() && html`<button class="quiet" onClick=${() => storeKey("")}>Sign out</button>`}
  </footer>
</nav>`;
