package knowledge

import (
	"slices"

	"analyst"
)

// ranker scores tables for a question.
type ranker struct {
	index *textIndex
}

func newRanker(tables []analyst.Table, _ tableNames) *ranker {
	r := &ranker{index: newTextIndex()}
	for _, table := range tables {
		text := table.Schema + " " + table.Description
		for _, column := range table.Columns {
			text += " " + column.Name + " " + column.Description
		}
		r.index.add(table.Name, text)
	}
	return r
}

func (r *ranker) rank(question string, endorsed map[int]float64, limit int) []int {
	scores, most := r.index.score(question)
	for table, strength := range endorsed {
		scores[table] += most * strength
	}
	ranked := slices.DeleteFunc(byScore(scores), func(i int) bool { return scores[i] == 0 })
	return ranked[:min(limit, len(ranked))]
}
