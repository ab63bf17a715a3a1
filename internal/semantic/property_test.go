package semantic_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/semantic/semantictest"
)

// star is two fact tables around some dimension tables, each of which may have another behind it. Keys are NULL or
// lead nowhere in some rows, and labels are NULL in some.
type star struct {
	*rand.Rand
	schema       string
	sql, context strings.Builder
	groupings    []string
}

func (s *star) orNull(value string) string {
	if s.IntN(5) == 0 {
		return "NULL"
	}
	return value
}

func (s *star) addTable(name, columns string, count int, row func() string) {
	fmt.Fprintf(&s.sql, "CREATE TABLE %s.%s (id integer, %s);", s.schema, name, columns)
	for id := range count {
		fmt.Fprintf(&s.sql, "INSERT INTO %s.%s VALUES (%d, %s);", s.schema, name, id, row())
	}
}

func newStar(seed uint64) *star {
	s := &star{Rand: rand.New(rand.NewPCG(seed, 1)), schema: fmt.Sprint("star", seed)}
	s.groupings = []string{"metric_time__day", "metric_time__week", "metric_time__month", "metric_time__extract_dow"}
	s.sql.WriteString("CREATE SCHEMA " + s.schema + ";")
	s.context.WriteString("tables:\n")
	label := func() string { return s.orNull(fmt.Sprintf("'v%d'", s.IntN(3))) }
	key := func() string { return s.orNull(fmt.Sprint(s.IntN(8))) }

	columns, joins := "day date, amount integer", ""
	arms := 1 + s.IntN(3)
	for arm := range arms {
		near, far := fmt.Sprint("near", arm), fmt.Sprint("far", arm)
		s.addTable(far, "label text", s.IntN(7), label)
		s.addTable(near, "label text, "+far+"_id integer", s.IntN(7), func() string { return label() + ", " + key() })
		fmt.Fprintf(&s.context, "  - {name: %s.%s, key: id}\n", s.schema, far)
		fmt.Fprintf(&s.context, "  - {name: %s.%s, key: id, joins: {%s_id: %[1]s.%[3]s.id}}\n", s.schema, near, far)
		columns += ", " + near + "_id integer"
		joins += fmt.Sprintf("%s_id: %s.%[1]s.id, ", near, s.schema)
		s.groupings = append(s.groupings, near, near+"__label", near+"__"+far+"__label")
	}

	metrics := "metrics:\n"
	for _, fact := range []string{"a", "b"} {
		s.addTable(fact, columns, 1+s.IntN(40), func() string {
			row := s.orNull(fmt.Sprintf("DATE '2024-01-20' + %d", s.IntN(30))) + ", " + s.orNull(fmt.Sprint(s.IntN(200)-50))
			for range arms {
				row += ", " + key()
			}
			return row
		})
		fmt.Fprintf(&s.context, "  - {name: %s.%s, joins: {%s}}\n", s.schema, fact, joins)
		for name, rest := range map[string]string{
			"sum": "measure: sum(amount)", "count": "measure: count(*)", "some": "measure: sum(amount), where: near0.label <> 'v0'",
			"mean": "measure: avg(amount)", "distinct": "measure: count(DISTINCT near0_id)", "last": "measure: sum(amount), balance: last",
		} {
			metrics += fmt.Sprintf("  - {name: %s_%s, table: %s.%[1]s, time: day, %[4]s}\n", fact, name, s.schema, rest)
		}
	}
	s.context.WriteString(metrics + "  - {name: mixed, formula: a_some / b_count}\n")
	return s
}

func (s *star) query(metric string) analyst.MetricQuery {
	asked := analyst.MetricQuery{Metrics: []string{metric}}
	for _, i := range s.Perm(len(s.groupings))[:1+s.IntN(3)] {
		asked.GroupBy = append(asked.GroupBy, s.groupings[i])
	}
	if s.IntN(3) == 0 {
		asked.Where = []analyst.MetricFilter{{Dimension: s.groupings[s.IntN(len(s.groupings))], Op: "is not null"}}
	}
	return asked
}

func TestGroupsAddUpAndASecondMetricChangesNothing(t *testing.T) {
	t.Parallel()
	const stars, queriesEach = 12, 15
	var all []*star
	var sql string
	for seed := range uint64(stars) {
		all = append(all, newStar(seed))
		sql += all[seed].sql.String()
	}
	on := onPostgres(t, sql)

	for _, s := range all {
		layer := semantictest.Bind(t, on, s.context.String())
		require.Empty(t, layer.Problems)
		run := func(asked analyst.MetricQuery) analyst.Query {
			statement, err := layer.Compile(asked)
			require.NoError(t, err)
			return semantictest.Run(t, on, statement.SQL)
		}

		for range queriesEach {
			asked := s.query([]string{"a_sum", "b_count", "a_some"}[s.IntN(3)])
			sum := 0.0
			for _, row := range run(asked).Kept {
				sum += number(t, row[len(row)-1])
			}
			asked.GroupBy = nil
			assert.Equal(t, number(t, run(asked).Kept[0][0]), sum, "%s: %v", s.schema, asked)

			names := layer.Names()
			s.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
			asked = s.query(names[0])
			alone := run(asked)
			asked.Metrics = names[:2+s.IntN(3)]
			beside := run(asked)
			beside.Columns = alone.Columns

			// The others may bring groups of their own, in which the first has no value.
			want := semantictest.Lines(alone, nil)
			got := slices.DeleteFunc(semantictest.Lines(beside, nil), func(line string) bool {
				return strings.HasSuffix(line, "| NULL") && !slices.Contains(want, line)
			})
			assert.Equal(t, want, got, "%s: %v", s.schema, asked)
		}
	}
}
