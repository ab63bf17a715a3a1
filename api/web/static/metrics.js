import { onValue, useGet } from "./hooks.js";
import { MetricExplorer } from "./metricexplorer.js";
import { counted, Failure, Link } from "./parts.js";
import { html, useState } from "./vendor/libraries.min.js";

/** @param {Metric} metric */
const titleOf = ({ name, label }) =>
  html`<strong>${label ?? name}</strong> ${label && html`<code class="faint">${name}</code>`}`;

/** @param {{metric: Metric}} props */
const MetricCard = ({ metric }) => html`<div class="card metric"><${Link} href="/explore/${metric.name}">
  <span>${titleOf(metric)}</span>
  ${metric.description && html`<p>${metric.description}</p>`}
  <small>${metric.definition}</small>
<//></div>`;

const NoMetrics = () => html`<p class="empty">
  No metric is compiled for this warehouse. <code>analyst context draft</code> writes a first file of them, and a dbt
  manifest works too.
</p>`;

export function Metrics() {
  const [text, setText] = useState("");
  const list = useGet("/v1/metrics");
  /** @type {Metric[] | undefined} */
  const metrics = list.data?.metrics;
  const words = text.toLowerCase().split(/[\s_]+/);
  const matching = metrics?.filter(({ name, label, description }) =>
    words.every((word) => `${name} ${label ?? ""} ${description ?? ""}`.toLowerCase().includes(word)),
  );
  return html`<div class="scroll"><div class="column">
    <h1>Metrics</h1>
    <p class="faint" role="status">
      ${metrics ? `${counted(list.data.total, "governed metric")}. Code computes each the same way for everyone.` : "Loading…"}
    </p>
    <${Failure} error=${list.error} retry=${list.reload} />
    ${
      metrics?.length === 0
        ? html`<${NoMetrics} />`
        : html`<div class="inline">
          <input type="search" aria-label="Search metrics" placeholder="Search" onInput=${onValue(setText)} />
        </div>`
    }
    ${text && matching?.length === 0 && html`<p class="empty">No metric has those words.</p>`}
    ${matching?.map((metric) => html`<${MetricCard} key=${metric.name} metric=${metric} />`)}
  </div></div>`;
}

/** @param {{name: string}} props */
export function MetricPage({ name }) {
  const found = useGet(`/v1/metrics?name=${encodeURIComponent(name)}`);
  /** @type {Metric | undefined} */
  const metric = found.data?.metrics[0];
  return html`<div class="scroll"><div class="column">
    <p><${Link} href="/explore">All metrics<//></p>
    <${Failure} error=${found.error} retry=${found.reload} />
    ${found.data && !metric && html`<p class="empty" role="alert">There is no metric of that name.</p>`}
    ${
      metric &&
      html`<h1>${metric.label ?? metric.name}</h1>
      <p class="definition">${metric.description} <code class="faint">${metric.name} = ${metric.definition}</code></p>
      <${MetricExplorer} metric=${metric} />`
    }
  </div></div>`;
}
