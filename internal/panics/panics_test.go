package panics_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/panics"
)

func TestALoopThatPanicsIsStartedAgain(t *testing.T) {
	var reported []*panics.Panic
	ctx := panics.WithReporter(t.Context(), func(p *panics.Panic) { reported = append(reported, p) })
	runs := 0
	panics.Restart(ctx, func(context.Context) {
		if runs++; runs == 1 {
			panic("first")
		}
	})
	assert.Equal(t, 2, runs)
	require.Len(t, reported, 1)
	assert.Contains(t, reported[0].Stack, "panics_test.go")
}
