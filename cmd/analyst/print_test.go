package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst"
	"analyst/internal/testing/testrows"
)

func TestAnAnswerIsPrintedWithItsMoversAndItsUnfinishedChecks(t *testing.T) {
	moved := func(shop string) []analyst.Driver {
		return []analyst.Driver{{Segment: analyst.Segment{"shop": &shop}, Before: 9, After: 7, Contribution: -2, WithinNoise: true}}
	}
	query := testrows.Query("q2", "value", "7")
	query.Checks, query.ChecksReason = analyst.ChecksPartial, "a probe ran out of time"

	var printed strings.Builder
	printInvestigation(&printed, analyst.Investigation{Queries: []analyst.Query{query}, Changes: []analyst.Change{
		{QueryID: "q1", Before: 9, After: 7, BroadBased: true, Movers: moved("wrong"), Superseded: true},
		{QueryID: "q2", Before: 9, After: 7, BroadBased: true, Movers: moved("right")},
	}})
	assert.Regexp(t, `(?s)from q2.*within noise.*shop = right.*does not rest on the drivers from q1`, printed.String())
	assert.NotContains(t, printed.String(), "shop = wrong")
	assert.Contains(t, printed.String(), "Only partly checked: a probe ran out of time.")
}
