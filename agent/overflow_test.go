package agent_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/agent/openai"
	"analyst/internal/testing/modeltest"
)

func TestMemoriesAreCutLastAndThenNotListed(t *testing.T) {
	t.Parallel()
	var room int
	b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
		if len(r.Briefing) > room {
			return modeltest.Fail(http.StatusBadRequest, "context_length_exceeded", "Too long.")
		}
		return modeltest.Steps(modeltest.Use("search_context", `{"query": "orders"}`), modeltest.Say("Done."))(r)
	})
	for i := range 20 {
		earlier := analyst.NewQuery("SELECT " + strings.Repeat("1 + ", 100) + "1")
		b.job.Earlier = append(b.job.Earlier, analyst.Investigation{Queries: []analyst.Query{earlier}})
		b.journal.memories = append(b.journal.memories, analyst.Memory{
			ID:     fmt.Sprint("m", i),
			Status: analyst.MemoryActive,
			Note:   fmt.Sprintf("Rule %d: %s", i, strings.Repeat("x", 200)),
		})
	}
	b.journal.memories[19].Note = "Orders leave out tests."

	for _, c := range []struct{ room, listed int }{{7_500, 20}, {6_500, 20}, {3_000, 4}} {
		room, b.journal.steps = c.room, nil
		inv := b.run()
		require.Len(t, inv.MemoriesShown, c.listed, c.room)
		assert.Equal(t, "m19", inv.MemoriesShown[0].ID, "the one that matches")

		sent := b.lastRequest()
		assert.Contains(t, sent.Briefing, `"Sales"."order"`)
		for _, memory := range b.journal.memories {
			isListed := slices.ContainsFunc(inv.MemoriesShown, func(m analyst.Memory) bool { return m.ID == memory.ID })
			assert.Equal(t, isListed, strings.Contains(sent.Body.Raw, memory.Note), "%s in %d bytes", memory.ID, c.room)
		}
	}

	room, b.journal.steps = 100, nil
	inv, err := b.try()
	assert.Equal(t, analyst.CodeContextOverflow, analyst.CodeOf(err))
	assert.Empty(t, inv.MemoriesShown)
}

func TestTheResultsOfOneReplyShareASmallContext(t *testing.T) {
	t.Parallel()
	var statements []string
	for i := range 8 {
		statements = append(statements, fmt.Sprintf("SELECT repeat('x', 40), generate_series(%d, 100)", i))
	}
	b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
		if tokensIn(r.Body.Raw) > 4096 {
			return modeltest.Fail(http.StatusBadRequest, "context_length_exceeded", "Too long.")
		}
		return modeltest.Steps(modeltest.Query(statements...), modeltest.Say("Done."))(r)
	})
	assert.Equal(t, "Done.", b.run().Answer)
	assert.Len(t, b.lastRequest().Results, len(statements))
}
