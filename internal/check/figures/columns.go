package figures

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"analyst"
)

// measure is what kind of thing a column holds, as far as its name and type tell.
type measure int

const (
	anything measure = iota
	count
	amount
	average
)

// addsTo keeps orders from being added to revenue, which would excuse any slip in a last digit.
func (m measure) addsTo(other measure) bool { return m == other || m == anything || other == anything }

var (
	averageName = regexp.MustCompile(`(?i)(^|[_ ])(avg|average|mean|median|aov|arpu|rate|ratio|per)($|[_ ])`)
	moneyName   = regexp.MustCompile(`(?i)target|budget|goal|quota|cost|price|revenue|amount|sales|spend|value|total|fee`)
	percentName = regexp.MustCompile(`(?i)pct|perc|%`)
	// scaledName is for columns of whole numbers that may yet be percentages.
	scaledName   = regexp.MustCompile(`(?i)pct|perc|%|rate|share|ratio|bps|growth|change|round|\?column\?|100`)
	timesHundred = regexp.MustCompile(`\b100(\.0*)?(::\w+)?\s*\*|\*\s*100(\.0*)?\b`)
	divides      = regexp.MustCompile(`(?i)/|\bavg\(`)
)

// column is what is known of the numbers in one column of a result.
type column struct {
	measure measure
	// A percentage may be the number itself, or a hundred times it.
	mayBePercent, mayBeFraction bool
}

func describeColumn(query *analyst.Query, place int) column {
	name, isWhole := query.Columns[place].Name, query.Columns[place].Whole
	hasFractions, isSmall := false, true
	for _, row := range query.Rows {
		if row[place] != nil && len(*row[place]) <= maxTextCell {
			value, err := strconv.ParseFloat(*row[place], 64)
			hasFractions, isSmall = hasFractions || err == nil && value != math.Trunc(value), isSmall && err == nil && math.Abs(value) <= 1
		}
	}
	var c column
	switch {
	case averageName.MatchString(name):
		c.measure = average
	case isWhole && !moneyName.MatchString(name):
		c.measure = count
	case hasFractions:
		c.measure = amount
	}
	scaled, named := timesHundred.MatchString(query.SQL), percentName.MatchString(name)
	mayBeEither := !isWhole || scaledName.MatchString(name)
	c.mayBePercent = mayBeEither && (!isSmall || !hasFractions || named || scaled || !divides.MatchString(query.SQL))
	c.mayBeFraction = mayBeEither && (!named || !scaled)
	return c
}

var interval = regexp.MustCompile(`^-?(?:(\d+) days? ?)?(?:-?(\d+):(\d\d):([\d.]+))?$`)

// conversions are a cell's value in other units: money for cents, and days, hours or minutes for an interval.
func conversions(query analyst.Query) (facts []fact) {
	for place, column := range query.Columns {
		for _, row := range query.Rows {
			if row[place] == nil {
				continue
			}
			text := *row[place]
			if slices.Contains(strings.Split(strings.ToLower(column.Name), "_"), "cents") {
				if cents, err := strconv.ParseFloat(text, 64); err == nil {
					facts = append(facts, fact{cents / 100, text + " / 100", query.ID})
				}
			} else if column.Kind == analyst.KindInterval && interval.MatchString(text) {
				var seconds float64
				for i, part := range interval.FindStringSubmatch(text)[1:] {
					value, _ := strconv.ParseFloat(part, 64)
					seconds += value * []float64{86400, 3600, 60, 1}[i]
				}
				facts = append(facts, fact{seconds / 86400, text + " in days", query.ID},
					fact{seconds / 3600, text + " in hours", query.ID}, fact{seconds / 60, text + " in minutes", query.ID})
			}
		}
	}
	return facts
}
