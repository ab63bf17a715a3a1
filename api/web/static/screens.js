import { Memories } from "./memories.js";
import { Metrics } from "./metrics.js";
import { Review } from "./review.js";
import { Schedules } from "./schedules.js";
import { StoppedBadge } from "./stopped.js";
import { Tables } from "./tables.js";
import { Usage } from "./usage.js";

/** Those that the sidebar links to. The server must serve the page at each path: see web.go. */
export const screens = [
  { path: "/explore", name: "Metrics", icon: "trend", view: Metrics },
  { path: "/schedules", name: "Schedules", icon: "clock", view: Schedules, badge: StoppedBadge },
  { path: "/tables", name: "Tables", icon: "table", view: Tables },
  { path: "/memories", name: "Memories", icon: "bookmark", view: Memories },
  { path: "/review", name: "Review", icon: "check", view: Review, forAdmins: true },
  { path: "/usage", name: "Usage", icon: "gauge", view: Usage },
];
