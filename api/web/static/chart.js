import { download, fetchFile } from "./api.js";
import { useAction, useMedia } from "./hooks.js";
import { Failure } from "./parts.js";
import { html, useEffect, useState } from "./vendor/libraries.min.js";

/** @param {{chart: Chart}} props */
export function ChartImage({ chart }) {
  const [url, setURL] = useState("");
  const theme = useMedia("(prefers-color-scheme: dark)") ? "dark" : "light";
  const narrow = useMedia("(width < 560px)");
  const [error, setError] = useState(/** @type {Error | undefined} */ (undefined));
  const action = useAction();
  useEffect(() => {
    fetchFile(`${chart.svg_url}?theme=${theme}&narrow=${narrow}`).then((file) => setURL(file.url), setError);
  }, [theme, narrow]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const description = `${chart.title}: a ${chart.kind.replace("_", " ")} chart of query ${chart.query_id}`;
  return html`<figure class="card chart">
    ${url && html`<img src=${url} alt=${description} />`}
    <figcaption>
      <span>From ${chart.query_id}</span>
      <button class="quiet" aria-label="Download as PNG" onClick=${() => action.run(() => download(chart.png_url, "chart.png"))}>PNG</button>
      <button class="quiet" aria-label="Download as SVG" onClick=${() => action.run(() => download(chart.svg_url, "chart.svg"))}>SVG</button>
    </figcaption>
    <${Failure} error=${action.error ?? error} />
  </figure>`;
}
