// What the user has typed and not yet sent. It outlasts a view, a reload and a sign-in, but not a change of user.
import { useState } from "./vendor/libraries.min.js";

const STORED = "analyst.drafts";

/** @type {{owner?: string, texts: Record<string, string>}} */
let drafts = JSON.parse(sessionStorage.getItem(STORED) ?? `{"texts": {}}`);

function store() {
  try {
    sessionStorage.setItem(STORED, JSON.stringify(drafts));
  } catch {
    // A text too long to store still lasts until a reload.
  }
}

/** Drops the drafts of anybody else, and reports whether this tab was somebody else's. @param {string} owner */
export function keepDraftsOf(owner) {
  const wasAnothers = drafts.owner !== undefined && drafts.owner !== owner;
  drafts = { owner, texts: wasAnothers ? {} : drafts.texts };
  store();
  return wasAnothers;
}

export function dropDrafts() {
  drafts.texts = {};
  store();
}

/** @param {string} name @returns {string | undefined} */
export const readDraft = (name) => drafts.texts[name];

/** Without a text, it drops the draft. @param {string} name @param {string} [text] */
export function writeDraft(name, text) {
  if (text === undefined) delete drafts.texts[name];
  else drafts.texts[name] = text;
  store();
}

/** Leaves what was typed while the text was on its way. @param {string} name @param {string} sent */
export function dropSent(name, sent) {
  const text = (readDraft(name) ?? "").trimStart();
  if (text.startsWith(sent)) writeDraft(name, text.slice(sent.length).trimStart() || undefined);
}

/** @param {string} from @param {string} to */
export function moveDraft(from, to) {
  writeDraft(to, [readDraft(to), readDraft(from)].filter(Boolean).join("\n") || undefined);
  writeDraft(from);
}

/** @param {string} name @param {string} [initial] */
export function useDraft(name, initial = "") {
  const [, setRound] = useState(0);
  const redraw = () => setRound((round) => round + 1);
  /** @param {string} [text] */
  function set(text) {
    writeDraft(name, text);
    redraw();
  }
  return {
    text: readDraft(name) ?? initial,
    isBegun: readDraft(name) !== undefined,
    set,
    onInput: (/** @type {Event} */ event) => set(/** @type {HTMLInputElement} */ (event.target).value),
    /** @param {string} sent */
    dropSent(sent) {
      dropSent(name, sent);
      redraw();
    },
  };
}
