import { useGet, useListener } from "./hooks.js";
import { html } from "./vendor/libraries.min.js";

/** Tells the sidebar that a schedule may have been paused or resumed. */
export const schedulesChanged = () => dispatchEvent(new Event("schedules-changed"));

/** Counts the schedules that were paused without their owner, who may never open that screen to find out. */
export function StoppedBadge() {
  const { data, reload } = useGet("/v1/schedules?limit=1");
  useListener(window, "schedules-changed", reload);
  return data?.stopped > 0 && html`<small class="badge wrong stopped">${data.stopped} paused</small>`;
}
