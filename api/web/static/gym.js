import { call } from "./api.js";
import { onSubmit, onValue, useAction, useGet } from "./hooks.js";
import { counted, Failure } from "./parts.js";
import { SQL } from "./query.js";
import { html, render, useState } from "./vendor/libraries.min.js";

/**
 * @typedef {{query_result: string, error: string | null, schema_info: string, task_description: string, steps_remaining: number}} Observation
 * @typedef {{observation: Observation, reward: number, done: boolean, action?: {sql?: string, answer?: string}}} Move
 */

/** @param {{move: Move}} props */
const Played = ({ move: { action, observation, reward, done } }) => html`<div class="card queries">
  <${SQL} sql=${action?.sql ?? `-- ${action?.answer}`} />
  <pre class=${observation.error ? "notice bad" : "result"} tabindex="0">${observation.error ?? observation.query_result}</pre>
  <div class="actions"><span class="faint">${done ? "Score" : "Reward"} ${reward}</span></div>
</div>`;

/** @param {{id: string, first: Move}} props */
function Episode({ id, first }) {
  const [moves, setMoves] = useState([first]);
  const [text, setText] = useState("");
  const [evidence, setEvidence] = useState("");
  const playing = useAction();
  const { observation, done } = moves.at(-1) ?? first;
  /** @param {{sql: string} | {answer?: string, evidence: string[]}} action */
  const play = (action) =>
    playing.run(async () => {
      setMoves([...moves, { ...(await call("POST", "step", { episode_id: id, action })), action }]);
      setText((now) => (now === text ? "" : now));
    });
  const answer = () => play({ answer: text, evidence: evidence.split("\n").filter((line) => line.trim()) });
  return html`
    <p>${observation.task_description}</p>
    <details class="card"><summary>Tables</summary><pre class="result">${observation.schema_info}</pre></details>
    <div aria-live="polite">${moves.slice(1).map((move) => html`<${Played} move=${move} />`)}</div>
    <${Failure} error=${playing.error} />
    ${
      !done &&
      html`<form class="editor" onSubmit=${onSubmit(() => play({ sql: text }))}>
        <textarea rows="5" required spellcheck=${false} aria-label="SQL or answer" value=${text}
          class="code" placeholder="SQL, or your answer" onInput=${onValue(setText)} />
        <textarea rows="2" aria-label="Evidence" placeholder="Evidence for the answer, one finding a line"
          value=${evidence} onInput=${onValue(setEvidence)} />
        <div class="inline">
          <button class="primary">Run SQL</button>
          <button type="button" disabled=${!text} onClick=${answer}>Submit as the answer</button>
          <p class="faint">${counted(observation.steps_remaining, "step")} left, the answer included</p>
        </div>
      </form>`
    }`;
}

function Gym() {
  const tasks = useGet("tasks");
  const [task, setTask] = useState("");
  const [seed, setSeed] = useState("42");
  const [episode, setEpisode] = useState(/** @type {{id: string, first: Move} | null} */ (null));
  const starting = useAction();
  async function start() {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    setEpisode({ id, first: await call("POST", "reset", { task_id: task, seed: Number(seed), episode_id: id }) });
  }
  return html`<main class="column gym">
    <h1>analyst gym</h1>
    <form class="inline" onSubmit=${onSubmit(() => starting.run(start))}>
      <select aria-label="Task" onChange=${onValue(setTask)}>
        ${tasks.data?.tasks.map((/** @type {Record<string, string>} */ t) => html`<option value=${t.id}>${t.title} (${t.difficulty})</option>`)}
      </select>
      <label>Seed <input type="number" min="0" required value=${seed} onInput=${onValue(setSeed)} /></label>
      <button>Start an episode</button>
    </form>
    <${Failure} error=${starting.error ?? tasks.error} />
    ${episode && html`<${Episode} key=${episode.id} ...${episode} />`}
  </main>`;
}

render(html`<${Gym} />`, document.body);
