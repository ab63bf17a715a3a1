import { hasStatus } from "./api.js";
import { useDraft } from "./drafts.js";
import { AttachButton, FileList, useFiles } from "./files.js";
import { onSubmit, useAction, useListener } from "./hooks.js";
import { Failure, Icon } from "./parts.js";
import { html, useEffect, useRef } from "./vendor/libraries.min.js";

/**
 * Stop stands beside Send, never in its place, where the second click of two would cancel the question.
 * @param {{
 *   placeholder: string, draftName: string, ask: (question: string, withFiles: WithFiles) => Promise<void>,
 *   sessionID?: string, running?: string, stop?: () => Promise<void>
 * }} props running is the id of what stop would stop.
 */
export function Composer({ placeholder, draftName, ask, sessionID, running, stop }) {
  const draft = useDraft(draftName);
  const question = draft.text.trim();
  const files = useFiles(draftName, sessionID);
  const sending = useAction();
  const stopping = useAction();
  const input = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  useEffect(() => {
    // On a phone the keyboard would cover the page.
    if (matchMedia("(pointer: fine)").matches) input.current?.focus();
  }, []);
  useEffect(stopping.clear, [running]);
  useListener(window, "reconnected", () => hasStatus(stopping.error, 0) && stopping.retry?.());

  function send() {
    if (!question || files.action.busy) return;
    sending.run(() => files.attach((withFiles) => ask(question, withFiles)).then(() => draft.dropSent(question)));
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  }
  return html`<div class="composer">
    <${Failure} error=${sending.error} retry=${send} />
    <${Failure} ...${stopping} />
    <${FileList} files=${files} />
    <form onSubmit=${onSubmit(send)}>
      <${AttachButton} files=${files} />
      <textarea ref=${input} rows="1" aria-label="Question" placeholder=${placeholder} value=${draft.text}
        onInput=${draft.onInput} onKeyDown=${onKeyDown} />
      ${running && stop && html`<button type="button" onClick=${() => stopping.run(stop)}>Stop</button>`}
      <button class="primary" aria-label="Send" disabled=${sending.busy || files.action.busy || !question}>
        <${Icon} name="send" />
      </button>
    </form>
  </div>`;
}
