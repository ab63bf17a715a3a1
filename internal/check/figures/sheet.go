package figures

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"analyst/internal/check/prose"
	"analyst/internal/check/results"
)

// sheet is a result as a reader sees it: labels that tell its rows apart, and measures.
type sheet struct {
	*results.Result
	// labels and keys are the columns of text and of numbers that name rows. measures are the other numbers.
	labels, keys, measures []int
	// rowPeriods are the dates in each row, and columnPeriods the one in each column's name, as in "may_revenue".
	rowPeriods    [][]prose.Period
	columnPeriods []prose.Period
	// columnKeys has the number in a name such as "store_1", or -1. stems has the words that tell what a column holds.
	columnKeys []int
	stems      [][]string
	// isBase is set for a column that others are measured against, and isOverall for one that is named as a total.
	isBase, isOverall []bool
	// isExplained is set for the input of explain_change, whose rows the model is not shown.
	isExplained bool
	// body are the rows that are no totals of others.
	body       []int
	mentions   []mention
	numbers    func() []cellNumber
	conditions func() []float64
}

// longestLabel is in bytes. Longer text names no row, and no numbers are read out of it.
const longestLabel = 500

var (
	keyName = regexp.MustCompile(`(?i)id$|_(number|index|since)|` +
		`(^|_)(key|code|no|nr|rank|offset|hour|week|dow|tier|store|filiale|magasin)$`)
	yearName  = regexp.MustCompile(`(?i)(^|[_ ])(year|yr|jahr|ann[eé]e|año|年)( *$|_of)`)
	monthName = regexp.MustCompile(`(?i)(^|_)(month|monat|mois|mes)$`)
	// vagueWords tell nothing of what a column holds.
	vagueWords = prose.NewCue(`total count cnt num number n nb sum value val pct percent of per by in the all to id
		anzahl gesamt
		nombre`)
)

func newSheet(result *results.Result) *sheet {
	s := &sheet{Result: result, rowPeriods: make([][]prose.Period, len(result.Rows))}
	for column, header := range result.Columns {
		s.readName(header.Name)
		switch {
		case s.readPeriods(column):
		case !s.holdsNumbers(column):
			s.labels = append(s.labels, column)
		case s.isKey(column):
			s.keys = append(s.keys, column)
		default:
			s.measures = append(s.measures, column)
		}
	}
	s.body = slices.DeleteFunc(s.AllRows(), s.isTotal)
	s.numbers, s.conditions = sync.OnceValue(s.readNumbers), sync.OnceValue(s.readConditions)
	return s
}

func anyNumeral(prose.Word) bool { return true }

func (s *sheet) readName(name string) {
	words, spaced := prose.WordsOfName(name)
	var named prose.NamedPeriod
	if periods := prose.PeriodsIn(words, spaced, anyNumeral); len(periods) == 1 {
		named = periods[0]
	}
	key := -1
	var stems []string
	for _, w := range words {
		number, isNumber := w.Number()
		switch {
		case named.Holds(w.Start) || vagueWords.Has(w):
		case isNumber:
			key = number
		default:
			stems = append(stems, w.Stem)
		}
	}
	s.columnPeriods = append(s.columnPeriods, named.Period)
	s.columnKeys = append(s.columnKeys, key)
	s.isBase = append(s.isBase, baseName.MatchString(name))
	s.isOverall = append(s.isOverall, wholeName.MatchString(name))
	s.stems = append(s.stems, stems)
}

func (s *sheet) holdsNumbers(column int) bool {
	isText := func(row int) bool {
		_, isNumber := s.At(row, column).Number()
		return !isNumber && !s.At(row, column).IsNull()
	}
	return s.Columns[column].IsNumeric() || !slices.ContainsFunc(s.AllRows(), isText)
}

// isKey holds for an id, and for a first column that the rows are grouped by.
func (s *sheet) isKey(column int) bool {
	last := len(s.Columns) - 1
	isGrouped := column == 0 && last > 0 && !s.Meaning(column).IsAggregate && s.Meaning(last).IsAggregate
	name := s.Columns[column].Name
	isNamedAsKey := keyName.MatchString(name) && !strings.HasSuffix(name, "paid")
	return isGrouped || isNamedAsKey
}

var (
	totalLabel = regexp.MustCompile(`(?i)^\W*(grand |sub-?)?(totals?|all|overall|gesamt|summe|ensemble|tous|todos)\b`)
	restLabel  = regexp.MustCompile(`(?i)^\W*(all |alle |les )?(` +
		`others?|rest|remaining|everything else|` +
		`übrige|andere|sonstige|restliche|` +
		`autres?|reste|` +
		`otros|resto)[ns]?\b`)
)

func isRestLabel(text string) bool { return restLabel.MatchString(text) }

var rollsUp = regexp.MustCompile(`(?i)\b(rollup|cube|grouping sets)\b`)

func (s *sheet) isTotal(row int) bool {
	for column := range s.Columns {
		cell := s.At(row, column)
		if slices.Contains(s.measures, column) {
			continue
		}
		isLabelled := totalLabel.MatchString(cell.Text()) && !isRestLabel(cell.Text())
		isRolledUp := cell.IsNull() && rollsUp.MatchString(s.SQL)
		if isLabelled || isRolledUp {
			return len(s.Rows) > 1
		}
	}
	return false
}

// rowsWhere returns the places of the rows that meet a condition.
func (s *sheet) rowsWhere(holds func(row int) bool) []int { return where(s.AllRows(), holds) }

// columnsWhere returns the places of the measures that meet a condition.
func (s *sheet) columnsWhere(holds func(column int) bool) []int { return where(s.measures, holds) }
