package figures

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"analyst/internal/check/prose"

	"analyst"
)

// deriveExplained takes what explain_change has computed. Of a redone one, the later counts.
func (c *checker) deriveExplained(f *figure) bool {
	isInWrongRow := f.isInTable && f.isOfAnotherRow
	if isInWrongRow || f.isMisplaced() {
		return false
	}
	for _, change := range slices.Backward(c.evidence.Changes) {
		if slices.ContainsFunc(c.factsOf(f, change), f.take) {
			return true
		}
	}
	return false
}

// factsOf leaves out the segments that a sentence does not name, if it names any.
func (c *checker) factsOf(f *figure, change analyst.Change) (facts []term) {
	// A level or a difference is a percentage only for a ratio, and a growth or a share always.
	add := func(value float64, isFraction bool, format string, args ...any) {
		isOfRatio := f.Percent && (change.Ratio || change.IsPercent())
		if f.Percent == isFraction || isOfRatio {
			facts = append(facts, term{value, func() string { return fmt.Sprintf(format, args...) }, change.QueryID})
		}
	}
	compare := func(subject string, before, after float64) {
		add(before, false, "%s, before", subject)
		add(after, false, "%s, after", subject)
		add(after-before, false, "%s: %s − %s", subject, plainNumber(after), plainNumber(before))
		add(after/before-1, true, "%s: %s / %s − 1", subject, plainNumber(after), plainNumber(before))
	}
	compare("all rows", change.Before, change.After)
	add(change.Remainder, false, "the change that no driver accounts for")
	if like := change.LikeForLike; like != nil {
		compare("like for like", like.Before, like.After)
		add(float64(like.BeforeLength), false, "the length of the earlier period")
		add(float64(like.AfterLength), false, "the length of the later period")
		if !change.Ratio && f.says(perDayCue) {
			compare("per day", change.Before/float64(like.BeforeLength), change.After/float64(like.AfterLength))
		}
	}
	for _, part := range change.Parts {
		compare(part.Name, part.Before, part.After)
		if part.Contribution != nil {
			add(*part.Contribution, false, "the contribution of %s", part.Name)
			add(*part.Contribution/(change.After-change.Before), true, "the contribution of %s / the whole change", part.Name)
		}
	}
	for _, driver := range c.driversMeant(f, change) {
		compare(driver.Segment.String(), driver.Before, driver.After)
		for _, value := range prose.ValuesIn(driver.Segment.String()) {
			add(value, false, "the name of %s", driver.Segment)
		}
		add(driver.Contribution, false, "the contribution of %s", driver.Segment)
		share := driver.Contribution / (change.After - change.Before)
		add(share, true, "the contribution of %s / the whole change", driver.Segment)
		if driver.Rate != nil {
			add(*driver.Rate, false, "the rate effect of %s", driver.Segment)
			add(*driver.Mix, false, "the mix effect of %s", driver.Segment)
		}
	}
	return facts
}

// driversMeant are those that the figure's sentence names, or else its line. A long figure may be any driver's.
func (c *checker) driversMeant(f *figure, change analyst.Change) []analyst.Driver {
	drivers := slices.Concat(change.Drivers, change.Movers)
	if change.Spared != nil {
		drivers = append(drivers, *change.Spared)
	}
	if named := driversNamedIn(f.said, drivers); len(named) > 0 {
		return named
	}
	if len(f.Readings) == 0 || !f.isShort() {
		return drivers
	}
	earlier := c.wordsAt(prose.Between(f.block.Start, f.Start))
	return driversNamedIn(prose.TextOf(earlier[max(0, len(earlier)-longestSentence):]), drivers)
}

func driversNamedIn(text string, drivers []analyst.Driver) []analyst.Driver {
	return where(drivers, func(driver analyst.Driver) bool {
		for _, value := range driver.Segment {
			if value == nil || strings.Contains(text, prose.TextOf(prose.WordsIn(*value))) {
				return true
			}
		}
		return false
	})
}

// isExplained reports whether a number that was typed into a formula is one of explain_change's, to the cent.
func (c *checker) isExplained(value float64) bool {
	const halfCent = 0.005
	anyAmount := &figure{Number: prose.Number{IsMoney: true}}
	isIt := func(fact term) bool { return math.Abs(math.Abs(fact.value)-value) <= halfCent }
	return slices.ContainsFunc(c.evidence.Changes, func(change analyst.Change) bool {
		return slices.ContainsFunc(c.factsOf(anyAmount, change), isIt)
	})
}
