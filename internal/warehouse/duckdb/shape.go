package duckdb

import (
	"regexp"

	"analyst"
	"analyst/internal/tabular"
)

const (
	datePattern  = `\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])`
	clockPattern = `([01]\d|2[0-3]):\d\d(:\d\d(\.\d+)?)?`
	zonePattern  = `(Z| UTC|[-+]\d\d(:?\d\d){0,2}| \w+/[\w/]+)`
)

type form struct {
	kind    analyst.Kind
	sqlType string
	cell    *regexp.Regexp
}

func newForm(kind analyst.Kind, sqlType, pattern string) form {
	return form{kind, sqlType, regexp.MustCompile(`(?i)^(` + pattern + `)$`)}
}

// forms are the types that a result's column can become, each if all its cells have the form. Warehouses write theirs
// differently, and SQLite's may hold anything.
var forms = [...]form{
	newForm(analyst.KindNumber, "DOUBLE", `[-+]?(\d*\.?\d+(e[-+]?\d+)?|nan|inf|infinity)`),
	newForm(analyst.KindBoolean, "BOOLEAN", `t|f|true|false|0|1`),
	newForm(analyst.KindDate, "DATE", datePattern+`|-?infinity`),
	newForm(analyst.KindTimestamp, "TIMESTAMP", datePattern+`([ T]`+clockPattern+`)?|-?infinity`),
	newForm(analyst.KindTimestamp, "TIMESTAMPTZ", datePattern+`[ T]`+clockPattern+zonePattern+`|-?infinity`),
	newForm(analyst.KindTime, "TIME", clockPattern),
	newForm(analyst.KindInterval, "INTERVAL", `(-?\d+ (year|mon|month|day)s? ?)*(-?\d+:\d\d:\d\d(\.\d+)?)?`),
}

var plainDecimal = regexp.MustCompile(`^-?(\d+)(?:\.(\d+))?$`)

// shape is what the cells of a result's column have in common.
type shape struct {
	misfits [len(forms)]bool
	// These are for numbers.
	isInexact bool
	digits    tabular.Digits
}

func (s *shape) add(kind analyst.Kind, cell string) {
	if kind == analyst.KindNumber {
		if parts := plainDecimal.FindStringSubmatch(cell); parts != nil {
			s.digits.Add(parts[1], parts[2])
			return
		}
		s.isInexact = true
	}
	for i, f := range forms {
		s.misfits[i] = s.misfits[i] || f.kind == kind && !f.cell.MatchString(cell)
	}
}

// sqlType loses no digit of the cells.
func (s *shape) sqlType(kind analyst.Kind) string {
	if kind == analyst.KindNumber && !s.isInexact {
		return s.digits.Type()
	}
	for i, f := range forms {
		if f.kind == kind && !s.misfits[i] {
			return f.sqlType
		}
	}
	return "VARCHAR"
}
