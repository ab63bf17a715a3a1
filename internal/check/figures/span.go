package figures

import "sort"

// span is a stretch of text, in bytes.
type span struct{ start, end int }

func (s span) from() int { return s.start }

func (s span) holds(position int) bool { return s.start <= position && position < s.end }

// startingIn returns those of an ordered list that start within a span.
func startingIn[T interface{ from() int }](list []T, within span) []T {
	place := func(position int) int {
		return sort.Search(len(list), func(i int) bool { return list[i].from() >= position })
	}
	return list[place(within.start):place(max(within.start, within.end))]
}

// between returns the span from one position to another.
func between(start, end int) span { return span{start, end} }
