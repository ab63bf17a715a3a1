import { call } from "./api.js";
import { onSubmit, typed, useAction, useGet } from "./hooks.js";
import { Failure, Icon } from "./parts.js";
import { html, useState } from "./vendor/libraries.min.js";

/** @param {{memory: Memory, all: Memory[], mine: boolean, onChange: () => void}} props */
function MemoryRow({ memory, all, mine, onChange }) {
  const action = useAction();
  /** @param {string} method @param {string} [suffix] */
  const change = (method, suffix = "") => action.run(() => call(method, `/v1/memories/${memory.id}${suffix}`).then(onChange));
  const proposed = memory.status === "proposed";
  const audience = memory.scope === "team" ? "your team" : "you";
  const replaced = all.find((other) => other.id === memory.replaces);
  return html`<div class="card memory">
    <div>
      <small>${proposed ? `Remember this for ${audience}?` : `Remembered for ${audience}${mine ? "" : ` by ${memory.author}`}`}</small>
      <p>${memory.note}</p>
      ${replaced && html`<small>It replaces: ${replaced.note}</small>`}
      <${Failure} error=${action.error} />
    </div>
    ${proposed && html`<button class="primary" onClick=${() => change("POST", "/confirm")}>Confirm</button>`}
    ${mine && html`<button class="quiet" aria-label="Delete this memory" onClick=${() => change("DELETE")}><${Icon} name="trash" /></button>`}
  </div>`;
}

/** Shows an answer's memories as they stand now, not as they were saved. @param {{saved: Memory[]}} props */
export function SavedMemories({ saved }) {
  const list = useGet("/v1/memories");
  /** @type {Memory[]} */
  const all = list.data?.memories ?? [];
  return all
    .filter((memory) => saved.some(({ id }) => id === memory.id))
    .map((memory) => html`<${MemoryRow} key=${memory.id} memory=${memory} all=${all} mine onChange=${list.reload} />`);
}

/** @param {{user?: string}} props */
export function Memories({ user }) {
  const list = useGet("/v1/memories");
  const [note, setNote] = useState("");
  const [scope, setScope] = useState("personal");
  const adding = useAction();
  async function add() {
    await call("POST", "/v1/memories", { note, scope });
    setNote("");
    list.reload();
  }
  /** @type {Memory[] | undefined} */
  const all = list.data?.memories;
  return html`<div class="scroll"><div class="column">
    <h1>Memories</h1>
    <p class="faint">Corrections that every later answer follows. You can also say "Remember that…" in a question.</p>
    <form class="inline" onSubmit=${onSubmit(() => adding.run(add))}>
      <input required aria-label="Correction" placeholder="Revenue excludes cancelled orders." value=${note}
        onInput=${(/** @type {Event} */ event) => setNote(typed(event))} />
      <select aria-label="Who it is for" onChange=${(/** @type {Event} */ event) => setScope(typed(event))}>
        <option value="personal">For me</option><option value="team">For my team</option>
      </select>
      <button class="primary">Add</button>
    </form>
    <${Failure} error=${adding.error} /><${Failure} error=${list.error} retry=${list.reload} />
    ${all?.length === 0 && html`<p class="empty">Nothing is remembered yet.</p>`}
    ${all?.map((memory) => {
      const mine = memory.scope === "personal" || memory.author === (user ?? memory.author);
      return html`<${MemoryRow} key=${memory.id} memory=${memory} all=${all} mine=${mine} onChange=${list.reload} />`;
    })}
  </div></div>`;
}
