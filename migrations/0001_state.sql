-- +goose Up
CREATE TABLE analyst.keys (
    id         text PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    team       text NOT NULL,
    user_name  text NOT NULL,
    warehouse  text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

CREATE TABLE analyst.sessions (
    id         uuid PRIMARY KEY,
    team       text NOT NULL,
    user_name  text NOT NULL,
    warehouse  text NOT NULL,
    title      text NOT NULL,
    turns      integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX sessions_by_owner ON analyst.sessions (team, user_name, warehouse, updated_at, id);
CREATE INDEX sessions_by_age ON analyst.sessions (updated_at);

CREATE TABLE analyst.investigations (
    id              uuid PRIMARY KEY,
    session_id      uuid NOT NULL REFERENCES analyst.sessions ON DELETE CASCADE,
    turn            integer NOT NULL,
    team            text NOT NULL,
    user_name       text NOT NULL,
    warehouse       text NOT NULL,
    question        text NOT NULL,
    sql             text NOT NULL,
    idempotency_key text,
    request_hash    bytea,
    trace_parent    text NOT NULL DEFAULT '',
    status          text NOT NULL DEFAULT 'queued'
                    CHECK (status IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    blocked         boolean NOT NULL,               -- an earlier turn of the session has not ended
    not_before      timestamptz NOT NULL DEFAULT now(),
    announced       boolean NOT NULL DEFAULT false, -- a job message has been sent since it was last queued
    attempt         integer NOT NULL DEFAULT 0,
    lease_until     timestamptz,
    lost_leases     integer NOT NULL DEFAULT 0,
    waiting_for     text NOT NULL DEFAULT '',
    retries         integer NOT NULL DEFAULT 0,     -- within the present outage
    outage_since    timestamptz,
    outcome         json,
    published       boolean NOT NULL DEFAULT false,
    created_at      timestamptz NOT NULL DEFAULT now(),
    started_at      timestamptz,
    ended_at        timestamptz,
    UNIQUE (session_id, turn),
    CHECK ((ended_at IS NULL) = (status IN ('queued', 'running')))
);
CREATE UNIQUE INDEX investigations_by_idempotency_key
    ON analyst.investigations (team, user_name, warehouse, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX investigations_by_owner ON analyst.investigations (team, user_name, warehouse, created_at, id);
CREATE INDEX investigations_queued ON analyst.investigations (team, user_name, blocked, created_at, id)
    WHERE status = 'queued';
CREATE INDEX investigations_held_back ON analyst.investigations (team, user_name)
    WHERE status = 'queued' AND NOT announced AND NOT blocked;
CREATE INDEX investigations_suspect ON analyst.investigations (created_at) WHERE status = 'queued' AND lost_leases >= 2;
CREATE INDEX investigations_running ON analyst.investigations (id) WHERE status = 'running';
CREATE INDEX investigations_ended ON analyst.investigations (ended_at, id) WHERE ended_at IS NOT NULL;
CREATE INDEX investigations_unpublished ON analyst.investigations (ended_at)
    WHERE ended_at IS NOT NULL AND NOT published;

-- json and bytea, never jsonb, which would reorder a provider's items and refuse an escaped NUL.
CREATE TABLE analyst.steps (
    investigation_id uuid NOT NULL REFERENCES analyst.investigations ON DELETE CASCADE,
    number           integer NOT NULL,
    body             json NOT NULL,
    transcript       bytea,
    query_id         text,
    has_rows         boolean NOT NULL, -- its query succeeded
    kept_rows        json, -- only when there are more than the body shows
    PRIMARY KEY (investigation_id, number)
) WITH (toast_tuple_target = 8160);

-- The usual compression takes longer than all the rest of saving a briefing. Not every server has the quick one.
-- +goose StatementBegin
DO $$ BEGIN
    ALTER TABLE analyst.steps ALTER body SET COMPRESSION lz4, ALTER transcript SET COMPRESSION lz4, ALTER kept_rows SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
-- +goose StatementEnd

CREATE TABLE analyst.memories (
    id          text NOT NULL,
    team        text NOT NULL,
    user_name   text NOT NULL,
    warehouse   text NOT NULL,
    note        text NOT NULL,
    scope       text NOT NULL CHECK (scope IN ('personal', 'team')),
    status      text NOT NULL CHECK (status IN ('active', 'proposed')),
    replaces    text NOT NULL DEFAULT '',
    proposed_in uuid REFERENCES analyst.investigations ON DELETE CASCADE, -- until confirmed, it is the session's data
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (team, warehouse, id)
);
CREATE INDEX memories_by_proposal ON analyst.memories (proposed_in) WHERE proposed_in IS NOT NULL;

-- Results of deleted sessions that may still be in the results stream.
CREATE TABLE analyst.purges (
    investigation_id uuid PRIMARY KEY,
    team             text NOT NULL,
    user_name        text NOT NULL,
    warehouse        text NOT NULL,
    deleted_at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX purges_by_age ON analyst.purges (deleted_at);

-- One row: when the last sweep began, and where the next one goes on.
CREATE TABLE analyst.sweep (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    turn          bigint NOT NULL DEFAULT 0,
    began_at      timestamptz NOT NULL DEFAULT '-infinity',
    progress      json NOT NULL DEFAULT '{}',
    progress_turn bigint NOT NULL DEFAULT 0
);
INSERT INTO analyst.sweep DEFAULT VALUES;

-- Has a row once `analyst api` has served from this database.
CREATE TABLE analyst.deployment (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row));
