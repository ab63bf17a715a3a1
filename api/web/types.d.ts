// The parts of the REST API that the page reads. /openapi.json has them all.

interface Query {
  id: string;
  sql: string;
  tables: string[];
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
  before: number;
  after: number;
  remainder: number;
  broad_based: boolean;
  drivers: Driver[];
  movers: Driver[];
}

interface Memory {
  id: string;
  note: string;
  scope: "personal" | "team";
  status: "active" | "proposed";
  author: string;
  replaces?: string;
}

interface Chart {
  title: string;
  kind: string;
  query_id: string;
  png_url: string;
  svg_url: string;
}

/** A list gives turns without their evidence, so that is optional. */
interface Investigation {
  id: string;
  session_id: string;
  question: string;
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
  memories_saved?: Memory[];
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

interface Warehouse {
  team: string;
  user: string;
  warehouse: string;
  has_model: boolean;
  examples: string[];
}

interface Session {
  id: string;
  title: string;
}
