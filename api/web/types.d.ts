// The parts of the REST API that the page reads. /openapi.json has them all.

interface Query {
  id: string;
  sql: string;
  tables: string[];
  scratch?: boolean;
  columns: {
    name: string;
    type: string;
    kind: "number" | "text" | "boolean" | "date" | "timestamp" | "time" | "interval" | "other";
  }[];
  rows: (string | null)[][];
  row_count: number;
  truncated: boolean;
  duration_ms: number;
  notes: { code: string; message: string }[];
  checks: "done" | "partial" | "skipped";
  checks_reason?: string;
  metrics?: Omit<Metric, "dimensions">[];
  error: { message: string } | null;
}

interface Figure {
  text: string;
  offset: number;
  status: "traced" | "derived" | "given" | "untraced";
  condition?: boolean;
  query_id?: string;
  row?: number;
  column?: number;
  formula?: string;
  metric?: string;
}

interface Driver {
  segment: Record<string, string | null>;
  before: number;
  after: number;
  contribution: number;
  within_noise?: boolean;
}

interface Change {
  query_id: string;
  superseded?: boolean;
  ratio: boolean;
  format?: "percent" | "number";
  before: number;
  after: number;
  remainder: number;
  broad_based: boolean;
  drivers: Driver[];
  movers: Driver[];
  metric?: string;
  parts?: { name: string; before: number; after: number; contribution?: number }[];
}

interface Memory {
  id: string;
  note: string;
  scope: "personal" | "team" | "warehouse";
  status: "active" | "proposed";
  author: string;
  author_email?: string;
  team?: string;
  created_at: string;
  replaces?: string;
  /** Set on one that has just been saved. */
  similar?: Memory[];
}

interface Chart {
  title: string;
  kind: string;
  query_id: string;
  png_url: string;
  svg_url: string;
}

/** What a turn, a share and a review have in common. A list gives turns without their evidence. */
interface Answer {
  question: string;
  metric_query?: MetricQuery;
  scan?: Scan;
  sql?: string;
  status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  answer: string;
  figures: Figure[];
  verified: boolean;
  incomplete: boolean;
  error: { code: string; message: string } | null;
  queries?: Query[];
  changes?: Change[];
  charts?: Chart[];
  cited?: string[];
  shared_by?: string;
  created_at: string;
}

interface Investigation extends Answer {
  id: string;
  session_id: string;
  ended_at: string | null;
  anomalies?: Anomaly[];
  memories_saved?: Memory[];
  memories_shown?: Memory[];
}

interface Feedback {
  verdict: "right" | "wrong";
  comment: string;
  resolved: boolean;
  given_at: string;
}

interface Review extends Feedback {
  id: string;
  author: string;
  team: string;
  question: string;
  sql?: string;
}

interface ReviewedQuery {
  id: string;
  description: string;
  sql: string;
  author: string;
  created_at: string;
}

interface Spending {
  day: string;
  team: string;
  user: string;
  email?: string;
  model_calls: number;
  input_tokens: number;
  output_tokens: number;
  cost?: number;
}

interface UsageReport {
  end: string;
  usage: Spending[];
  currency?: string;
  budget: { daily_tokens: number; spent: boolean; resets_at: string };
}

interface Caller {
  team: string;
  user: string;
  warehouse: string;
  role: "member" | "admin";
  email?: string;
}

interface SignInState {
  caller: Caller | null;
  csrf_token: string;
  seconds_left?: number;
  login_url?: string;
  failure?: string;
}

interface Step {
  number: number;
  kind: "briefing" | "reply" | "tool" | "remark";
  text?: string;
  calls?: { tool: string; input: Record<string, unknown> }[];
  query?: Query;
}

interface Table {
  sql_name: string;
  kind: string;
  description?: string;
  owner?: string;
  freshness?: string;
  row_estimate: number | null;
  omitted_columns?: number;
  columns: { sql_name: string; type: string; description?: string; common_values?: string[] }[];
}

interface UploadedFile {
  id: string;
  name: string;
  created_at: string;
  tables: (Table & { name: string })[];
}

/** Adds the files that wait in the question box to a submit's body. */
type WithFiles = (body: { sql?: string; question?: string }) => object;

interface Warehouse {
  has_model: boolean;
  examples: string[];
}

interface Session {
  id: string;
  title: string;
  updated_at: string;
}

interface SessionPage extends Session {
  investigations: Investigation[];
  next_cursor?: string;
  shares: Record<string, string>;
  feedback: Record<string, Feedback>;
}

interface Metric {
  name: string;
  label?: string;
  description?: string;
  definition: string;
  format?: "percent" | "number";
  dimensions: { name: string; type: "categorical" | "time" | "entity"; grains?: string[] }[];
}

interface Period {
  start: string;
  end: string;
}

interface Scan extends Partial<Period> {
  sql?: string;
  metric?: string;
  grain?: string;
  where?: MetricQuery["where"];
}

interface MetricQuery extends Partial<Period> {
  metrics?: string[];
  group_by?: string[];
  where?: { dimension: string; op: string; values?: (string | number | boolean)[] }[];
  order_by?: string[];
  limit?: number;
  compare_to?: Period;
}

interface Anomaly {
  date: string;
  kind: "fall" | "rise" | "missing";
  value: number | null;
  low: number;
  high: number;
  since: string;
}

interface LatestPeriod {
  last: number;
  unit: string;
}

interface Ask {
  question?: string;
  sql?: string;
  metric_query?: MetricQuery;
  scan?: Scan;
  period?: LatestPeriod;
}

/** One way in which an answer can be repeated. */
interface Way {
  label: string;
  ask: Ask;
}

/** A cron expression as the page's fields hold it. */
interface Timing {
  every: string;
  time: string;
  weekday: string;
  day: string;
  cron: string;
}

interface Schedule {
  id: string;
  name: string;
  cron: string;
  timezone: string;
  ask: Ask;
  to: string[];
  paused: boolean;
  paused_because?: string;
  next_run_at: string | null;
  failures: number;
}

interface Delivery {
  id: string;
  destination: string;
  status: "pending" | "delivered" | "failed" | "withheld";
  attempts: number;
  error?: string;
  next_attempt_at?: string;
}

interface Run extends Pick<Answer, "status" | "error" | "created_at"> {
  investigation_id: string;
  session_id: string;
  tick: string | null;
  waiting_for?: string;
  new_findings?: number;
  deliveries: Delivery[];
}

interface Person {
  team: string;
  user: string;
  email?: string;
  schedules: number;
  disabled: boolean;
  active: boolean;
}
