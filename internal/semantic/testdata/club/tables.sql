-- A sports club. Some keys are NULL or lead nowhere, and times are within the day.
CREATE SCHEMA club;
CREATE TABLE club.metricflow_time_spine AS
SELECT day::date AS date_day, 'S' || extract(year FROM day + INTERVAL '10 months') AS season
FROM generate_series(DATE '2024-01-01', DATE '2024-04-30', INTERVAL '1 day') AS day;

CREATE TABLE club.towns (town_id integer, county text);
INSERT INTO club.towns VALUES (1, 'Kent'), (2, 'Fife');

CREATE TABLE club.members (member_id integer, town_id integer, "Level" text, joined_at timestamp);
INSERT INTO club.members VALUES
  (1, 1, 'gold', '2024-01-02 09:00'), (2, 1, 'basic', '2024-01-30 18:00'), (3, 2, 'gold', '2024-02-27 12:00'),
  (4, NULL, NULL, '2024-03-01 07:00'), (5, 9, 'basic', '2024-03-20 07:00');

CREATE TABLE club.fees (member_id integer, valid_from date, valid_to date, band text);
INSERT INTO club.fees VALUES
  (1, '2024-01-01', '2024-02-10', 'low'), (1, '2024-02-10', NULL, 'high'), (2, '2024-02-01', NULL, 'low');

CREATE TABLE club.visits (visit_id integer, member_id integer, came_at timestamp, minutes integer, is_class boolean);
INSERT INTO club.visits VALUES
  (1, 1, '2024-01-03 10:00', 60, true), (2, 1, '2024-01-31 23:30', 30, false), (3, 2, '2024-01-31 08:00', 45, true),
  (4, 1, '2024-02-10 10:00', 90, NULL), (5, 3, '2024-02-29 19:00', 20, false), (6, NULL, '2024-02-29 20:00', 15, true),
  (7, 7, '2024-03-02 09:00', NULL, false), (8, 2, '2024-03-31 22:00', 75, true), (9, 1, '2024-03-31 06:00', 50, true);

CREATE TABLE club.wallets (member_id integer, day date, credit numeric);
INSERT INTO club.wallets VALUES
  (1, '2024-01-05', 10.5), (1, '2024-01-25', 7.25), (2, '2024-01-20', 100), (1, '2024-02-02', 3), (3, '2024-02-28', 40);
