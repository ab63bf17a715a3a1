import { call } from "./api.js";
import { Composer } from "./composer.js";
import { navigate, useAction } from "./hooks.js";
import { Failure } from "./parts.js";
import { Source } from "./source.js";
import { isOpen, Turn } from "./turn.js";
import { html, useEffect, useRef, useState } from "./vendor/libraries.min.js";

/** @param {{warehouse: {data?: Warehouse, error?: Error, reload: () => void}, onAsked: () => void}} props */
export function Welcome({ warehouse, onAsked }) {
  const example = useAction();
  /** @param {string} question */
  async function ask(question) {
    const started = await call("POST", "/v1/investigations", { question });
    onAsked();
    navigate(`/sessions/${started.session_id}`);
  }
  const { examples = [], has_model: hasModel = true } = warehouse.data ?? {};
  return html`<div class="scroll"><div class="column welcome">
    <h1>What would you like to know?</h1>
    <p class="faint">Every answer comes with its SQL, and every figure can be traced.</p>
    <${Composer} placeholder="Ask about your data" ask=${ask} />
    <${Failure} error=${warehouse.error} retry=${warehouse.reload} />
    <${Failure} error=${example.error} />
    ${
      !hasModel &&
      html`<div class="notice"><span>
        No model is set, so only reviewed questions${examples.length ? ", like those below," : ""} are answered.
        For any question, start the service with <code>OPENAI_API_KEY</code> or <code>OPENAI_BASE_URL</code>.
      </span></div>`
    }
    <div class="examples" role="group" aria-label="Example questions">
      ${examples.slice(0, 12).map((question) => html`<button onClick=${() => example.run(() => ask(question))}>${question}</button>`)}
    </div>
  </div></div>`;
}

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

/** @param {{id: string, onAsked: () => void}} props */
export function Conversation({ id, onAsked }) {
  const [turns, setTurns] = useState(/** @type {Investigation[]} */ ([]));
  const [cursor, setCursor] = useState("");
  const [figure, setFigure] = useState(/** @type {Figure | null} */ (null));
  const loading = useAction();
  const loadEarlier = () =>
    loading.run(async () => {
      const page = await call("GET", `/v1/sessions/${id}?limit=25&cursor=${encodeURIComponent(cursor)}`);
      setTurns((later) => [...page.investigations, ...later]);
      setCursor(page.next_cursor ?? "");
    });
  useEffect(() => void loadEarlier(), []);
  const column = useLatestInView(turns.at(-1)?.id);

  /** @param {Investigation} turn */
  const update = (turn) => setTurns((all) => all.map((other) => (other.id === turn.id ? turn : other)));
  /** @param {{question?: string, sql?: string}} body */
  async function submit(body) {
    const started = await call("POST", "/v1/investigations", { ...body, session_id: id });
    setTurns((earlier) => [...earlier, started]);
    onAsked();
  }
  const current = turns.find(isOpen);
  const stop = current && (async () => update(await call("POST", `/v1/investigations/${current.id}/cancel`)));
  const query = turns.flatMap((turn) => turn.queries ?? []).find((query) => query.id === figure?.query_id);

  return html`
    <div class="scroll"><div class="column" ref=${column}>
      <h1 class="unseen">Session</h1>
      <${Failure} error=${loading.error} retry=${loadEarlier} />
      ${cursor && html`<button class="quiet" onClick=${loadEarlier}>Show earlier questions</button>`}
      ${turns.map(
        (turn) =>
          html`<${Turn} key=${turn.id} turn=${turn} isCurrent=${turn === current} update=${update} submit=${submit} showFigure=${setFigure} />`,
      )}
    </div></div>
    ${turns.length > 0 && html`<${Composer} placeholder="Ask a follow-up" ask=${(/** @type {string} */ question) => submit({ question })} stop=${stop} />`}
    ${figure && html`<${Source} figure=${figure} query=${query} close=${() => setFigure(null)} />`}`;
}
