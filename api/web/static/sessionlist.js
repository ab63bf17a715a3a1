import { call, hasStatus } from "./api.js";
import { ConfirmDelete } from "./dialogs.js";
import { navigate, onValue, useListener, usePages, useSettled } from "./hooks.js";
import { Failure, Icon, Link } from "./parts.js";
import { html, useState } from "./vendor/libraries.min.js";

const DAY_MS = 86_400_000;
/** Older sessions are grouped by month. */
const DAYS_BY_DAY = 7;

/** @param {Session} session */
function periodOf({ updated_at: time }) {
  const at = new Date(time);
  const daysAgo = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(at).setHours(0, 0, 0, 0)) / DAY_MS);
  if (daysAgo <= 0) return "Today";
  if (daysAgo === 1) return "Yesterday";
  if (daysAgo < DAYS_BY_DAY) return at.toLocaleDateString("en-GB", { weekday: "long", day: "numeric", month: "short" });
  return at.toLocaleDateString("en-GB", { month: "long", year: "numeric" });
}

/** The list is one stop for Tab, and these keys move within it and to its search. @param {KeyboardEvent} event */
function moveFocus(event) {
  const list = /** @type {HTMLElement} */ (event.currentTarget);
  const stops = [.../** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll("input, .session a"))];
  const at = stops.indexOf(/** @type {HTMLElement} */ (event.target));
  /** @type {Record<string, number>} */
  const jumps = at > 0 ? { Home: 1, End: stops.length - 1 } : {};
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, ...jumps }[event.key];
  if (at < 0 || to === undefined) return;
  event.preventDefault();
  stops[to]?.focus();
}

/** @param {{path: string}} props */
export function SessionList({ path }) {
  const [text, setText] = useState("");
  const search = useSettled(text.trim());
  const listed = `/v1/sessions?without_runs=true&q=${encodeURIComponent(search)}`;
  const { items, more, error, reload } = usePages(listed, "sessions");
  useListener(window, "sessions-changed", reload);
  const [focused, setFocused] = useState("");
  const [doomed, setDoomed] = useState(/** @type {Session | null} */ (null));
  /** @param {Session} session */
  async function remove({ id }) {
    await call("DELETE", `/v1/sessions/${id}`).catch((error) => hasStatus(error, 404) || Promise.reject(error));
    reload();
    if (path.endsWith(id)) navigate("/");
  }

  /** @type {Session[]} */
  const sessions = items ?? [];
  const tabStop =
    sessions.find(({ id }) => id === focused) ?? sessions.find(({ id }) => path.endsWith(id)) ?? sessions[0];
  /** @param {Session} session */
  function row(session) {
    const tabindex = session === tabStop ? 0 : -1;
    const hint = `${session.title}\n${new Date(session.updated_at).toLocaleString("en-GB")}`;
    return html`<div class="session" key=${session.id} onFocusIn=${() => setFocused(session.id)}>
      <${Link} href="/sessions/${session.id}" tabindex=${tabindex}><span title=${hint}>${session.title}</span><//>
      <button class="quiet" tabindex=${tabindex} aria-label="Delete ${session.title}"
        onClick=${() => setDoomed(session)}><${Icon} name="trash" /></button>
    </div>`;
  }
  return html`<div class="session-list" onKeyDown=${moveFocus}>
    <input type="search" aria-label="Search sessions" placeholder="Search sessions" maxlength="200"
      onInput=${onValue(setText)} />
    <div class="sessions" tabindex="-1">
      ${[...Map.groupBy(sessions, periodOf)].map(([period, some]) => html`<h2>${period}</h2>${some.map(row)}`)}
      ${
        items?.length === 0 &&
        html`<p class="faint">${search ? "No question has those words." : "Your questions will be kept here."}</p>`
      }
      ${more && !error && html`<button class="quiet" onClick=${more}>Show older</button>`}
    </div>
    <${Failure} error=${error} retry=${reload} />
    ${
      doomed &&
      html`<${ConfirmDelete} title="Delete this session?" remove=${() => remove(doomed)} close=${() => setDoomed(null)}>
        <p>${doomed.title}</p><p class="faint">Its answers, their links and their feedback go with it.</p>
      <//>`
    }
  </div>`;
}
