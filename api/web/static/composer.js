import { onSubmit, typed, useAction } from "./hooks.js";
import { Failure, Icon } from "./parts.js";
import { html, useEffect, useRef, useState } from "./vendor/libraries.min.js";

/**
 * While there is something to stop, Stop takes the place of Send.
 * @param {{placeholder: string, ask: (question: string) => Promise<void>, stop?: () => Promise<void>}} props
 */
export function Composer({ placeholder, ask, stop }) {
  const [question, setQuestion] = useState("");
  const action = useAction();
  const input = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  useEffect(() => {
    // On a phone the keyboard would cover the page.
    if (matchMedia("(pointer: fine)").matches) input.current?.focus();
  }, []);

  function send() {
    if (stop || !question.trim()) return;
    action.run(() => ask(question.trim()).then(() => setQuestion("")));
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  }
  return html`<div class="composer">
    <${Failure} error=${action.error} />
    <form onSubmit=${onSubmit(send)}>
      <textarea ref=${input} rows="1" aria-label="Question" placeholder=${placeholder} value=${question}
        onInput=${(/** @type {Event} */ event) => setQuestion(typed(event))} onKeyDown=${onKeyDown} />
      ${
        stop
          ? html`<button key="stop" type="button" onClick=${() => action.run(stop)}>Stop</button>`
          : html`<button key="send" class="primary" aria-label="Send" disabled=${action.busy || !question.trim()}><${Icon} name="send" /></button>`
      }
    </form>
  </div>`;
}
