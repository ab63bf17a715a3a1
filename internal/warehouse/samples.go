package warehouse

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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

// repetitiveRows is how many rows a value must fill on average for its column to count as repetitive.
const repetitiveRows = 10

// IsRepetitive judges a column by how many distinct values some of its rows have.
func IsRepetitive(values, rows int) bool { return values < rows/repetitiveRows }

// A lookup table has at most LookupRows and lookupColumns. All its values are shown.
const (
	LookupRows    = 100
	lookupColumns = 6
)

// MayBeLookup reports whether a table is a list of codes or labels, as far as the catalog tells.
// A list of people is not.
func MayBeLookup(table *analyst.Table) bool {
	if len(table.Columns) > lookupColumns || table.RowEstimate != nil && *table.RowEstimate > LookupRows {
		return false
	}
	isPersonal := func(column analyst.TableColumn) bool { return personal.IsNamed(table.Name, column.Name) }
	return !personal.ListsPeople(table.Name) && !slices.ContainsFunc(table.Columns, isPersonal)
}

// CommonestFirst orders values by their counts.
func CommonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
}

// Samples are the values of a text or date column that a driver has come across.
type Samples struct {
	// Repetitive says that repeated values fill most rows.
	Repetitive bool
	// Distinct is how many values the column has, if that is known or estimated.
	Distinct int
	// Rows is how many the table has, if the samples were drawn from every one. Distinct is then exact.
	Rows int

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
		if strings.ContainsRune(value, utf8.RuneError) {
			continue // It has bytes that are not UTF-8, so as it is shown it would match no row.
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
	case len(all) <= fewValues, s.Rows > 0 && s.Rows <= LookupRows && MayBeLookup(table):
		shown = len(all)
	case s.Repetitive:
		shown = min(topValues, len(s.frequent))
	}
	column.Earliest, column.Latest = s.earliest, s.latest
	column.CommonValues, column.Samples = all[:shown:shown], all[shown:]
	column.DistinctValues = s.Distinct
	column.AllValues = s.Rows > 0 && shown > 0 && shown == s.Distinct
}
