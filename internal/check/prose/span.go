package prose

import "sort"

// Span is a stretch of text, in bytes.
type Span struct{ Start, End int }

func (s Span) from() int { return s.Start }

// Holds reports whether a position is within the span.
func (s Span) Holds(position int) bool { return s.Start <= position && position < s.End }

// StartingIn returns those of an ordered list that start within a span.
func StartingIn[T interface{ from() int }](list []T, within Span) []T {
	place := func(position int) int {
		return sort.Search(len(list), func(i int) bool { return list[i].from() >= position })
	}
	return list[place(within.Start):place(max(within.Start, within.End))]
}

// Between returns the span from one position to another.
func Between(start, end int) Span { return Span{start, end} }
