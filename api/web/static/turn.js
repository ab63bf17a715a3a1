import { Actions, AnswerBody, Question } from "./answer.js";
import { call } from "./api.js";
import { FeedbackForm, useFeedback, Verdicts } from "./feedback.js";
import { useLoad } from "./hooks.js";
import { GivenMemories, SavedMemories } from "./memories.js";
import { Failure } from "./parts.js";
import { Progress } from "./progress.js";
import { RepeatButton } from "./repeat.js";
import { ShareButton } from "./share.js";
import { html } from "./vendor/libraries.min.js";

/** @param {Investigation} turn */
export const isOpen = ({ status }) => status === "queued" || status === "running";

/**
 * @param {{
 *   turn: Investigation, followUp: (body: object) => Promise<void>, shareID?: string, feedback?: Feedback
 * }} props
 */
function OwnAnswer({ turn, followUp, shareID, feedback }) {
  const { memories_saved: saved = [], memories_shown: given = [] } = turn;
  const base = `/v1/investigations/${turn.id}`;
  const verdict = useFeedback(base, feedback);
  const reports = { "Download report": `${base}/report?format=html`, Markdown: `${base}/report` };
  /** @param {string} sql @param {Query} edited */
  const run = (sql, edited) => followUp({ sql, scratch: edited.scratch });
  return html`
    ${turn.shared_by && html`<p class="faint">A copy of the answer that ${turn.shared_by} shared.</p>`}
    <${AnswerBody} answer=${turn} base=${base} run=${run}>
      ${saved.length > 0 && html`<${SavedMemories} saved=${saved} />`}
      ${given.length > 0 && html`<${GivenMemories} given=${given} />`}
    <//>
    <${Actions} answer=${turn} reports=${reports}>
      <${ShareButton} turn=${turn} shareID=${shareID} />
      <${RepeatButton} turn=${turn} />
      <${Verdicts} feedback=${verdict} />
    <//>
    <${FeedbackForm} feedback=${verdict} />`;
}

/**
 * Only the current turn is followed, since a session's turns run one at a time.
 * @param {{
 *   isCurrent: boolean, update: (turn: Investigation) => void, unlessGone: (error: unknown) => void
 * } & Parameters<typeof OwnAnswer>[0]} props
 */
export function Turn({ isCurrent, update, unlessGone, ...answer }) {
  const { turn } = answer;
  const evidence = useLoad(async () => {
    if (!isOpen(turn) && !turn.queries) await call("GET", `/v1/investigations/${turn.id}`).then(update, unlessGone);
  }, []);
  return html`<article class="turn" aria-busy=${isOpen(turn)}>
    <${Question} answer=${turn} />
    ${isCurrent && html`<${Progress} id=${turn.id} onDone=${update} unlessGone=${unlessGone} />`}
    ${!isCurrent && isOpen(turn) && html`<p class="faint">Waiting for the question above.</p>`}
    <div aria-live="polite">${!isOpen(turn) && html`<${OwnAnswer} ...${answer} />`}</div>
    <${Failure} error=${evidence.error} retry=${evidence.reload} />
  </article>`;
}
