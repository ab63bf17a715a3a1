package briefing

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"analyst"
	"analyst/internal/knowledge/search"
)

const (
	memoriesBytes = 5_000
	memoriesTitle = "Saved corrections (they override the rest of this briefing; of two that conflict, the newer holds)"
)

// describeMemories writes those that match a query, and the rest if wanted. It returns those that had room.
func describeMemories(query string, memories []analyst.Memory, withRest bool) (text string, shown []analyst.Memory) {
	memories = search.Memories(query, memories, withRest)
	lines := make([]string, len(memories))
	for i, m := range memories {
		day := m.CreatedAt.Format(time.DateOnly)
		lines[i] = fmt.Sprintf("- %s (%s, %s", analyst.OneLine(m.Note), m.Scope, day) + endOfLine(m)
	}

	kept, lines := fit(lines, memoriesBytes)
	for _, i := range kept {
		shown = append(shown, memories[i])
	}
	return writeSection(memoriesTitle, lines, len(memories)), shown
}

func endOfLine(memory analyst.Memory) string { return ", id " + memory.ID + ")" }

// WithoutMemories takes some memories out of a text that showed them.
func WithoutMemories(text string, cut []analyst.Memory) string {
	if len(cut) == 0 {
		return text
	}
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return slices.ContainsFunc(cut, func(m analyst.Memory) bool { return strings.HasSuffix(line, endOfLine(m)) })
	}), "\n")
}
