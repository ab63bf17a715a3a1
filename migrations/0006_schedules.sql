-- +goose Up
-- Only an operator writes these.
CREATE TABLE analyst.destinations (
    warehouse  text NOT NULL,
    name       text NOT NULL,
    kind       text NOT NULL CHECK (kind IN ('webhook', 'email', 'slack')),
    address    text NOT NULL,
    secret     text NOT NULL, -- signs a webhook, so it cannot be kept as a hash
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (warehouse, name)
);

-- Those in whose name an admin lets nothing be done while they are away.
CREATE TABLE analyst.disabled_people (
    team      text NOT NULL,
    user_name text NOT NULL,
    warehouse text NOT NULL,
    PRIMARY KEY (team, user_name, warehouse)
);
CREATE INDEX keys_live ON analyst.keys (team, user_name, warehouse) WHERE revoked_at IS NULL;

CREATE TABLE analyst.schedules (
    id             uuid PRIMARY KEY,
    team           text NOT NULL,
    user_name      text NOT NULL,
    warehouse      text NOT NULL,
    name           text NOT NULL,
    cron           text NOT NULL,
    timezone       text NOT NULL,
    ask            json NOT NULL,
    destinations   text[] NOT NULL,
    next_at        timestamptz,                -- null while it is paused
    paused_because text NOT NULL DEFAULT '',   -- empty if its owner paused it
    failures       integer NOT NULL DEFAULT 0, -- in a row
    edition        integer NOT NULL DEFAULT 0, -- counts its owner's changes
    ask_edition    integer NOT NULL DEFAULT 0, -- the edition that last changed what it asks
    in_outage      boolean NOT NULL DEFAULT false, -- its latest run failed for an outage
    reports_from   text,                       -- the first day that a monitor reports on, set by its first scan
    created_at     timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX schedules_by_owner ON analyst.schedules (team, user_name, warehouse, created_at, id);
CREATE INDEX schedules_due ON analyst.schedules (next_at) WHERE next_at IS NOT NULL;

-- A run is written just before its investigation, in the same transaction.
CREATE TABLE analyst.runs (
    investigation_id uuid PRIMARY KEY REFERENCES analyst.investigations ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    schedule_id      uuid NOT NULL REFERENCES analyst.schedules ON DELETE CASCADE,
    tick             timestamptz,                    -- null for "run now"
    is_monitor       boolean NOT NULL,               -- it delivers only what is new
    edition          integer NOT NULL,               -- the schedule's, when the run was started
    destinations     text[] NOT NULL,                -- likewise
    needs_day        date,                           -- it waits until this has begun in the workers' zone
    settled          boolean NOT NULL DEFAULT false, -- its ending has been counted, and put into the outbox
    findings         text[] NOT NULL DEFAULT '{}',   -- those that were new
    paused_because   text NOT NULL DEFAULT '',       -- set if its failure paused the schedule
    created_at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (schedule_id, tick)
);
CREATE INDEX runs_by_age ON analyst.runs (schedule_id, created_at, investigation_id);
CREATE INDEX runs_open ON analyst.runs (schedule_id) WHERE NOT settled;

-- What a monitor has reported. Once that has arrived, it outlives the run's session. Until then it goes with it.
CREATE TABLE analyst.findings (
    schedule_id uuid NOT NULL REFERENCES analyst.schedules ON DELETE CASCADE,
    finding     text NOT NULL, -- a kind of anomaly, and the first date of its run
    is_sent     boolean NOT NULL, -- false if the monitor had no destination
    carried_by  uuid REFERENCES analyst.runs ON DELETE CASCADE, -- set while it is on its way
    PRIMARY KEY (schedule_id, finding)
);
CREATE INDEX findings_on_their_way ON analyst.findings (carried_by) WHERE carried_by IS NOT NULL;

-- The outbox. It holds no content: that is read from the investigation at each attempt.
CREATE TABLE analyst.deliveries (
    id               uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    investigation_id uuid NOT NULL REFERENCES analyst.runs ON DELETE CASCADE,
    warehouse        text NOT NULL,
    destination      text NOT NULL,
    status           text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'delivered', 'failed', 'withheld')),
    attempts         integer NOT NULL DEFAULT 0,
    next_at          timestamptz NOT NULL DEFAULT now(), -- during an attempt, the end of its lease
    error            text NOT NULL DEFAULT '',
    reached          text[] NOT NULL DEFAULT '{}', -- the recipients who have it, if others do not
    created_at       timestamptz NOT NULL DEFAULT now(),
    ended_at         timestamptz,
    UNIQUE (investigation_id, destination)
);
CREATE INDEX deliveries_pending ON analyst.deliveries (next_at) WHERE status = 'pending';

-- A user's scheduled runs queue behind their live questions.
ALTER TABLE analyst.investigations ADD scheduled boolean NOT NULL DEFAULT false;
CREATE INDEX investigations_scheduled ON analyst.investigations (team, user_name) WHERE scheduled AND ended_at IS NULL;
-- A run that has to wait is blocked, until a worker has room for it again.
CREATE INDEX investigations_parked ON analyst.investigations (not_before)
    WHERE scheduled AND blocked AND status = 'queued';
DROP INDEX analyst.investigations_queued;
CREATE INDEX investigations_queued ON analyst.investigations (team, user_name, blocked, scheduled, created_at, id)
    WHERE status = 'queued';
