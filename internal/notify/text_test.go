package notify_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/export"
	"analyst/internal/notify"
	"analyst/internal/slack/blocks"
)

func TestTextNotesADepartureAndNothingOfAFailedQuery(t *testing.T) {
	var message notify.Message
	message.Answer.Answer = "It rose."
	message.Answer.Queries = []analyst.Query{
		{ID: "q1", Error: analyst.Errorf(analyst.CodeQueryFailed, "no"), Notes: []analyst.Note{{Message: "Odd."}}},
		{ID: "q2", Departure: &analyst.Departure{Metric: "revenue"}},
	}
	assert.Contains(t, message.Text(), "Note on q2: It departs from the governed metric revenue.")
	assert.NotContains(t, message.Text(), "q1")
}

func TestEveryFormSaysWhichDatesAndRowsItIsOf(t *testing.T) {
	mobile := []analyst.MetricFilter{{Dimension: "platform", Op: "=", Values: []json.RawMessage{[]byte(`"mobile"`)}}}
	for want, asked := range map[string]analyst.Computation{
		"mobile": {Scan: &analyst.Scan{Metric: "signups", Where: mobile}},
		"signups from 2025-03-03 to 2025-03-09": {
			MetricQuery: &analyst.MetricQuery{Metrics: []string{"signups"}, Start: "2025-03-03", End: "2025-03-09"},
		},
	} {
		message := notify.Message{Answer: analyst.Excerpt{Computation: asked}}
		assert.Contains(t, message.Text(), want)

		var mail strings.Builder
		require.NoError(t, export.Mail(&mail, message.Answer, export.Letter{Title: "Weekly"}))
		assert.Contains(t, mail.String(), want)

		inSlack, err := json.Marshal(blocks.Answer{Excerpt: message.Answer}.Message().Blocks)
		require.NoError(t, err)
		assert.Contains(t, string(inSlack), want)
	}
}
