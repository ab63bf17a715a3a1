-- +goose Up
-- A digest of the SQL for each time that the warehouse's connection broke under one of the investigation's queries.
ALTER TABLE analyst.investigations ADD interrupted_queries text[] NOT NULL DEFAULT '{}';
