package sqlcheck

import (
	"crypto/sha256"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"analyst"
)

const (
	// learntFor is also how long a key that a new load has broken can go unnoticed.
	learntFor = 5 * time.Minute
	// Together these keep what one login has learnt near 16 MB at worst.
	maxLearnt      = 1000
	maxLearntBytes = 16 << 10
)

// Learnt remembers what probes have shown of tables. It must serve one login only, since another may see other rows.
// The zero value is ready for concurrent use, and nil remembers nothing.
type Learnt struct {
	once  sync.Once
	facts *lru.Cache[[sha256.Size]byte, fact]
}

type fact struct {
	answer
	expires time.Time
}

func (l *Learnt) cache() *lru.Cache[[sha256.Size]byte, fact] {
	l.once.Do(func() { l.facts, _ = lru.New[[sha256.Size]byte, fact](maxLearnt) }) // The size is positive.
	return l.facts
}

func (l *Learnt) get(sql string) (answer, bool) {
	if l == nil {
		return answer{}, false
	}
	known, _ := l.cache().Get(sha256.Sum256([]byte(sql)))
	return known.answer, time.Now().Before(known.expires)
}

func (l *Learnt) add(sql string, found answer) {
	if l != nil && bytesOf(found.rows) <= maxLearntBytes {
		l.cache().Add(sha256.Sum256([]byte(sql)), fact{found, time.Now().Add(learntFor)})
	}
}

func bytesOf(rows []analyst.Row) (bytes int) {
	for _, row := range rows {
		for _, cell := range row {
			bytes += analyst.CellBytes
			if cell != nil {
				bytes += len(*cell)
			}
		}
	}
	return bytes
}
