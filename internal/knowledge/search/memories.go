package search

import (
	"hash/maphash"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"analyst"
)

// notesRemembered is how many notes keep their terms between questions: at most 80 MB of them, and usually 1 MB.
const notesRemembered = 10_000

var (
	noteTerms, _ = lru.New[uint64, []uint32](notesRemembered) // The size is positive.
	hashSeed     = maphash.MakeSeed()
)

func hashTerm(term string) uint32 { return uint32(maphash.String(hashSeed, term)) }

// termsOfNote returns the sorted hashes of a note's terms.
func termsOfNote(note string) []uint32 {
	key := maphash.String(hashSeed, note)
	hashes, known := noteTerms.Get(key)
	if !known {
		for _, term := range Distinct(termsOf(note)) {
			hashes = append(hashes, hashTerm(term))
		}
		slices.Sort(hashes)
		noteTerms.Add(key, hashes)
	}
	return hashes
}

// Memories returns the active ones that match a query, best first, followed by the rest if wanted.
func Memories(query string, memories []analyst.Memory, withRest bool) (ranked []analyst.Memory) {
	notes := make([][]uint32, len(memories))
	for i, memory := range memories {
		notes[i] = termsOfNote(memory.Note)
	}

	scores := make([]float64, len(memories))
	for _, term := range Distinct(termsOf(query)) {
		wanted := hashTerm(term)
		var holding []int
		for i, terms := range notes {
			if _, found := slices.BinarySearch(terms, wanted); found {
				holding = append(holding, i)
			}
		}
		for _, i := range holding {
			scores[i] += rarity(len(memories), len(holding))
		}
	}

	for _, i := range byScore(scores) {
		if memories[i].Status == analyst.MemoryActive && (withRest || scores[i] > 0) {
			ranked = append(ranked, memories[i])
		}
	}
	return ranked
}
