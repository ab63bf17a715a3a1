import { navigate } from "./hooks.js";
import { html, useEffect, useRef, useState } from "./vendor/libraries.min.js";

const icons = {
  plus: "M12 5v14M5 12h14",
  table: "M4 5h16v14H4zM4 10h16M10 10v9",
  trend: "M4 17l5-6 4 3 7-8",
  bookmark: "M7 4h10v16l-5-4-5 4z",
  trash: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  menu: "M4 7h16M4 12h16M4 17h16",
  send: "M12 19V5M6 11l6-6 6 6",
  check: "M4 5h16v14H4zM8 12l3 3 5-6",
  gauge: "M5 20v-7M12 20V5M19 20V9",
  clip: "M17 9v7a5 5 0 0 1-10 0V7a3.3 3.3 0 0 1 6.6 0v9a1.6 1.6 0 0 1-3.2 0V9",
  clock: "M12 4a8 8 0 1 0 0 16a8 8 0 0 0 0-16M12 8v4l3 2",
  close: "M6 6l12 12M18 6L6 18",
};

/** @param {{name: keyof typeof icons}} props */
export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${icons[name]} /></svg>`;

/** @param {{href: string, tabindex?: number, children: unknown}} props */
export function Link({ href, tabindex, children }) {
  /** @param {MouseEvent} event */
  function onClick(event) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(href);
  }
  const current = location.pathname === href ? "page" : null;
  return html`<a href=${href} tabindex=${tabindex} onClick=${onClick} aria-current=${current}>${children}</a>`;
}

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} count @param {string} one @param {string} [many] */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {string} time */
export const dayOf = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" });

/**
 * An action's state can be spread into it. The failure of something that the user has just done comes into view.
 * @param {{error?: Error, retry?: () => void, run?: unknown}} props
 */
export function Failure({ error, retry, run }) {
  const notice = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    if (run) notice.current?.scrollIntoView({ block: "nearest" });
  }, [error]);
  return (
    error &&
    html`<div class="notice bad" role="alert" ref=${notice}>
      <span>${capitalized(error.message)}</span>
      ${retry && html`<button type="button" onClick=${() => retry()}>Try again</button>`}
    </div>`
  );
}

/**
 * Chooses one of a few views.
 * @param {{label: string, options: Record<string, string>, chosen: string, choose: (value: string) => void}} props
 */
export const Tabs = ({ label, options, chosen, choose }) => html`<div class="tabs" role="group" aria-label=${label}>
  ${Object.entries(options).map(
    ([value, name]) => html`<button aria-pressed=${value === chosen} onClick=${() => choose(value)}>${name}</button>`,
  )}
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
  return html`<button type="button" class="quiet" onClick=${copy} aria-live="polite">${said || label}</button>`;
}
