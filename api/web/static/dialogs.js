import { useAction } from "./hooks.js";
import { Failure, Icon } from "./parts.js";
import { html, useLayoutEffect, useRef } from "./vendor/libraries.min.js";

/** The second click of a double click was aimed at whatever was there before. @param {MouseEvent} event */
function ignoreRepeat(event) {
  if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
  event.preventDefault();
  event.stopPropagation();
}

/** @param {{title: unknown, small?: boolean, close: () => void, children: unknown}} props */
export function Dialog({ title, small, close, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return html`<dialog ref=${dialog} class=${small ? "small" : ""} closedby=${small ? "closerequest" : "any"}
    aria-labelledby="dialog-title" onClose=${close} onClickCapture=${ignoreRepeat}>
    <header>
      <h2 id="dialog-title">${title}</h2>
      <button class="quiet" aria-label="Close" onClick=${() => dialog.current?.close()}>
        <${Icon} name="close" />
      </button>
    </header>
    ${children}
  </dialog>`;
}

/**
 * Asks first, and stays open with the reason if the deletion fails.
 * @param {{title: string, remove: () => Promise<unknown>, close: () => void, children: unknown}} props
 */
export function ConfirmDelete({ title, remove, close, children }) {
  const deleting = useAction();
  return html`<${Dialog} small title=${title} close=${close}>
    ${children}
    <${Failure} ...${deleting} />
    <div class="choices">
      <button onClick=${close}>Cancel</button>
      <button class="danger" disabled=${deleting.busy} onClick=${() => deleting.run(() => remove().then(close))}>
        Delete
      </button>
    </div>
  <//>`;
}
