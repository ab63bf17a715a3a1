-- +goose Up
-- Only an operator writes these.
CREATE TABLE analyst.slack_links (
    member     text PRIMARY KEY,
    team       text NOT NULL,
    user_name  text NOT NULL,
    warehouse  text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX people_by_email ON analyst.people (lower(email COLLATE "C")) WHERE email <> '';

-- A message to the app. The row outlives its session for a while, with no text, or a repeated event would ask again.
CREATE TABLE analyst.slack_questions (
    channel          text NOT NULL,
    ts               text NOT NULL,
    thread           text NOT NULL,
    member           text NOT NULL,
    is_direct        boolean NOT NULL,
    text             text NOT NULL, -- only until it is asked or refused
    has_files        boolean NOT NULL,
    state            text NOT NULL DEFAULT 'received' CHECK (state IN ('received', 'asked', 'done')),
    investigation_id uuid REFERENCES analyst.investigations ON DELETE SET NULL,
    reply_channel    text NOT NULL DEFAULT '',
    reply_thread     text NOT NULL DEFAULT '',
    reply_ts         text NOT NULL DEFAULT '',
    progress         text NOT NULL DEFAULT '',           -- what the reply says, until it is the answer
    claims           integer NOT NULL DEFAULT 0,
    failures         integer NOT NULL DEFAULT 0,         -- in a row
    next_at          timestamptz NOT NULL DEFAULT now(), -- during a step, the end of its lease
    created_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (channel, ts)
);
CREATE INDEX slack_questions_open ON analyst.slack_questions (next_at) WHERE state <> 'done';
CREATE INDEX slack_questions_by_thread ON analyst.slack_questions (channel, thread);
CREATE INDEX slack_questions_by_reply ON analyst.slack_questions (reply_channel, reply_ts);
CREATE INDEX slack_questions_by_investigation ON analyst.slack_questions (investigation_id);
