import { call } from "./api.js";
import { onToggle, useAction, useGet } from "./hooks.js";
import { counted, Failure } from "./parts.js";
import { html, useState } from "./vendor/libraries.min.js";

/** @param {Person} person */
function standingOf({ disabled, active, schedules }) {
  if (disabled) return "disabled";
  return active ? counted(schedules, "running schedule") : "no live key, and no sign-in for 30 days";
}

function PersonList() {
  const list = useGet("/v1/people");
  const action = useAction();
  /** @param {Person} person */
  const toggle = ({ team, user, disabled }) =>
    action.run(() => call("PUT", "/v1/people", { team, user, disabled: !disabled }).then(list.reload));
  /** @param {Person} person */
  const line = (person) => html`<li key="${person.team} ${person.user}">
    <div>${person.email ?? person.user}<small>${person.team} · ${standingOf(person)}</small></div>
    <button disabled=${action.busy} onClick=${() => toggle(person)}>${person.disabled ? "Enable" : "Disable"}</button>
  </li>`;
  return html`<p class="faint">
      Disabling somebody stops their schedules, what those have yet to send, and their questions from Slack. It leaves
      their keys and their sign-in alone.
    </p>
    <${Failure} error=${list.error} retry=${list.reload} />
    <${Failure} ...${action} />
    <ul>${list.data?.people.map(line)}</ul>`;
}

/** For admins, who see how many schedules others have, and not what they ask. */
export function People() {
  const [isOpen, setOpen] = useState(false);
  return html`<details class="card people" onToggle=${onToggle(setOpen)}>
    <summary>People of this warehouse</summary>
    ${isOpen && html`<${PersonList} />`}
  </details>`;
}
