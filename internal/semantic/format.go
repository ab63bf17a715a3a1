package semantic

import (
	"regexp"
	"slices"
	"strings"

	"analyst"
)

var (
	shareWords = wordsIn(`rates?|share|pct|percent(age)?|margin|growth|change|conversion|retention|churn|utili[sz]ation|ctr|cvr|%`)
	// amountWords overrule those, as in cost_per_conversion.
	amountWords = wordsIn(`per|cost|price|value|exchange|fx`)
	scaling     = regexp.MustCompile(`\b10{2,}\b`)
	bareColumn  = regexp.MustCompile(`^[\pL\pN_."]+$`)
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
		return ""
	}
	return analyst.FormatNumber
}

func (m *metric) isNamedAsShare() bool {
	names := m.Name + " " + m.Label
	return shareWords.MatchString(names) && !amountWords.MatchString(names)
}

// isUnscaledQuotient leaves out the mean of a stored column, which may be in percent already.
func (m *metric) isUnscaledQuotient() bool {
	switch {
	case m.isAmount() || scaling.MatchString(m.Formula+" "+m.Measure.SQL):
		return false
	case m.Kind == Simple:
		return m.Measure.Aggregation == Average && !bareColumn.MatchString(m.Measure.SQL)
	}
	isShare := func(in input) bool { return in.metric.format() != analyst.FormatNumber }
	return strings.Contains(m.Formula, "/") || slices.ContainsFunc(m.inputs, isShare)
}
