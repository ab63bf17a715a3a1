package search

// Matches is one kind of context, scored for a query. Only Pinned returns the pinned entries, since every briefing
// has them apart.
type Matches struct {
	passages []passage
	scores   []float64
}

// SearchContext scores the context for a query.
func (x *Index) SearchContext(query string) (metrics, documents, queries Matches) {
	p := x.passages
	scores := p.index.score(query)
	between := func(first, end int) Matches { return Matches{p.all[first:end], scores[first:end]} }
	return between(0, p.firstDocument), between(p.firstDocument, p.firstQuery), between(p.firstQuery, len(p.all))
}

// PinnedContext returns the texts of all pinned entries.
func (x *Index) PinnedContext() (texts []string) {
	for _, p := range x.passages.all {
		if p.pinned {
			texts = append(texts, p.text)
		}
	}
	return texts
}

// Best returns the texts that match, best first, followed by the rest if wanted.
func (m Matches) Best(withRest bool) []string { return m.best(false, withRest) }

// Pinned is Best for the pinned entries.
func (m Matches) Pinned(withRest bool) []string { return m.best(true, withRest) }

func (m Matches) best(pinned, withRest bool) (texts []string) {
	for _, i := range byScore(m.scores) {
		if m.passages[i].pinned == pinned && (withRest || m.scores[i] > 0) {
			texts = append(texts, m.passages[i].text)
		}
	}
	return texts
}

// WholeOthers returns the entries that do not match, are in one piece, and are shorter than maxBytes.
func (m Matches) WholeOthers(maxBytes int) (texts []string) {
	for i, p := range m.passages {
		if m.scores[i] == 0 && !p.pinned && !p.isPart && len(p.text) < maxBytes {
			texts = append(texts, p.text)
		}
	}
	return texts
}

// Len is the number of texts, matching or not.
func (m Matches) Len() (count int) {
	for _, p := range m.passages {
		if !p.pinned {
			count++
		}
	}
	return count
}

// Bytes is the size of all the texts, a line each.
func (m Matches) Bytes() (bytes int) {
	for _, p := range m.passages {
		if !p.pinned {
			bytes += len(p.text) + 1
		}
	}
	return bytes
}
