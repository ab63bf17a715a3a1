package results

import (
	"math"
	"regexp"
	"slices"

	"analyst"
	"analyst/internal/sqltree"
)

// Meaning is what is known of the numbers in a column, from its name, its values and the SQL that made it.
type Meaning struct {
	// A percentage may be the number itself, or a hundred times it.
	MayBePercent, MayBeFraction bool
	// IsPercent and IsFraction are set where one of the two is by far the likelier.
	IsPercent, IsFraction bool
	// Adds is set if the sum of several rows means something.
	Adds bool
	// IsAggregate is set if the SQL gathers it from many rows, and Counts if it does so by count alone.
	IsAggregate, Counts bool
	// Typed are the numbers that the column rests on and that no table gave: selecting one does not make it true.
	Typed []float64
}

// Meaning describes a column.
func (r *Result) Meaning(column int) Meaning { return r.meanings()[column] }

var (
	averageName = regexp.MustCompile(`(?i)(^|[_ ])` +
		`(avg|average|mean|median|aov|arpu|rate|ratio|per|growth|cumulative|running)($|[_ ])`)
	shareName   = regexp.MustCompile(`(?i)share|anteil|part|of_total`)
	daysName    = regexp.MustCompile(`(?i)^(days|tage|jours|dias)($|_)`)
	percentName = regexp.MustCompile(`(?i)pct|perc|%`)
	// scaledName is for columns of whole numbers that may yet be percentages.
	scaledName = regexp.MustCompile(`(?i)pct|perc|%|rate|share|ratio|bps|growth|change|discount|margin`)

	aggregates = []string{"count", "sum", "avg", "min", "max"}
	averages   = []string{"avg", "min", "max", "percentile_cont", "percentile_disc", "stddev", "rank", "row_number"}
)

func (r *Result) readMeanings() []Meaning {
	names := make([]string, len(r.Columns))
	for column, header := range r.Columns {
		names[column] = header.Name
	}
	origins := make([]sqltree.Origin, len(names))
	parsed, err := sqltree.ParseAny(r.SQL)
	if err == nil {
		origins = parsed.Origins(names)
	}
	meanings := make([]Meaning, len(names))
	for column, origin := range origins {
		meanings[column] = r.scaleOf(column, origin)
		meanings[column].Adds = r.adds(names[column], origin)
		meanings[column].IsAggregate = callsAny(origin, aggregates)
		meanings[column].Counts = slices.Equal(origin.Functions, []string{"count"}) && len(origin.Operands) == 0
		meanings[column].Typed = append(typedIn(origin), r.inheritedTyped(names[column], origin, err != nil)...)
	}
	return meanings
}

func callsAny(origin sqltree.Origin, functions []string) bool {
	return slices.ContainsFunc(origin.Functions, func(name string) bool { return slices.Contains(functions, name) })
}

func (r *Result) scaleOf(column int, origin sqltree.Origin) Meaning {
	if r.IsPercent(r.Columns[column].Name) {
		return Meaning{MayBeFraction: true, IsFraction: true}
	}

	largest, hasFractions := 0.0, false
	for row := range r.Rows {
		if value, ok := r.At(row, column).Number(); ok {
			largest = max(largest, math.Abs(value))
			hasFractions = hasFractions || value != math.Trunc(value)
		}
	}
	header := r.Columns[column]
	isScaled := slices.Contains(origin.Operands, 100) || slices.Contains(origin.Constants, 100)
	isNamedPercent := percentName.MatchString(header.Name)
	if header.Whole && !isScaled && !scaledName.MatchString(header.Name) {
		return Meaning{}
	}
	isSmall := largest <= 1 && hasFractions
	isUnnamedAndSmall := isSmall && !isNamedPercent
	mayBeUnnamedFraction := !isNamedPercent && largest <= 1
	if isScaled {
		return Meaning{MayBePercent: true, IsPercent: true, MayBeFraction: mayBeUnnamedFraction}
	}

	isMeanOfFlags := isUnnamedAndSmall && slices.Contains(origin.Functions, "avg")
	isRatio := origin.Divides || isMeanOfFlags
	isSmallRatio := isRatio && isSmall
	isUnnamedRatio := isRatio && !isNamedPercent
	return Meaning{
		MayBePercent:  !isSmallRatio,
		MayBeFraction: hasFractions || isRatio || mayBeUnnamedFraction,
		IsPercent:     isNamedPercent && !isSmallRatio,
		IsFraction:    isSmallRatio || isUnnamedRatio || isUnnamedAndSmall,
	}
}

func (r *Result) adds(name string, origin sqltree.Origin) bool {
	switch {
	case shareName.MatchString(name), daysName.MatchString(name):
		return true
	case origin.CountsDistinct && slices.ContainsFunc(r.Columns, analyst.Column.IsTemporal):
		return false // The same people come back in each period.
	}
	return !callsAny(origin, averages) && !averageName.MatchString(name)
}

func typedIn(origin sqltree.Origin) []float64 {
	isNeutral := func(value float64) bool { return value == 0 || value == 1 || value == 100 }
	constants := slices.DeleteFunc(origin.Constants, isNeutral)
	return append(constants, slices.DeleteFunc(origin.Operands, IsUnit)...)
}

const daysInLeapYear = 366

var unitFactors = []float64{
	0.01, 0.5, 1000, 1e4, 1e6, 1e9, // Scales.
	365.25, 1440, 3600, 60_000, 86_400, 3.6e6, // Time.
	1024, 1 << 20, // Bytes.
}

// IsUnit reports whether a number is one that changes a unit or counts periods, and so states nothing about the data.
func IsUnit(value float64) bool {
	return IsSmallCount(value) || slices.Contains(unitFactors, value)
}

// IsSmallCount reports whether a number may count days, or fewer things.
func IsSmallCount(value float64) bool { return value == math.Trunc(value) && value <= daysInLeapYear }
