import { call } from "./api.js";
import { readDraft, useDraft } from "./drafts.js";
import { onSubmit, useAction } from "./hooks.js";
import { capitalized, Failure } from "./parts.js";
import { html, useEffect, useRef, useState } from "./vendor/libraries.min.js";

/**
 * The feedback on one answer: what the server has, and the verdict that is being written.
 * @param {string} base @param {Feedback} [stored]
 */
export function useFeedback(base, stored) {
  const [given, setGiven] = useState(stored);
  const path = `${base}/feedback`;
  const verdict = useDraft(`${path} verdict`);
  const comment = useDraft(path, given?.comment);
  function close() {
    verdict.set();
    comment.set();
  }
  return {
    given,
    verdict,
    comment,
    close,
    async send() {
      setGiven(await call("PUT", path, { verdict: verdict.text, comment: comment.text }));
      // The form stays for whatever was typed meanwhile.
      if ((readDraft(path) ?? comment.text) === comment.text) close();
    },
    async withdraw() {
      await call("DELETE", path);
      setGiven(undefined);
      close();
    },
  };
}

/**
 * Nothing is sent until the form has said who will see it.
 * @param {{feedback: ReturnType<typeof useFeedback>}} props
 */
export const Verdicts = ({ feedback: { given, verdict } }) => html`
  <div class="verdicts" role="group" aria-label="Is this answer right?">${["right", "wrong"].map(
    (value) => html`<button class="quiet" aria-pressed=${value === (verdict.text || given?.verdict)}
      onClick=${() => verdict.set(value)}>
      ${!verdict.text && value === given?.verdict ? `Marked ${value}` : capitalized(value)}
    </button>`,
  )}</div>`;

/** @param {{feedback: ReturnType<typeof useFeedback>}} props */
export function FeedbackForm({ feedback: { given, verdict, comment, close, send, withdraw } }) {
  const action = useAction();
  const form = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    form.current?.scrollIntoView({ block: "nearest" });
  }, [verdict.text]);
  if (!verdict.text) return null;
  const prompt = verdict.text === "wrong" ? "What is wrong, or what did you expect?" : "Anything to add?";
  return html`<form class="card form feedback" ref=${form} onSubmit=${onSubmit(() => action.run(send))}>
    <textarea rows="2" aria-label="Comment" placeholder=${prompt} value=${comment.text} onInput=${comment.onInput} />
    <${Failure} error=${action.error} />
    <div class="choices">
      <p class="faint">
        This shows the question, the answer and its evidence to this warehouse's admins,
        and nothing else of the session.
      </p>
      ${given && html`<button type="button" onClick=${() => action.run(withdraw)}>Withdraw</button>`}
      <button type="button" onClick=${close}>Cancel</button>
      <button class="primary" disabled=${action.busy}>Mark as ${verdict.text}</button>
    </div>
  </form>`;
}
