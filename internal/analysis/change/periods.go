package change

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"analyst"
)

// UnequalPeriods is the code of the note on periods that differ in length.
const UnequalPeriods = "unequal_periods"

const secondsPerDay = 24 * 60 * 60

// likeForLike returns nil if there are no dates, or the periods are equally long.
func (in *input) likeForLike() (*analyst.LikeForLike, *analyst.Note) {
	days := [2][]int{slices.Sorted(maps.Keys(in.days[before])), slices.Sorted(maps.Keys(in.days[after]))}
	if len(days[before]) == 0 {
		return nil, nil
	}
	// Daily data is measured by the calendar, so that a day without rows still counts. Weeks or months are counted.
	unit, place := "dates", func(_ []int, i int) int { return i }
	if isDaily(days[before]) || isDaily(days[after]) {
		unit, place = "days", func(days []int, i int) int { return days[i] - days[0] }
	}
	length := func(period int) int { return place(days[period], len(days[period])-1) + 1 }
	if length(before) == length(after) || unit == "days" && isWithinGaps(days, length(before)-length(after)) {
		return nil, nil
	}
	shorter := min(length(before), length(after))
	var alike amount
	for period := range days {
		for i, day := range days[period] {
			if place(days[period], i) < shorter {
				alike.add(*in.days[period][day])
			}
		}
	}
	like := &analyst.LikeForLike{
		Unit: unit, BeforeLength: length(before), AfterLength: length(after), Before: in.metric(alike, before), After: in.metric(alike, after),
	}
	span := func(period int) string {
		return fmt.Sprintf("%d %s (%s to %s)", length(period), unit, dateOf(days[period][0]), dateOf(slices.Max(days[period])))
	}
	return like, &analyst.Note{Code: UnequalPeriods, Message: fmt.Sprintf(
		"The periods differ in length: before has %s, and after has %s. Over the first %d of each, the metric went from %s to %s.",
		span(before), span(after), shorter, in.format(like.Before), in.format(like.After))}
}

// missingDays names the days without rows in a period that has more of them than the other, as after a failed load.
// Weekends that are empty in both raise nothing, nor does sparse data.
func (in *input) missingDays() *analyst.Note {
	var missing [2][]string
	var spans [2]int
	for period, amounts := range in.days {
		days := slices.Sorted(maps.Keys(amounts))
		if !isDaily(days) {
			return nil
		}
		if spans[period] = slices.Max(days) - days[0] + 1; 2*len(days) < spans[period] {
			return nil
		}
		for day := days[0]; day < days[0]+spans[period]; day++ {
			if amounts[day] == nil {
				missing[period] = append(missing[period], dateOf(day))
			}
		}
	}
	for period, name := range []string{"before", "after"} {
		if own, other := missing[period], missing[1-period]; len(own) > len(other) && (len(other) == 0 || spans[before] == spans[after]) {
			return &analyst.Note{Code: UnequalPeriods, Message: fmt.Sprintf(
				"The period %s has no rows on %d of its days (%s), against %d in the other. If data is missing, that may be the cause.",
				name, len(own), analyst.Clip(strings.Join(own, ", "), 120), len(other))}
		}
	}
	return nil
}

// isWithinGaps holds for data so sparse that its first and last rows may just not show where a period ends.
func isWithinGaps(days [2][]int, difference int) bool {
	for _, period := range days {
		if span := slices.Max(period) - period[0] + 1; 2*len(period) < span && max(difference, -difference) < 2*span/len(period)+1 {
			return true
		}
	}
	return false
}

func isDaily(days []int) bool {
	for i := 1; i < len(days); i++ {
		if days[i]-days[i-1] < 7 {
			return true
		}
	}
	return false
}

func dateOf(day int) string {
	return time.Unix(int64(day)*secondsPerDay, 0).UTC().Format(time.DateOnly)
}
