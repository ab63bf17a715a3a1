import { download, fetchFile } from "./api.js";
import { useAction, useLoad, useMedia } from "./hooks.js";
import { Failure } from "./parts.js";
import { html, useEffect } from "./vendor/libraries.min.js";

/** @param {{chart: Chart}} props */
export function ChartImage({ chart }) {
  const theme = useMedia("(prefers-color-scheme: dark)") ? "dark" : "light";
  const narrow = useMedia("(width < 560px)");
  const image = useLoad(() => fetchFile(`${chart.svg_url}?theme=${theme}&narrow=${narrow}`), [theme, narrow]);
  const url = image.data?.url;
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const saving = useAction();
  /** @param {string} format @param {string} path */
  const saveAs = (format, path) => html`<button class="quiet" aria-label="Download as ${format}"
    onClick=${() => saving.run(() => download(path, `chart.${format.toLowerCase()}`))}>${format}</button>`;
  const description = `${chart.title}: a ${chart.kind.replace("_", " ")} chart of query ${chart.query_id}`;
  return html`<figure class="card chart">
    ${url && html`<img src=${url} alt=${description} />`}
    <${Failure} error=${image.error} retry=${image.reload} />
    <figcaption>
      <span>From ${chart.query_id}</span>${saveAs("PNG", chart.png_url)}${saveAs("SVG", chart.svg_url)}
    </figcaption>
    <${Failure} ...${saving} />
  </figure>`;
}
