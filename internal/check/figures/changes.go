package figures

import (
	"fmt"

	"analyst"
)

// changeFacts lists what explain_change has computed, and the plain consequences of that.
func changeFacts(changes []analyst.Change) (facts []fact) {
	for _, change := range changes {
		add := func(value float64, format string, args ...any) {
			facts = append(facts, fact{value, fmt.Sprintf(format, args...), change.QueryID})
		}
		compare := func(subject string, before, after float64) {
			b, a := plainNumber(before), plainNumber(after)
			add(before, "%s, before", subject)
			add(after, "%s, after", subject)
			add(after-before, "%s: %s − %s", subject, a, b)
			add(after/before-1, "%s: (%s − %s) / %[3]s", subject, a, b)
		}
		compare("all rows", change.Before, change.After)
		if like := change.LikeForLike; like != nil {
			compare("like for like", like.Before, like.After)
		}
		if spared := change.Spared; spared != nil {
			compare(spared.Segment.String(), spared.Before, spared.After)
		}
		for _, driver := range change.Drivers {
			compare(driver.Segment.String(), driver.Before, driver.After)
			add(driver.Contribution, "the contribution of %s", driver.Segment)
			add(driver.Contribution/(change.After-change.Before), "the contribution of %s / the whole change", driver.Segment)
			if driver.Rate != nil {
				add(*driver.Rate, "the rate effect of %s", driver.Segment)
				add(*driver.Mix, "the mix effect of %s", driver.Segment)
			}
		}
		add(change.Remainder, "the change that no driver accounts for")
	}
	return facts
}
