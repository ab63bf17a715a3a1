import { call } from "./api.js";
import { ConfirmDelete } from "./dialogs.js";
import { useDraft } from "./drafts.js";
import { onSubmit, onValue, useAction, useGet } from "./hooks.js";
import { counted, dayOf, Failure, Icon } from "./parts.js";
import { isAdmin, me } from "./signin.js";
import { html, useState } from "./vendor/libraries.min.js";

/** One from before memories named their team was always of the user's own. @param {Memory} memory */
const isOurs = ({ team = me().team }) => team === me().team;

/** @param {Memory} memory */
const isMine = (memory) => isOurs(memory) && memory.author === me().user;

/** @param {Memory} memory */
const keyOf = ({ team, id }) => `${team} ${id}`;

/** @param {Memory} memory */
function describe(memory) {
  const team = isOurs(memory) ? "your team" : `team ${memory.team}`;
  const audience = { personal: "you", team, warehouse: "everyone" }[memory.scope];
  if (memory.status === "proposed") return `Remember this for ${audience}?`;
  const author =
    memory.scope === "personal" ? "" : ` by ${isMine(memory) ? "you" : (memory.author_email ?? memory.author)}`;
  return `Remembered for ${audience}${author} · ${dayOf(memory.created_at)}`;
}

/** @param {{memory: Memory, all?: Memory[], onChange: (saved?: Memory) => void}} props */
function MemoryRow({ memory, all = [], onChange }) {
  const confirming = useAction();
  const [isAsking, setAsking] = useState(false);
  const path = `/v1/memories/${memory.id}`;
  const confirm = () => confirming.run(() => call("POST", `${path}/confirm`).then(onChange));
  const remove = () => call("DELETE", `${path}?team=${encodeURIComponent(memory.team ?? "")}`).then(() => onChange());
  const replaced = all.find((other) => other.id === memory.replaces);
  return html`<div class="card memory">
    <div>
      <small>${describe(memory)}</small>
      <p>${memory.note}</p>
      ${replaced && html`<small>It replaces: ${replaced.note}</small>`}
      <${Failure} ...${confirming} />
    </div>
    ${memory.status === "proposed" && html`<button class="primary" onClick=${confirm}>Confirm</button>`}
    ${
      (isMine(memory) || isAdmin()) &&
      html`<button class="quiet" aria-label="Delete this memory" onClick=${() => setAsking(true)}>
        <${Icon} name="trash" />
      </button>`
    }
    ${
      isAsking &&
      html`<${ConfirmDelete} title="Delete this memory?" remove=${remove} close=${() => setAsking(false)}>
        <p>${memory.note}</p><p class="faint">${describe(memory)}</p>
      <//>`
    }
  </div>`;
}

/** Shows what a new memory may contradict. @param {{saved: Memory, onChange?: () => void}} props */
export function Similar({ saved, onChange }) {
  const [left, setLeft] = useState(saved.similar ?? []);
  /** @param {Memory} deleted */
  function drop(deleted) {
    setLeft((all) => all.filter((memory) => memory !== deleted));
    onChange?.();
  }
  if (left.length === 0) return null;
  return html`<section class="similar" role="status">
    <p>Saved. It may contradict ${left.length === 1 ? "this" : "these"}; where two conflict, the newer holds.</p>
    ${left.map((memory) => html`<${MemoryRow} key=${keyOf(memory)} memory=${memory} onChange=${() => drop(memory)} />`)}
  </section>`;
}

/** The memories that the user can see, and the one that they saved last. */
function useMemories() {
  const list = useGet("/v1/memories");
  const [saved, setSaved] = useState(/** @type {Memory | undefined} */ (undefined));
  /** @type {Memory[] | undefined} */
  const all = list.data?.memories;
  /** @param {Memory} [memory] */
  function onChange(memory) {
    setSaved(memory);
    list.reload();
  }
  return {
    all,
    onChange,
    /** @param {Memory} memory */
    row: (memory) => html`<${MemoryRow} key=${keyOf(memory)} memory=${memory} all=${all} onChange=${onChange} />`,
    notices: html`<${Failure} error=${list.error} retry=${list.reload} />
      ${saved && html`<${Similar} key=${keyOf(saved)} saved=${saved} onChange=${list.reload} />`}`,
  };
}

/** Shows an answer's memories as they stand now, not as they were saved. @param {{saved: Memory[]}} props */
export function SavedMemories({ saved }) {
  const { all = [], row, notices } = useMemories();
  /** A proposal that repeated a memory gives way to it. @param {Memory} then */
  const now = (then) =>
    all.find(({ id }) => id === then.id) ??
    all.find(({ note, scope }) => scope === then.scope && note.toLowerCase() === then.note.toLowerCase());
  return html`${[...new Set(saved.map(now))].map((memory) => memory && row(memory))}${notices}`;
}

/** @param {{given: Memory[]}} props */
export const GivenMemories = ({ given }) => html`<details class="card remembered">
  <summary>This answer was given ${counted(given.length, "memory", "memories")}</summary>
  <ul class="notes">
    ${given.map((memory) => html`<li><small>${describe(memory)}</small><p>${memory.note}</p></li>`)}
  </ul>
</details>`;

export function Memories() {
  const { all, row, notices, onChange } = useMemories();
  const draft = useDraft("memory");
  const [scope, setScope] = useState("personal");
  const adding = useAction();
  const add = () =>
    adding.run(async () => {
      const note = draft.text.trim();
      onChange(await call("POST", "/v1/memories", { note, scope }));
      draft.dropSent(note);
    });
  return html`<div class="scroll"><div class="column">
    <h1>Memories</h1>
    <p class="faint">
      Corrections that every later answer follows. You can also say "Remember that…" in a question.
      ${isAdmin() && " As an admin you also see, and can delete, those that other teams share."}
    </p>
    <form class="inline" onSubmit=${onSubmit(add)}>
      <input required aria-label="Correction" placeholder="Revenue excludes cancelled orders." value=${draft.text}
        onInput=${draft.onInput} />
      <select aria-label="Who it is for" onChange=${onValue(setScope)}>
        <option value="personal">For me</option><option value="team">For my team</option>
        ${isAdmin() && html`<option value="warehouse">For everyone</option>`}
      </select>
      <button class="primary">Add</button>
    </form>
    <${Failure} error=${adding.error} retry=${add} />
    ${notices}
    ${all?.length === 0 && html`<p class="empty">Nothing is remembered yet.</p>`}
    ${all?.map(row)}
  </div></div>`;
}
