-- +goose Up
-- What is asked of code alone, such as a metric query. It is json, which keeps a number's digits as they were written.
ALTER TABLE analyst.investigations ADD computation json NOT NULL DEFAULT '{}';
