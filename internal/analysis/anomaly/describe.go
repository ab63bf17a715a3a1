package anomaly

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"analyst"
)

const (
	// mostEarlierRuns are told in words. The outcome lists every anomaly.
	mostEarlierRuns = 10
	mostPlaces      = 8
)

var english = message.NewPrinter(language.English)

// Describe puts findings into Markdown, the latest first. What drove that one goes right after it, and may be empty.
func Describe(findings analyst.Findings, drivers string) string {
	subject := "The series"
	if findings.Metric != "" {
		subject = "`" + findings.Metric + "`"
	}
	judged := fmt.Sprintf("_Each %s from %s to %s was judged from those before it._",
		findings.Grain, findings.First, findings.Last)

	runs := latestOfRuns(findings.Anomalies)
	if len(runs) == 0 {
		return subject + " stayed within its expected band.\n\n" + judged
	}

	paragraphs := []string{subject + " " + tell(findings, runs[0], "**")}
	if hasSettled(findings) {
		paragraphs[0] += " It has lasted so long that it now counts as the usual level."
	}
	if drivers != "" {
		paragraphs = append(paragraphs, drivers)
	}
	if earlier := runs[1:]; len(earlier) > 0 {
		var lines []string
		for _, run := range earlier[:min(mostEarlierRuns, len(earlier))] {
			lines = append(lines, "- It "+tell(findings, run, ""))
		}
		if len(earlier) > mostEarlierRuns {
			lines = append(lines, "- The chart marks still earlier ones.")
		}
		paragraphs = append(paragraphs, "Before that:", strings.Join(lines, "\n"))
	}
	return strings.Join(append(paragraphs, judged), "\n\n")
}

// DescribeNew names, in plain text, a monitor's new anomalies. It is for when Describe leads with an old one.
func DescribeNew(findings analyst.Findings, news []analyst.Anomaly) string {
	var sentences []string
	runs := latestOfRuns(news)
	for _, run := range runs[:min(mostEarlierRuns, len(runs))] {
		sentences = append(sentences, "New: it "+tell(findings, run, ""))
	}
	return strings.Join(append(sentences, "The latest anomaly, which follows, was reported before."), " ")
}

// UsualWindow is how many periods are of interest if no start is given.
const UsualWindow = 28

// RecentFrom is the start of the UsualWindow that ends with the last period judged.
func RecentFrom(findings analyst.Findings) string {
	last, _ := time.Parse(time.DateOnly, findings.Last) // A scan wrote it.
	return dateOf(Grain(findings.Grain).Add(last, 1-UsualWindow))
}

// hasSettled holds if the latest run has ended by lasting, which a reader might take for a recovery.
func hasSettled(findings analyst.Findings) bool {
	latest, length := findings.Anomalies[len(findings.Anomalies)-1], 0
	for _, a := range findings.Anomalies {
		if a.Since == latest.Since {
			length++
		}
	}
	isLong := length >= rhythms[Grain(findings.Grain)].newNormal
	return isLong && latest.Kind != analyst.AnomalyMissing && latest.Date != findings.Last
}

// latestOfRuns has the last anomaly of each run, the latest first.
func latestOfRuns(anomalies []analyst.Anomaly) []analyst.Anomaly {
	runs := slices.Clone(anomalies)
	slices.Reverse(runs)
	return slices.CompactFunc(runs, func(a, b analyst.Anomaly) bool { return a.Since == b.Since })
}

func tell(findings analyst.Findings, a analyst.Anomaly, emphasis string) string {
	write := notation(a, findings.IsRate)
	when := map[Grain]string{Day: "on ", Week: "in the week of ", Month: "in the month from "}[Grain(findings.Grain)] + a.Date
	band := fmt.Sprintf("against an expected %s to %s", write(a.Low), write(a.High))

	var text string
	if a.Value == nil {
		text = fmt.Sprintf("had %sno rows%[1]s %s, %s.", emphasis, when, band)
	} else {
		text = fmt.Sprintf("was %s%s%[1]s %[3]s, %s.", emphasis, write(*a.Value), when, band)
	}
	if a.Kind == analyst.AnomalyMissing {
		text += " That looks like late or missing data, not a fall."
	}
	if a.Since != a.Date {
		text += " This began on " + a.Since + "."
	}
	return text
}

// notation has places enough to show the band's width, and the value apart from it.
func notation(a analyst.Anomaly, isRate bool) func(float64) string {
	factor, unit := 1.0, ""
	if isRate {
		factor, unit = 100, "%"
	}
	finest := (a.High - a.Low) / 10
	if a.Value != nil && a.Kind != analyst.AnomalyMissing {
		finest = min(finest, max(a.Low-*a.Value, *a.Value-a.High))
	}

	places := 0
	if isRate {
		places = 1
	}
	if finest > 0 {
		places = min(mostPlaces, max(places, -int(math.Floor(math.Log10(factor*finest)))))
	}
	return func(value float64) string {
		if !isRate && value == math.Trunc(value) {
			return english.Sprintf("%.0f", value)
		}
		return english.Sprintf("%.*f", places, factor*value) + unit
	}
}

// ToCompare gives the periods whose difference explains the latest anomaly: the end of its run, and the like before
// that began. Days are held against the same weekdays.
func ToCompare(findings analyst.Findings) (before, after analyst.Period) {
	latest, grain := findings.Anomalies[len(findings.Anomalies)-1], Grain(findings.Grain)
	last, _ := time.Parse(time.DateOnly, latest.Date) // A scan wrote both.
	since, _ := time.Parse(time.DateOnly, latest.Since)

	first, stride := last, 1
	if grain == Day {
		stride = rhythms[Day].cycle
		first = slices.MaxFunc([]time.Time{since, grain.Add(last, 1-stride)}, time.Time.Compare)
	}
	back := stride
	for !grain.Add(last, -back).Before(since) {
		back += stride
	}

	shifted := func(by int) analyst.Period {
		end := grain.Add(last, by+1).AddDate(0, 0, -1)
		return analyst.Period{Start: dateOf(grain.Add(first, by)), End: dateOf(end)}
	}
	return shifted(-back), shifted(0)
}
