// The two ways in which an admin keeps an answer from going wrong again.
import { call } from "./api.js";
import { useDraft } from "./drafts.js";
import { onSubmit, useAction } from "./hooks.js";
import { Similar } from "./memories.js";
import { Failure } from "./parts.js";
import { Notes, SQLField } from "./query.js";
import { Rows } from "./rows.js";
import { submit } from "./submit.js";
import { isOpen } from "./turn.js";
import { html, useState } from "./vendor/libraries.min.js";

/** Runs SQL in a session that is deleted again. @param {string} sql */
async function tryOut(sql) {
  let trial = await submit({ sql });
  try {
    while (isOpen(trial)) trial = await call("GET", `/v1/investigations/${trial.id}?wait=30`);
  } finally {
    await call("DELETE", `/v1/sessions/${trial.session_id}`);
  }
  if (trial.error) throw new Error(trial.error.message);
  return trial.queries?.at(-1);
}

/** @param {{name: string, sql?: string, description?: string, onKept: () => unknown}} props name is for its drafts. */
export function KeepQuery({ name, onKept, ...initial }) {
  const sql = useDraft(`${name} sql`, initial.sql);
  const description = useDraft(`${name} description`, initial.description);
  const [trial, setTrial] = useState(/** @type {Query | undefined} */ (undefined));
  const [kept, setKept] = useState("");
  const action = useAction();
  const run = () =>
    action.run(async () => {
      setTrial(undefined);
      setTrial(await tryOut(sql.text));
    });
  async function keep() {
    setKept("");
    const query = await call("POST", "/v1/reviewed-queries", { description: description.text, sql: sql.text });
    setKept(query.description);
    await onKept();
  }
  return html`<form class="card form keep" onSubmit=${onSubmit(() => action.run(keep))}>
    <h3>Keep a reviewed query</h3>
    <input required aria-label="Description" placeholder="The question that it answers, in your words"
      value=${description.text} onInput=${description.onInput} />
    <${SQLField} draft=${sql} onRun=${run} />
    ${trial && html`<${Notes} query=${trial} /><div class="card"><${Rows} query=${trial} /></div>`}
    <${Failure} error=${action.error} />
    ${kept && html`<div class="notice" role="status">Kept. The next question uses it: ${kept}</div>`}
    <div class="choices">
      <p class="faint">Everyone on this warehouse can see both. A question in these words runs this very SQL.</p>
      <button type="button" disabled=${action.busy || !sql.text.trim()} onClick=${run}>Run</button>
      <button class="primary" disabled=${action.busy}>Keep</button>
    </div>
  </form>`;
}

/** @param {{name: string, onKept: () => unknown}} props */
export function RememberForAll({ name, onKept }) {
  const draft = useDraft(`${name} memory`);
  const [saved, setSaved] = useState(/** @type {Memory | undefined} */ (undefined));
  const adding = useAction();
  async function add() {
    const note = draft.text.trim();
    setSaved(await call("POST", "/v1/memories", { note, scope: "warehouse" }));
    draft.dropSent(note);
    await onKept();
  }
  return html`
    <form class="card form remember" onSubmit=${onSubmit(() => adding.run(add))}>
      <h3>Add a memory for everyone</h3>
      <input required aria-label="Correction" placeholder="Revenue excludes cancelled orders." value=${draft.text}
        onInput=${draft.onInput} />
      <${Failure} error=${adding.error} />
      ${saved && html`<div class="notice" role="status">Remembered for everyone: ${saved.note}</div>`}
      <div class="choices">
        <p class="faint">Every later answer on this warehouse follows it, in every team.</p>
        <button class="primary" disabled=${adding.busy}>Add</button>
      </div>
    </form>
    ${saved && html`<${Similar} key=${saved.id} saved=${saved} />`}`;
}
