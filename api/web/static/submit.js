import { call } from "./api.js";
import { readDraft, writeDraft } from "./drafts.js";

/** Tells the list of sessions to load again. */
export const sessionsChanged = () => dispatchEvent(new Event("sessions-changed"));

/**
 * Starts an investigation. Until a reply arrives the same body keeps its key, so sending it again asks only once.
 * @param {object} body @returns {Promise<Investigation>}
 */
export async function submit(body) {
  const unanswered = `key of ${JSON.stringify(body)}`;
  const key = readDraft(unanswered) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  writeDraft(unanswered, key);
  const started = await call("POST", "/v1/investigations", body, { "Idempotency-Key": key });
  writeDraft(unanswered);
  return started;
}

const comments = /--[^\n]*|\/\*[\s\S]*?\*\//g;
const sqlStart = /^[\s(]*(select\b|values\s*\(|table\s+\S+\s*$|with\s+(recursive\s+)?\S+[^;]*?\bas\b[\s\w]*\()/i;

/**
 * With no model to read it, SQL in the question box is run as it is.
 * @param {string} text @param {Warehouse} [warehouse]
 */
export function questionOrSQL(text, warehouse) {
  const isSQL = sqlStart.test(text.replace(comments, " ")) && !warehouse?.examples.includes(text);
  return isSQL && !warehouse?.has_model ? { sql: text } : { question: text };
}
