import { Entry, Gate } from "./entry.js";
import { useGet, useListener } from "./hooks.js";
import { MetricPage } from "./metrics.js";
import { Failure, Icon } from "./parts.js";
import { SchedulePage } from "./schedules.js";
import { screens } from "./screens.js";
import { Conversation } from "./session.js";
import { SharedAnswer } from "./share.js";
import { Sidebar } from "./sidebar.js";
import { canSignOut, useSignIn } from "./signin.js";
import { html, render, useState } from "./vendor/libraries.min.js";
import { Welcome } from "./welcome.js";

/** @param {{path: string, warehouse: ReturnType<typeof useGet>}} props */
function View({ path, warehouse }) {
  const [, kind, id] = path.match(/^\/(sessions|shares|schedules)\/([\w-]+)$/) ?? [];
  if (kind === "sessions") return html`<${Conversation} key=${id} id=${id} warehouse=${warehouse.data} />`;
  if (kind === "shares") return html`<${SharedAnswer} key=${id} id=${id} />`;
  if (kind === "schedules") return html`<${SchedulePage} key=${id} id=${id} />`;
  const [, metric] = path.match(/^\/explore\/(.+)$/) ?? [];
  if (metric) return html`<${MetricPage} key=${metric} name=${decodeURIComponent(metric)} />`;
  const view = screens.find((screen) => screen.path === path)?.view ?? Welcome;
  return html`<${view} warehouse=${warehouse} />`;
}

/** @param {{signIn: SignInState}} props */
function Workspace({ signIn }) {
  const [path, setPath] = useState(location.pathname);
  const [menuOpen, setMenuOpen] = useState(false);
  useListener(window, "popstate", () => {
    setPath(location.pathname);
    setMenuOpen(false);
  });
  const warehouse = useGet("/v1/warehouse");
  /** @param {KeyboardEvent} event */
  const closeOnEscape = (event) => event.key === "Escape" && setMenuOpen(false);
  return html`<div class="app ${menuOpen ? "menu-open" : ""}" onKeyDown=${closeOnEscape}>
    <a class="skip" href="#main">Skip to the content</a>
    <header class="bar">
      <button class="quiet" aria-label="Menu" aria-expanded=${menuOpen} onClick=${() => setMenuOpen(!menuOpen)}>
        <${Icon} name=${menuOpen ? "close" : "menu"} />
      </button>
      <strong>analyst</strong>
    </header>
    <${Sidebar} path=${path} canSignOut=${canSignOut(signIn)} />
    <main id="main"><${View} path=${path} warehouse=${warehouse} /></main>
  </div>`;
}

function App() {
  const { data: signIn, error, reload } = useSignIn();
  if (signIn?.isOpen) return html`<${Workspace} signIn=${signIn} />`;
  if (signIn) return html`<${Entry} ...${signIn} />`;
  return error && html`<${Gate} title="analyst"><${Failure} error=${error} retry=${reload} /><//>`;
}

render(html`<${App} />`, document.body);
