package semantic

import (
	"regexp"
	"slices"
	"strings"

	"analyst"
)

var (
	shareWords = wordsIn(`share|pct|percent(age)?|%|margin|growth|retention|churn|utili[sz]ation`)
	// rateWords name a share only of things that are counted, unlike a billing rate.
	rateWords = wordsIn(`rates?|conversion|ctr|cvr`)
	// amountWords overrule both, as in cost_per_conversion.
	amountWords = wordsIn(`per|unit`)

	scaling = regexp.MustCompile(`\b10{2,}\b`)
	flag    = regexp.MustCompile(`(?i)^1$|\bthen 1\b|::int|\bas int`)
)

func wordsIn(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|\PL)(` + words + `)($|\PL)`)
}

// format errs towards a plain number, which is never wrong, where 0.45 dollars as 45% is.
func (m *metric) format() analyst.Format {
	switch {
	case m.Format != "":
		return m.Format
	case m.Kind == Conversion && !m.CountsConversions:
		return analyst.FormatPercent
	case m.isNamedAsShare() && m.isUnscaledQuotient():
		return analyst.FormatByValues
	}
	return analyst.FormatNumber
}

func (m *metric) isNamedAsShare() bool {
	names := m.Name + " " + m.Label
	isOfCounts := !slices.ContainsFunc(m.scope, func(leaf *metric) bool { return !leaf.countsThings() })
	return !amountWords.MatchString(names) && (shareWords.MatchString(names) || isOfCounts && rateWords.MatchString(names))
}

func (m *metric) countsThings() bool {
	stored := m.source.table.ColumnLike(m.Measure.SQL)
	return m.Measure.Aggregation == Count || m.Measure.Aggregation == CountDistinct || flag.MatchString(m.Measure.SQL) ||
		stored != nil && stored.Kind == analyst.KindNumber && strings.Contains(strings.ToLower(stored.Type), "int")
}

// isUnscaledQuotient leaves out the mean of a stored fraction, which may be in percent already.
func (m *metric) isUnscaledQuotient() bool {
	switch {
	case m.isAmount() || scaling.MatchString(m.Formula+" "+m.Measure.SQL):
		return false
	case m.Kind == Simple:
		return m.Measure.Aggregation == Average && m.countsThings()
	}
	isShare := func(in input) bool { return in.metric.format() != analyst.FormatNumber }
	return strings.Contains(m.Formula, "/") || slices.ContainsFunc(m.inputs, isShare)
}
