// Files that a user attaches to a session. One is uploaded at once, and attached by the next question.
import { call, send } from "./api.js";
import { readDraft, useDraft } from "./drafts.js";
import { useAction, useListener, useLoad } from "./hooks.js";
import { counted, Failure, Icon } from "./parts.js";
import { html, useRef, useState } from "./vendor/libraries.min.js";

const MAX_MEGABYTES = 50;
/** The server deletes a file that has not been attached after a day. */
const WAITS_MS = 23 * 3600_000;
const ACCEPTED = ".csv,.tsv,.txt,.xlsx,.xlsm,.parquet,.json,.jsonl,.ndjson";

/** @param {File} file @returns {Promise<UploadedFile>} */
async function upload(file) {
  if (file.size > MAX_MEGABYTES << 20) throw new Error(`${file.name} is larger than the limit of ${MAX_MEGABYTES} MB.`);
  const headers = { "Content-Type": "application/octet-stream" };
  const response = await send(`/v1/files?name=${encodeURIComponent(file.name)}`, {
    method: "POST",
    body: file,
    headers,
  });
  return response.json();
}

/** Reports whether SQL reads a file or an earlier result. @param {string} sql @param {UploadedFile[]} files */
function isForScratch(sql, files) {
  const names = files.flatMap((file) => file.tables.map((table) => table.name));
  const read = [...sql.toLowerCase().matchAll(/\b(?:from|join)\s+(?:main\.)?"?([\p{L}\p{N}_]+)/gu)];
  return read.some(([, name]) => names.includes(name) || /^q\d+$/.test(name));
}

/** @param {string} draftName @param {string} [sessionID] */
export function useFiles(draftName, sessionID) {
  const name = `files of ${draftName}`;
  const draft = useDraft(name);
  /** @returns {UploadedFile[]} */
  const readWaiting = () =>
    JSON.parse(readDraft(name) ?? "[]").filter(
      (/** @type {UploadedFile} */ file) => Date.now() - Date.parse(file.created_at) < WAITS_MS,
    );
  /** @param {string[]} ids */
  const forget = (ids) => draft.set(JSON.stringify(readWaiting().filter((file) => !ids.includes(file.id))));
  const session = useLoad(async () => sessionID && call("GET", `/v1/files?session_id=${sessionID}`), [sessionID]);
  const attached = /** @type {UploadedFile[]} */ (session.data?.files ?? []);
  const action = useAction();
  const [reading, setReading] = useState("");

  /** Trying again goes on with the file that failed. @param {File[]} chosen */
  const add = (chosen) =>
    action.run(async () => {
      for (; chosen.length > 0; chosen.shift()) {
        setReading(chosen[0].name);
        const uploaded = await upload(chosen[0]).finally(() => setReading(""));
        draft.set(JSON.stringify([...readWaiting(), uploaded]));
      }
    });
  /** @param {UploadedFile} file */
  function remove(file) {
    forget([file.id]);
    // At worst, it goes after a day.
    call("DELETE", `/v1/files/${file.id}`).catch(() => {});
  }

  /** Runs a submit that takes the waiting files. @param {(withFiles: WithFiles) => Promise<void>} submit */
  async function attach(submit) {
    const files = readWaiting();
    const ids = files.map((file) => file.id);
    await submit((body) => ({
      ...body,
      ...(ids.length > 0 && { file_ids: ids }),
      ...(body.sql && isForScratch(body.sql, [...attached, ...files]) && { scratch: true }),
    }));
    forget(ids);
    if (ids.length > 0) session.reload();
  }
  return { attached, waiting: readWaiting(), reading, action, add, remove, attach };
}

/** @param {{table: UploadedFile["tables"][0]}} props */
const HowItWasRead = ({ table }) => html`
  <p><code>${table.name}</code> · ${counted(table.row_estimate ?? 0, "row")} · ${table.description}</p>
  <ul>${table.columns.map(
    ({ sql_name: name, type, description }) =>
      html`<li><code>${name}</code> ${type}${description && ` · ${description}`}</li>`,
  )}</ul>`;

/** A new file shows how it was read. @param {{files: ReturnType<typeof useFiles>}} props */
export function FileList({ files }) {
  /** @param {UploadedFile} file @param {boolean} isWaiting */
  const entry = (file, isWaiting) => html`<div class="file" key=${file.id}>
    <details open=${isWaiting}>
      <summary>${file.name}</summary>
      ${file.tables.map((table) => html`<${HowItWasRead} table=${table} />`)}
    </details>
    ${
      isWaiting &&
      html`<button type="button" class="quiet" aria-label=${`Remove ${file.name}`} onClick=${() => files.remove(file)}>
        <${Icon} name="close" />
      </button>`
    }
  </div>`;
  return html`
    <${Failure} ...${files.action} />
    <div class="files" aria-live="polite">
      ${files.attached.map((file) => entry(file, false))}
      ${files.waiting.map((file) => entry(file, true))}
      ${files.reading && html`<p class="faint">Reading ${files.reading}…</p>`}
    </div>`;
}

/** Files can also be dropped anywhere on the page. @param {{files: ReturnType<typeof useFiles>}} props */
export function AttachButton({ files }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  /** @param {DragEvent} event */
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") files.add([...event.dataTransfer.files]);
  }
  useListener(window, "dragover", onDrag);
  useListener(window, "drop", onDrag);
  function onChange() {
    if (!input.current?.files) return;
    files.add([...input.current.files]);
    input.current.value = "";
  }
  return html`
    <input ref=${input} type="file" multiple hidden accept=${ACCEPTED} onChange=${onChange} />
    <button type="button" class="quiet" aria-label="Attach a file" title="Attach a CSV, Excel, Parquet or JSON file"
      disabled=${files.action.busy} onClick=${() => input.current?.click()}><${Icon} name="clip" /></button>`;
}
