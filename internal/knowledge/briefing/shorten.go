package briefing

import (
	"slices"
	"strings"

	"analyst"
	"analyst/internal/knowledge/search"
)

const (
	sectionStart = "\n## "
	cutMark      = "\n(The rest is cut to fit your context.)\n"
)

// Shorten cuts a briefing to about maxBytes. Its sections share the room evenly, so that a long one does not push out
// those after it. The memories stay whole, and so may take it past maxBytes: the others keep half of that at least.
func Shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	sections := strings.Split(text, sectionStart)
	order := slices.DeleteFunc(search.FirstN(len(sections)), func(i int) bool {
		return strings.HasPrefix(strings.TrimPrefix(sections[i], "## "), memoriesTitle)
	})

	memories := len(text)
	for _, i := range order {
		memories -= len(sections[i])
	}
	room := max(maxBytes-memories, maxBytes/2)

	// The short ones go first, and leave what they do not need to the others.
	slices.SortStableFunc(order, func(a, b int) int { return len(sections[a]) - len(sections[b]) })
	for done, i := range order {
		share := room / (len(order) - done)
		room -= min(share, len(sections[i]))
		if len(sections[i]) > share {
			sections[i] = analyst.Clip(sections[i], share) + cutMark
		}
	}
	return strings.Join(sections, sectionStart)
}
