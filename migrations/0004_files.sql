-- +goose Up
CREATE TABLE analyst.files (
    id         uuid PRIMARY KEY,
    team       text NOT NULL,
    user_name  text NOT NULL,
    warehouse  text NOT NULL,
    name       text NOT NULL,
    bytes      bigint NOT NULL DEFAULT 0,
    tables     json, -- null until a worker has read it
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX files_by_owner ON analyst.files (team, user_name);

-- In parts, so that no process holds a whole file.
CREATE TABLE analyst.file_parts (
    file_id uuid NOT NULL REFERENCES analyst.files ON DELETE CASCADE,
    number  integer NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (file_id, number)
);
ALTER TABLE analyst.file_parts ALTER content SET STORAGE EXTERNAL;

CREATE TABLE analyst.attachments (
    session_id uuid NOT NULL REFERENCES analyst.sessions ON DELETE CASCADE,
    file_id    uuid NOT NULL REFERENCES analyst.files ON DELETE CASCADE,
    turn       integer NOT NULL, -- the first that can read it
    place      integer NOT NULL, -- among the files of that turn
    PRIMARY KEY (session_id, file_id)
);
CREATE INDEX attachments_by_file ON analyst.attachments (file_id);

-- A file goes with its last session, however that is deleted.
-- +goose StatementBegin
CREATE FUNCTION analyst.delete_unattached_file() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM analyst.files
    WHERE id = OLD.file_id AND NOT EXISTS (SELECT FROM analyst.attachments WHERE file_id = OLD.file_id);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER delete_unattached_file AFTER DELETE ON analyst.attachments
    FOR EACH ROW EXECUTE FUNCTION analyst.delete_unattached_file();

ALTER TABLE analyst.investigations ADD scratch boolean NOT NULL DEFAULT false;
