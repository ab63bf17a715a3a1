package figures_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/figures"
	"analyst/internal/testing/testrows"
)

// manyResults is 20 results of 100 rows and 50 columns.
func manyResults() (evidence figures.Evidence) {
	dice := rand.New(rand.NewPCG(1, 2))
	for q := range 20 {
		columns, rows := "label", make([]string, 100)
		for c := range 49 {
			columns += fmt.Sprintf(" m%c%c:number", 'a'+c/26, 'a'+c%26)
		}
		for r := range rows {
			rows[r] = fmt.Sprint("Store ", r)
			for range 49 {
				rows[r] += fmt.Sprintf("|%.2f", 1000+dice.Float64()*1e6)
			}
		}
		evidence.Queries = append(evidence.Queries, testrows.Query(fmt.Sprint("q", q+1), columns, rows...))
	}
	return evidence
}

func inventedPercentages(count int, separator string) (answer string) {
	for i := range count {
		answer += fmt.Sprintf("Store %d has %d.%04d%%%s", i%100, 100+i*7, i*37%10000, separator)
	}
	return answer
}

func TestPastItsLimitAFigureIsListedAsUntraced(t *testing.T) {
	evidence := manyResults()
	last := *evidence.Queries[19].Rows[99][49]
	found := figures.Check(t.Context(), inventedPercentages(200, ".\n")+"And "+last+".", evidence)
	require.Len(t, found, 201)
	assert.Equal(t, analyst.FigureUntraced, found[199].Status)
	assert.Equal(t, analyst.FigureTraced, found[200].Status)
}

func TestACancelStopsTheCheck(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Empty(t, figures.Check(ctx, inventedPercentages(200, " "), manyResults()))
}

func TestAnAnswerOfEndlessNumbersIsCut(t *testing.T) {
	assert.Equal(t, strings.Repeat("1,234.5 ", 5000), figures.Checkable(strings.Repeat("1,234.5 ", 6000)))
}

func BenchmarkLimitsOfFigures(b *testing.B) {
	evidence := manyResults()
	for name, answer := range map[string]string{
		"200 percentages":   inventedPercentages(200, ".\n"),
		"2,500 on one line": inventedPercentages(2500, " "),
		"a long table":      "| a | b |\n" + strings.Repeat("| Store 1 | 50,000 |\n", 2500),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				figures.Check(b.Context(), answer, evidence)
			}
		})
	}
}
