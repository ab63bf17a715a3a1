package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"
	"github.com/kljensen/snowball/english"

	"analyst"
	"analyst/internal/policy"
)

const (
	maxSimilar = 5
	// leastOverlap is the share of the shorter note's terms that both must have. "Revenue excludes tax" and "Revenue
	// is before refunds are taken off" have one of three.
	leastOverlap = 1.0 / 3
)

// Similar returns the active memories, among those that who can see, which speak of the same things as m, and so may
// contradict it. It goes by their words: whether they do is for a person to judge.
func (s *Store) Similar(ctx context.Context, who analyst.Caller, m analyst.Memory) ([]analyst.Memory, error) {
	rule := policy.FollowsMemory
	if m.Scope == analyst.ScopeWarehouse {
		rule = policy.SeesMemory // It meets every team's.
	}
	others, err := s.list(ctx, rule, policy.Args(who, pgx.NamedArgs{}))
	if err != nil {
		return nil, err
	}

	terms, overlaps := termsOf(m.Note), map[string]float64{}
	others = slices.DeleteFunc(others, func(other analyst.Memory) bool {
		if other.ID == m.ID || other.Status != analyst.MemoryActive || ctx.Err() != nil {
			return true
		}
		overlaps[other.Note] = overlap(terms, termsOf(other.Note))
		return overlaps[other.Note] < leastOverlap
	})
	slices.SortStableFunc(others, func(a, b analyst.Memory) int {
		return cmp.Compare(overlaps[b.Note], overlaps[a.Note])
	})
	return others[:min(maxSimilar, len(others))], ctx.Err()
}

func overlap(a, b map[string]bool) float64 {
	shared := 0
	for term := range a {
		if b[term] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, min(len(a), len(b))))
}

// termsOf gives a note's stemmed words, and each pair of characters in a script without spaces.
func termsOf(note string) map[string]bool {
	const maxBytes = 1000 // What a note is about shows in its beginning.
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	isUnspaced := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}

	terms := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(analyst.Clip(note, maxBytes)), isBreak) {
		switch letters := []rune(word); {
		case slices.ContainsFunc(letters, isUnspaced):
			for i := 1; i < len(letters); i++ {
				terms[string(letters[i-1:i+1])] = true
			}
		case !english.IsStopWord(word) && word != "remember":
			terms[english.Stem(word, false)] = true
		}
	}
	return terms
}
