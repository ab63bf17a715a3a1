import { navigate } from "./hooks.js";
import { html, useState } from "./vendor/libraries.min.js";

const icons = {
  plus: "M12 5v14M5 12h14",
  table: "M4 5h16v14H4zM4 10h16M10 10v9",
  bookmark: "M7 4h10v16l-5-4-5 4z",
  trash: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  menu: "M4 7h16M4 12h16M4 17h16",
  send: "M12 19V5M6 11l6-6 6 6",
  close: "M6 6l12 12M18 6L6 18",
};

/** @param {{name: keyof typeof icons}} props */
export const Icon = ({ name }) => html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${icons[name]} /></svg>`;

/** @param {{href: string, children: unknown}} props */
export function Link({ href, children }) {
  /** @param {MouseEvent} event */
  function onClick(event) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(href);
  }
  return html`<a href=${href} onClick=${onClick} aria-current=${location.pathname === href ? "page" : null}>${children}</a>`;
}

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} count @param {string} one @param {string} [many] */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {{error?: Error, retry?: () => void}} props */
export const Failure = ({ error, retry }) =>
  error &&
  html`<div class="notice bad" role="alert">
    <span>${capitalized(error.message)}</span>${retry && html`<button onClick=${retry}>Try again</button>`}
  </div>`;

/** @param {{text: string, label: string}} props */
export function Copy({ text, label }) {
  const [said, say] = useState("");
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      say("Copied");
    } catch {
      say("The browser refused");
    }
    setTimeout(() => say(""), 1500);
  }
  return html`<button class="quiet" onClick=${copy} aria-live="polite">${said || label}</button>`;
}
