package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"analyst"
	"analyst/internal/plainjson"
)

const (
	earlierQueriesBytes = 8_000
	earlierRows         = 20
	earlierRowsBytes    = 2_000
	// recentTurns is how many earlier turns still steer the search for tables, and still show their rows.
	recentTurns = 2
)

// brief saves step 0. Being saved, the briefing stays the same on every attempt, whatever changes meanwhile.
func (r *run) brief(ctx context.Context) error {
	index, err := r.job.Library.Index(ctx)
	if err != nil {
		return err
	}
	memories, err := r.job.Journal.Memories(ctx)
	if err != nil {
		return err
	}
	// "Only include enterprise customers." says nothing of its subject; the turns before it do.
	subject, used := r.job.Question, []string{}
	for _, turn := range slices.Backward(r.job.Earlier[max(0, len(r.job.Earlier)-recentTurns):]) {
		subject += "\n" + turn.Question
		for _, query := range turn.Queries {
			used = append(used, query.Tables...)
		}
	}
	const maxUsed = 6
	slices.Sort(used)
	used = slices.Compact(used)
	known, shown := index.Brief(subject, used[:min(maxUsed, len(used))], memories)

	dialect := r.job.Warehouse.Dialect()
	text := fmt.Sprintf("# Briefing\nThe warehouse speaks %s. %s %s\n\n%s%s",
		dialect.Name, dialect.Advice, calendar(r.Now().In(r.Timezone)), describeFiles(r.files())+earlierQueries(r.job.Earlier), known)
	reviewed, _ := index.ReviewedQuery(r.job.Question)
	told := transcript{Told: text, ReviewedSQL: reviewed.SQL, HasMetrics: len(index.Metrics.Names()) > 0}
	if told.HasMetrics {
		told.Told += "\n" + index.DimensionsOf(known)
	}
	return r.save(ctx, step{analyst.Step{Kind: analyst.StepBriefing, MemoriesShown: shown}, told})
}

// calendar spells out the periods that people ask about, because models slip on date arithmetic.
func calendar(now time.Time) string {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	monday := today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
	month := today.AddDate(0, 0, 1-today.Day())
	quarter := month.AddDate(0, -(int(month.Month())-1)%3, 0)
	span := func(first, next time.Time) string {
		return first.Format(time.DateOnly) + " to " + next.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	return fmt.Sprintf("Today is %s, in time zone %s. Unless the team defines them otherwise: "+
		"last week is %s (Monday to Sunday), last month is %s (%s), and last quarter is %s.",
		today.Format("Monday 2006-01-02"), now.Location(), span(monday.AddDate(0, 0, -7), monday),
		month.AddDate(0, -1, 0).Format("January 2006"), span(month.AddDate(0, -1, 0), month), span(quarter.AddDate(0, -3, 0), quarter))
}

// earlierQueries lists the session's latest successful queries. Those of the last turns that had any keep their
// first rows, which "and the second one?" needs.
func earlierQueries(turns []analyst.Investigation) string {
	var entries []string
	room, withRows := earlierQueriesBytes, recentTurns
	for _, turn := range slices.Backward(turns) {
		for _, query := range slices.Backward(turn.Queries) {
			if query.Error != nil {
				continue
			}
			if query.Scratch {
				query.ID += " (by query_scratch)"
			}
			entry := fmt.Sprintf("- %s, for %q:\n```sql\n%s\n```\n%s\n",
				query.ID, analyst.Clip(asked(turn.Summary), 100), analyst.Clip(query.SQL, earlierQueriesBytes/2), earlierResult(query, withRows > 0))
			if room -= len(entry); room > 0 {
				entries = append(entries, entry)
			}
		}
		if len(turn.Queries) > 0 {
			withRows--
		}
	}
	if len(entries) == 0 {
		return ""
	}
	slices.Reverse(entries)
	return earlierQueriesHeading + strings.Join(entries, "") + "\n"
}

const earlierQueriesHeading = "## Earlier queries in this session\n"

// withoutEarlierQueries leaves what people have written. A number that the model typed into a query is not given.
func withoutEarlierQueries(briefing string) string {
	before, section, _ := strings.Cut(briefing, earlierQueriesHeading)
	_, after, _ := strings.Cut(section, "\n\n## ")
	return before + after
}

func earlierResult(query analyst.Query, withRows bool) string {
	names := make([]string, len(query.Columns))
	for i, column := range query.Columns {
		names[i] = column.Name
	}
	text := "Columns: " + analyst.Clip(strings.Join(names, ", "), 500) + ". "
	if !withRows {
		return text + query.CountRows() + "."
	}
	rows := shownRows(query.Rows[:min(earlierRows, len(query.Rows))], earlierRowsBytes)
	return text + describeRows(query, len(rows)) + ": " + encode(rows)
}

// encode writes JSON as a person would read it.
func encode(value any) string {
	encoded, err := plainjson.Marshal(value)
	if err != nil {
		return fmt.Sprintf(`{"error": %q}`, err)
	}
	return string(encoded)
}
