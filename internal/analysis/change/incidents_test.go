//go:build incidents

package change_test

import (
	"encoding/csv"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testrows"
)

// incident is five minutes of stalls among the viewers of a video service. The last minute is the bad one.
type incident struct {
	Minute json.Number
	// Causes are the segments that the operators blamed.
	Causes []analyst.Segment
	CSV    string
}

func readIncidents(t *testing.T) (incidents []incident) {
	file, err := os.Open(os.Getenv("INCIDENTS"))
	require.NoError(t, err, "INCIDENTS must name a file with a JSON object a line: minute, causes and csv")
	defer file.Close()

	for decoder := json.NewDecoder(file); decoder.More(); {
		var next incident
		require.NoError(t, decoder.Decode(&next))
		incidents = append(incidents, next)
	}
	return incidents
}

// comparison picks the minutes of each period, counted from 0.
type comparison struct {
	before []int
	after  int
}

func (i incident) query(t *testing.T, compared comparison) analyst.Query {
	records, err := csv.NewReader(strings.NewReader(i.CSV)).ReadAll()
	require.NoError(t, err)
	header, records := records[0], records[1:]
	require.Equal(t, "min", header[0])

	seen := map[string]bool{}
	for _, record := range records {
		seen[record[0]] = true
	}
	minutes := slices.Sorted(maps.Keys(seen))
	require.Equal(t, []string{i.Minute.String()}, minutes[4:], "four quiet minutes must lead up to the bad one")

	periods := map[string]string{minutes[compared.after]: "after"}
	for _, minute := range compared.before {
		periods[minutes[minute]] = "before"
	}
	var rows []string
	for _, record := range records {
		if period, ok := periods[record[0]]; ok {
			rows = append(rows, period+"|"+strings.Join(record[1:], "|"))
		}
	}
	header[0], header[slices.Index(header, "cnt")] = "period", "base"
	return testrows.Query("q1", strings.Join(header, " "), rows...)
}

func (i incident) blames(segment analyst.Segment) bool {
	return slices.ContainsFunc(i.Causes, func(cause analyst.Segment) bool {
		return cause.String() == segment.String()
	})
}

// percent is the share of incidents for which a test holds. Every third one is held back from the work on the
// method, and is logged apart.
func percent(t *testing.T, incidents []incident, holds func(incident) bool) float64 {
	var count, total [2]int
	for i, next := range incidents {
		part := 0
		if i%3 == 2 {
			part = 1
		}
		total[part]++
		if holds(next) {
			count[part]++
		}
	}
	share := 100 * float64(count[0]+count[1]) / float64(len(incidents))
	t.Logf("%.1f%%: %d of %d for development, and %d of %d held back", share, count[0], total[0], count[1], total[1])
	return share
}

func TestIncidentsHaveTheOperatorsCauseFirst(t *testing.T) {
	incidents := readIncidents(t)
	for _, floor := range []struct {
		name     string
		compared comparison
		percent  float64
	}{
		{"against four minutes", comparison{[]int{0, 1, 2, 3}, 4}, 77},
		{"against the minute before", comparison{[]int{3}, 4}, 69},
		{"against the first minute", comparison{[]int{0}, 4}, 70},
	} {
		t.Run(floor.name, func(t *testing.T) {
			assert.GreaterOrEqual(t, percent(t, incidents, func(i incident) bool {
				drivers := explain(t, i.query(t, floor.compared)).Drivers
				return len(drivers) > 0 && i.blames(drivers[0].Segment)
			}), floor.percent)
		})
	}
}

// Some incidents are under way before their bad minute, so not every one of these alarms is false.
func TestIncidentsRaiseFewAlarmsInTheirQuietMinutes(t *testing.T) {
	incidents := readIncidents(t)
	for _, ceiling := range []struct {
		name     string
		compared comparison
		percent  float64
	}{
		{"the fourth minute against three", comparison{[]int{0, 1, 2}, 3}, 39},
		{"the fourth against the third", comparison{[]int{2}, 3}, 35},
		{"the second against the first", comparison{[]int{0}, 1}, 31},
	} {
		t.Run(ceiling.name, func(t *testing.T) {
			assert.LessOrEqual(t, percent(t, incidents, func(i incident) bool {
				return len(explain(t, i.query(t, ceiling.compared)).Drivers) > 0
			}), ceiling.percent)
		})
	}
}
