import { call, hasStatus } from "./api.js";
import { Composer } from "./composer.js";
import { moveDraft } from "./drafts.js";
import { useAction } from "./hooks.js";
import { Failure, Link } from "./parts.js";
import { questionOrSQL, sessionsChanged, submit } from "./submit.js";
import { isOpen, Turn } from "./turn.js";
import { html, useEffect, useRef, useState } from "./vendor/libraries.min.js";
import { questionDraft } from "./welcome.js";

const TURNS_A_PAGE = 25;

/**
 * Puts the latest turn's question at the top of the view, so that its answer is read from its start. It holds it
 * there while earlier turns load, until the user moves.
 * @param {string | undefined} latestID
 */
function useLatestInView(latestID) {
  const column = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    if (!column.current) return;
    const holding = new ResizeObserver(() => column.current?.querySelector(".turn:last-of-type")?.scrollIntoView());
    holding.observe(column.current);
    const listening = new AbortController();
    listening.signal.onabort = () => holding.disconnect();
    for (const move of ["wheel", "pointerdown", "keydown"]) {
      addEventListener(move, () => listening.abort(), { signal: listening.signal, passive: true });
    }
    return () => listening.abort();
  }, [latestID]);
  return column;
}

/** @param {string} title */
function useTitle(title) {
  useEffect(() => {
    document.title = title ? `${title} · analyst` : "analyst";
    return () => {
      document.title = "analyst";
    };
  }, [title]);
}

const Gone = () => html`<div class="scroll"><div class="column">
  <p class="empty" role="alert">
    This session has been deleted, or is not yours. <${Link} href="/">Ask a new question<//>
  </p>
</div></div>`;

/** @param {{id: string, warehouse?: Warehouse}} props */
export function Conversation({ id, warehouse }) {
  const [turns, setTurns] = useState(/** @type {Investigation[]} */ ([]));
  const [session, setSession] = useState(/** @type {SessionPage | undefined} */ (undefined));
  const [isGone, setGone] = useState(false);
  /** Any request can be the first to learn that the session was deleted elsewhere. @param {unknown} error */
  async function unlessGone(error) {
    const isMissing = () =>
      call("GET", `/v1/sessions/${id}?limit=1`).then(
        () => false,
        (failure) => hasStatus(failure, 404),
      );
    if (!hasStatus(error, 404) || !(await isMissing())) throw error;
    moveDraft(questionDraft(id), questionDraft());
    setGone(true);
    sessionsChanged();
  }

  const loading = useAction();
  async function loadPage() {
    const cursor = encodeURIComponent(session?.next_cursor ?? "");
    const page = await call("GET", `/v1/sessions/${id}?limit=${TURNS_A_PAGE}&cursor=${cursor}`);
    setSession(page);
    setTurns((later) => [...page.investigations, ...later]);
  }
  const loadEarlier = () => loading.run(() => loadPage().catch(unlessGone));
  useEffect(() => void loadEarlier(), []);
  useTitle(session?.title ?? "");
  const column = useLatestInView(turns.at(-1)?.id);

  /** @param {Investigation} turn */
  const update = (turn) => setTurns((all) => all.map((other) => (other.id === turn.id ? turn : other)));
  /** @param {Investigation} started It is there already if its reply was lost before a reload. */
  function add(started) {
    setTurns((all) => (all.some((turn) => turn.id === started.id) ? all : [...all, started]));
    sessionsChanged();
  }
  /** @param {object} body */
  const followUp = (body) => submit({ ...body, session_id: id }).then(add, unlessGone);
  /** @param {string} text @param {WithFiles} withFiles */
  const ask = (text, withFiles) => followUp(withFiles(questionOrSQL(text, warehouse)));
  const current = turns.find(isOpen);
  const stop = () => call("POST", `/v1/investigations/${current?.id}/cancel`).then(update, unlessGone);

  if (isGone) return html`<${Gone} />`;
  return html`
    <div class="scroll"><div class="column" ref=${column}>
      <h1 class="unseen">Session</h1>
      <${Failure} ...${loading} />
      ${session?.next_cursor && html`<button class="quiet" onClick=${loadEarlier}>Show earlier questions</button>`}
      ${turns.map(
        (turn) => html`<${Turn} key=${turn.id} turn=${turn} isCurrent=${turn === current} update=${update}
          followUp=${followUp} unlessGone=${unlessGone}
          shareID=${session?.shares[turn.id]} feedback=${session?.feedback[turn.id]} />`,
      )}
    </div></div>
    ${
      turns.length > 0 &&
      html`<${Composer} placeholder="Ask a follow-up" draftName=${questionDraft(id)} running=${current?.id}
        stop=${stop} sessionID=${id} ask=${ask} />`
    }`;
}
