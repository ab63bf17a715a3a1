-- +goose Up
ALTER TABLE analyst.keys ADD role text NOT NULL DEFAULT 'member' CHECK (role IN ('member', 'admin'));

-- A browser's cookie, by its hash. One that a key was exchanged for ends with that key.
CREATE TABLE analyst.sign_ins (
    hash       bytea PRIMARY KEY,
    team       text NOT NULL,
    user_name  text NOT NULL,
    warehouse  text NOT NULL,
    role       text NOT NULL,
    email      text NOT NULL,
    key_id     text REFERENCES analyst.keys ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sign_ins_by_expiry ON analyst.sign_ins (expires_at);

-- Whoever has signed in, or shown a token.
CREATE TABLE analyst.people (
    team         text NOT NULL,
    user_name    text NOT NULL,
    warehouse    text NOT NULL,
    email        text NOT NULL, -- empty unless the issuer has verified it
    signed_in_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (team, user_name, warehouse)
);

CREATE TABLE analyst.shares (
    id               text PRIMARY KEY,
    investigation_id uuid NOT NULL UNIQUE REFERENCES analyst.investigations ON DELETE CASCADE
);

CREATE TABLE analyst.feedback (
    investigation_id uuid PRIMARY KEY REFERENCES analyst.investigations ON DELETE CASCADE,
    verdict          text NOT NULL CHECK (verdict IN ('right', 'wrong')),
    comment          text NOT NULL,
    resolved         boolean NOT NULL DEFAULT false,
    given_at         timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX feedback_by_age ON analyst.feedback (given_at, investigation_id);

-- They are the admin's own words, so they outlive the session whose answer prompted them.
CREATE TABLE analyst.reviewed_queries (
    id          uuid PRIMARY KEY,
    warehouse   text NOT NULL,
    description text NOT NULL,
    sql         text NOT NULL,
    author      text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX reviewed_queries_by_warehouse ON analyst.reviewed_queries (warehouse);

-- Counts the changes to a warehouse's reviewed queries. A claim reads it, which tells a worker to read them again.
CREATE TABLE analyst.reviewed_editions (
    warehouse text PRIMARY KEY,
    edition   bigint NOT NULL
);

ALTER TABLE analyst.memories
    DROP CONSTRAINT memories_scope_check,
    ADD CONSTRAINT memories_scope_check CHECK (scope IN ('personal', 'team', 'warehouse'));
CREATE INDEX memories_for_everyone ON analyst.memories (warehouse) WHERE scope = 'warehouse';

-- Not tied to sessions, or deleting one would refill a budget. Each connection adds to a row of its own, so no
-- write ever waits for another. Idle rows are folded into those of connection 0.
CREATE TABLE analyst.spending (
    day           date NOT NULL, -- in UTC
    team          text NOT NULL,
    user_name     text NOT NULL,
    warehouse     text NOT NULL,
    connection    integer NOT NULL,
    model_calls   bigint NOT NULL,
    input_tokens  bigint NOT NULL,
    cached_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost          numeric NOT NULL,
    updated_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (day, team, user_name, warehouse, connection)
) WITH (fillfactor = 30);
CREATE INDEX spending_unfolded ON analyst.spending (connection) WHERE connection <> 0;
