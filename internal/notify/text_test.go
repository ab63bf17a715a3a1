package notify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst"
	"analyst/internal/notify"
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
