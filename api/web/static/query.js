import { download } from "./api.js";
import { readDraft, useDraft } from "./drafts.js";
import { onSubmit, onToggle, useAction } from "./hooks.js";
import { Copy, capitalized, counted, Failure } from "./parts.js";
import { Rows } from "./rows.js";
import { hljs, html, useMemo, useState } from "./vendor/libraries.min.js";

/** @param {Query} query */
export function describeResult({ error, row_count: count, truncated, tables }) {
  if (error) return "failed";
  const from = tables.length ? ` from ${tables.join(", ")}` : "";
  return `${truncated ? "more than " : ""}${counted(count, "row")}${from}`;
}

/** The highlighter escapes all that it is given. @param {{sql: string}} props */
export function SQL({ sql }) {
  const highlighted = useMemo(() => hljs.highlight(sql.trim(), { language: "sql" }).value, [sql]);
  return html`<pre class="sql" tabindex="0" dangerouslySetInnerHTML=${{ __html: highlighted }} />`;
}

/** @param {{query: Query}} props */
function Unchecked({ query: { id, error, checks, checks_reason: reason } }) {
  if (error || checks === "done") return null;
  return html`<div class="notice"><span>
    <strong>${id} was ${checks === "partial" ? "only partly" : "not"} checked: </strong>${reason}.
  </span></div>`;
}

/** @param {{query: Query}} props */
export const Notes = ({ query }) => html`<${Warnings} query=${query} /><${Unchecked} query=${query} />`;

/** @param {{query: Query}} props */
const Warnings = ({ query }) =>
  query.notes.map(
    ({ code, message }) => html`<div class="notice warn"><span>
      <strong>${capitalized(code.replaceAll("_", " "))} in ${query.id}. </strong>
      ${message.split("`").map((part, i) => (i % 2 ? html`<code>${part}</code>` : part))}
    </span></div>`,
  );

/** @param {{draft: ReturnType<typeof useDraft>, onRun: () => void, autofocus?: boolean}} props */
export function SQLField({ draft, onRun, autofocus }) {
  const focus = useMemo(() => (/** @type {HTMLElement | null} */ element) => autofocus && element?.focus(), []);
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onRun();
  return html`<textarea class="code" ref=${focus} aria-label="SQL" placeholder="SELECT …" required spellcheck=${false}
    value=${draft.text} rows=${draft.text.split("\n").length + 1} onInput=${draft.onInput}
    onKeyDown=${onKeyDown} />`;
}

/** @param {{draft: ReturnType<typeof useDraft>, draftName: string, run: (sql: string) => Promise<void>}} props */
function Editor({ draft, draftName, run }) {
  const running = useAction();
  const submit = () =>
    running.run(async () => {
      await run(draft.text);
      if (readDraft(draftName) === draft.text) draft.set();
    });
  return html`<form class="editor" onSubmit=${onSubmit(submit)}>
    <${SQLField} draft=${draft} onRun=${submit} autofocus />
    <${Failure} error=${running.error} retry=${submit} />
    <div class="actions">
      <button class="primary">Run</button><button type="button" onClick=${() => draft.set()}>Cancel</button>
    </div>
  </form>`;
}

/**
 * @param {{query: Query, answer: Answer, base: string, run?: (sql: string, from: Query) => Promise<void>}} props
 * base is the path of the answer. Without run, the query cannot be edited.
 */
export function QueryCard({ query, answer, base, run }) {
  const path = `${base}/queries/${query.id}`;
  const draft = useDraft(path);
  // Where there is nothing else to see, the result is the answer.
  const isTheAnswer = Boolean(answer.sql || (answer.error && query.error));
  const [open, setOpen] = useState(isTheAnswer || draft.isBegun);
  const exporting = useAction();
  const body = () => html`
    ${
      draft.isBegun
        ? html`<${Editor} draft=${draft} draftName=${path} run=${(/** @type {string} */ sql) => run?.(sql, query)} />`
        : answer.sql !== query.sql && html`<${SQL} sql=${query.sql} />`
    }
    ${
      query.error
        ? html`<pre class="notice bad">${query.error.message}</pre>`
        : html`<${Rows} query=${query} path=${path} />`
    }
    <div class="actions">
      <${Copy} label="Copy SQL" text=${query.sql} />
      ${
        run &&
        !draft.isBegun &&
        html`<button class="quiet" onClick=${() => draft.set(query.sql.trim())}>Edit and run</button>`
      }
      ${
        !query.error &&
        html`<button class="quiet" onClick=${() => exporting.run(() => download(`${path}/csv?partial=true`))}>
          ${query.truncated ? `CSV of the first ${counted(query.row_count, "row")}` : "CSV"}
        </button>`
      }
    </div>
    <${Failure} ...${exporting} />`;
  return html`<details open=${open} onToggle=${onToggle(setOpen)}>
    <summary class=${query.error ? "failed" : ""}>
      <strong>${query.id}</strong><span>${capitalized(describeResult(query))}</span>
      <small>${query.duration_ms} ms</small>
    </summary>
    ${open && body()}
  </details>`;
}
