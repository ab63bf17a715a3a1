package api_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

// visits has a row every half hour from each of five sites, until now. Site s3 has not sold since the day before
// yesterday, and the rows of the table "late" stop at noon yesterday.
var visits = stacktest.Options{
	Warehouse: `
		CREATE TABLE visits AS
		SELECT at, 's' || site AS site, (20 + abs(hashtext(at::text || site)) % 5) AS views,
			CASE WHEN site = 3 AND at >= today - 2 THEN 0 ELSE 4 + abs(hashtext(site || at::text)) % 3 END AS sales
		FROM (SELECT (now() AT TIME ZONE 'UTC')::date AS today) AS t, generate_series(1, 5) AS site,
			generate_series((today - 70)::timestamp, now() AT TIME ZONE 'UTC', interval '30 minutes') AS at;
		CREATE TABLE late AS SELECT * FROM visits WHERE at < (now() AT TIME ZONE 'UTC')::date - interval '12 hours'`,
	Context: `metrics:
  - {name: views, table: visits, measure: sum(views), time: at}
  - {name: sales, table: visits, measure: sum(sales), time: at}
  - {name: conversion, formula: sales / views}
  - {name: late_views, table: late, measure: sum(views), time: at}`,
}

func scan(user stacktest.User, asked analyst.Scan) analyst.Investigation {
	var submission api.Submission
	submission.Scan = &asked
	return user.Wait(user.Start(submission).ID)
}

func daysAgo(count int) string { return time.Now().UTC().AddDate(0, 0, -count).Format(time.DateOnly) }

func assertAllTraced(t *testing.T, inv analyst.Investigation) {
	require.NotEmpty(t, inv.Figures)
	for _, figure := range inv.Figures {
		assert.NotEqual(t, analyst.FigureUntraced, figure.Status, "%s in %s", figure.Text, inv.Answer)
	}
}

func TestAScanNeedsNoModel(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, visits)

	t.Run("a metric's fall has its drivers", func(t *testing.T) {
		inv := scan(s.User, analyst.Scan{Metric: "conversion", Start: daysAgo(2)})
		require.Equal(t, analyst.StatusSucceeded, inv.Status, inv.Error)
		require.Len(t, inv.Anomalies, 2, "today is not over, and is not judged")
		latest := inv.Anomalies[1]
		assert.Equal(t, []string{daysAgo(1), daysAgo(2), "q1"}, []string{latest.Date, latest.Since, latest.QueryID})
		assert.Equal(t, analyst.AnomalyFall, latest.Kind)
		assert.InDelta(t, 4.0/22, *latest.Value, 0.005)
		assert.InDelta(t, 5.0/22, latest.Expected, 0.005)

		assert.Regexp(t, "^`conversion` was \\*\\*1[78]\\.\\d+%\\*\\* on "+daysAgo(1)+", against an expected 2", inv.Answer)
		assert.Contains(t, inv.Answer, "with "+daysAgo(9)+" to "+daysAgo(8))
		assert.Equal(t, "visit__site = s3", inv.Changes[0].Drivers[0].Segment.String())
		assertAllTraced(t, inv)

		assert.Equal(t, []string{"expected_low", "expected_high"}, inv.Charts[0].Band)
		s.Call(http.MethodGet, inv.Charts[0].PNGURL, nil, nil)
	})

	t.Run("late data is no fall", func(t *testing.T) {
		inv := scan(s.User, analyst.Scan{Metric: "late_views", Start: daysAgo(1)})
		require.Len(t, inv.Anomalies, 1, inv.Error)
		assert.Equal(t, analyst.AnomalyMissing, inv.Anomalies[0].Kind)
		assert.Contains(t, inv.Queries[0].Notes[0].Message, "stop in the hour from "+daysAgo(1)+" 11:00")
		assert.Empty(t, inv.Changes)
		assertAllTraced(t, inv)
	})

	t.Run("SQL with a base", func(t *testing.T) {
		inv := scan(s.User, analyst.Scan{
			SQL: "SELECT at::date AS date, sum(sales) AS value, sum(views) AS base FROM visits GROUP BY 1", Start: daysAgo(1),
		})
		require.Len(t, inv.Anomalies, 1, inv.Error)
		assert.InDelta(t, 4.0/22, *inv.Anomalies[0].Value, 0.005)
		assert.Equal(t, []string{"rate"}, inv.Charts[0].Y)
		assertAllTraced(t, inv)
	})

	t.Run("a quiet series has an empty list", func(t *testing.T) {
		inv := scan(s.User, analyst.Scan{SQL: "SELECT at::date, count(*) FROM visits GROUP BY 1"})
		assert.Contains(t, inv.Answer, "stayed within")
		var raw map[string]json.RawMessage
		s.Call(http.MethodGet, "/v1/investigations/"+inv.ID, nil, &raw)
		assert.JSONEq(t, "[]", string(raw["anomalies"]))
	})

	t.Run("what cannot be judged fails", func(t *testing.T) {
		for sql, reason := range map[string]string{
			"SELECT at::date, count(*) FROM visits WHERE at > now() - interval '9 days' GROUP BY 1": "have 21 before it",
			"SELECT at::date AS date, count(*) AS value FROM visits GROUP BY 1, site":               "has two rows",
			"SELECT site, at, views FROM visits":                                                    "needs the columns date and value",
		} {
			inv := scan(s.User, analyst.Scan{SQL: sql})
			require.NotNil(t, inv.Error, sql)
			assert.Contains(t, inv.Error.Message, reason)
		}
	})
}

func TestTheAgentFindsAnomalies(t *testing.T) {
	t.Parallel()
	options := visits
	options.Script = func(r modeltest.Request) modeltest.Response {
		switch len(r.Results) {
		case 0:
			return modeltest.Use("find_anomalies", `{"metric": "sale"}`)
		case 1:
			assert.Contains(t, r.Results[0], "the nearest are sales")
			return modeltest.Use("find_anomalies", `{"metric": "sales", "start": "`+daysAgo(1)+`"}`)
		}
		var told struct{ Summary string }
		assert.NoError(t, json.Unmarshal([]byte(r.Results[1]), &told))
		return modeltest.Say(told.Summary)
	}
	s := stacktest.Start(t, options)

	inv := s.Ask("Is anything odd in sales?")
	require.Len(t, inv.Anomalies, 1, inv.Error)
	assert.Equal(t, "q1", inv.Charts[0].QueryID)
	assertAllTraced(t, inv)
}
