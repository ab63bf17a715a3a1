package warehouse

import (
	"slices"
	"time"

	"analyst"
	"analyst/internal/check/personal"
)

// MaxSampleBytes is the length of the longest value that is worth keeping as a sample.
const MaxSampleBytes = 60

const (
	// A column with up to fewValues known values has them all shown. Of more, only topValues are, and only if
	// repeated values fill most rows: a name that happens to occur twice is not typical of its column.
	fewValues  = 20
	topValues  = 4
	maxSamples = 100
)

// Samples are the values of a text or date column that a driver has come across.
type Samples struct {
	// Repetitive says that repeated values fill most rows.
	Repetitive bool

	frequent, others []string
	earliest, latest string
}

// AddDates widens the range of days by those values that start with one. It reports whether any day is known.
func (s *Samples) AddDates(values []string) bool {
	for _, value := range values {
		day := value[:min(len(value), len(time.DateOnly))]
		if _, err := time.Parse(time.DateOnly, day); err != nil {
			continue // A time of day, or infinity.
		}
		if s.earliest == "" || day < s.earliest {
			s.earliest = day
		}
		s.latest = max(s.latest, day)
	}
	return s.earliest != ""
}

// AddTexts takes distinct values: the frequent ones, commonest first, and any others.
func (s *Samples) AddTexts(frequent, others []string) {
	s.frequent = addTexts(s.frequent, frequent)
	s.others = addTexts(s.others, others)
}

func addTexts(known, values []string) []string {
	merging := len(known) > 0 // One list has no repeats, but those of a table's partitions do.
	for _, value := range values {
		if len(value) > MaxSampleBytes || len(known) == maxSamples {
			continue
		}
		if !merging || !slices.Contains(known, value) {
			known = append(known, value)
		}
	}
	return known
}

// Describe gives a column those of the samples that may be shown.
func (s *Samples) Describe(table *analyst.Table, column *analyst.TableColumn) {
	others := slices.DeleteFunc(s.others, func(value string) bool { return slices.Contains(s.frequent, value) })
	all := slices.Concat(s.frequent, others)
	if personal.Holds(table.Name, column.Name, all) {
		return
	}

	shown := 0
	switch {
	case len(all) <= fewValues:
		shown = len(all)
	case s.Repetitive:
		shown = min(topValues, len(s.frequent))
	}
	column.Earliest, column.Latest = s.earliest, s.latest
	column.CommonValues, column.Samples = all[:shown:shown], all[shown:]
}
