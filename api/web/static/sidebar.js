import { useAction } from "./hooks.js";
import { Failure, Icon, Link } from "./parts.js";
import { screens } from "./screens.js";
import { SessionList } from "./sessionlist.js";
import { isAdmin, me, signOut } from "./signin.js";
import { html } from "./vendor/libraries.min.js";

/** @param {{path: string, canSignOut: boolean}} props */
export function Sidebar({ path, canSignOut }) {
  const leaving = useAction();
  const { user, email, team, warehouse } = me();
  return html`<nav class="sidebar" aria-label="Main">
    <div class="brand"><img src="/assets/icon.svg" alt="" width="24" height="24" />analyst</div>
    <${Link} href="/"><${Icon} name="plus" />New question<//>
    ${screens
      .filter((screen) => !screen.forAdmins || isAdmin())
      .map(
        ({ path, icon, name, badge }) =>
          html`<${Link} href=${path}><${Icon} name=${icon} />${name}${badge && html`<${badge} />`}<//>`,
      )}
    <${SessionList} path=${path} />
    <${Failure} ...${leaving} />
    <footer>
      <div>
        <span title=${user}>${email ?? user}</span>
        <span>${team} · ${warehouse}${isAdmin() && " · admin"}</span>
      </div>
      ${canSignOut && html`<button class="quiet" onClick=${() => leaving.run(signOut)}>Sign out</button>`}
    </footer>
  </nav>`;
}
