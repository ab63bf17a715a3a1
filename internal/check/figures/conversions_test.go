package figures_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst/internal/testing/testrows"
)

func TestEachPartOfAnIntervalHasItsOwnSign(t *testing.T) {
	for _, c := range []struct{ interval, right, wrong string }{
		{"1 day 02:30:00", "26.5", "21.5"},
		{"1 day -02:30:00", "21.5", "26.5"},
		{"-1 days +02:30:00", "21.5", "26.5"},
		{"-1 days -02:30:00", "26.5", "21.5"},
	} {
		query := testrows.Query("q1", "wait:interval", c.interval)
		assert.Empty(t, untracedIn("It took "+c.right+" hours.", query), c.interval)
		assert.Equal(t, c.wrong, untracedIn("It took "+c.wrong+" hours.", query), c.interval)
	}
}

func TestANullIntervalHasNoLength(t *testing.T) {
	assert.Equal(t, "0.0", untracedIn("It took 0.0 hours.", testrows.Query("q1", "wait:interval", "")))
}
