import { Composer } from "./composer.js";
import { dropSent, moveDraft } from "./drafts.js";
import { navigate, useAction } from "./hooks.js";
import { Failure } from "./parts.js";
import { questionOrSQL, sessionsChanged, submit } from "./submit.js";
import { html } from "./vendor/libraries.min.js";

const MAX_EXAMPLES = 12;

/** Names the draft of a session's next question, or of a new session's first. @param {string} [sessionID] */
export const questionDraft = (sessionID = "") => `question ${sessionID}`;

/** @param {{warehouse: {data?: Warehouse, error?: Error, reload: () => void}}} props */
export function Welcome({ warehouse }) {
  const example = useAction();
  /** @param {string} text @param {WithFiles} withFiles */
  async function ask(text, withFiles = (body) => body) {
    const started = await submit(withFiles(questionOrSQL(text, warehouse.data)));
    dropSent(questionDraft(), text);
    moveDraft(questionDraft(), questionDraft(started.session_id));
    sessionsChanged();
    navigate(`/sessions/${started.session_id}`);
  }
  const { examples = [], has_model: hasModel = true } = warehouse.data ?? {};
  return html`<div class="scroll"><div class="column welcome">
    <h1>What would you like to know?</h1>
    <p class="faint">Every answer comes with its SQL, and every figure can be traced.</p>
    <${Composer} placeholder="Ask about your data" draftName=${questionDraft()} ask=${ask} />
    <${Failure} error=${warehouse.error} retry=${warehouse.reload} />
    <${Failure} ...${example} />
    ${
      !hasModel &&
      html`<div class="notice"><span>
        No model is set, so only SQL and reviewed questions${examples.length ? ", like those below," : ""} are answered.
        For any question, start the service with <code>OPENAI_API_KEY</code> or <code>OPENAI_BASE_URL</code>.
      </span></div>`
    }
    <div class="examples" role="group" aria-label="Example questions">
      ${examples
        .slice(0, MAX_EXAMPLES)
        .map((question) => html`<button onClick=${() => example.run(() => ask(question))}>${question}</button>`)}
    </div>
  </div></div>`;
}
