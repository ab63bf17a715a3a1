package sqlcheck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
)

// repeater is a relation that may have several rows for one row of those that an aggregate measures.
type repeater struct {
	*relation
	// matched are its columns whose values that row settles, or a filter or the group does.
	matched []string
	// expressions are those of its columns that the row settles too.
	expressions []*pg.Node
	// repeats says whether those values are known to occur in several of its rows.
	repeats analyst.Repeats
}

// keysOf leaves out a key of the context's that the data belies, as when a row has been loaded twice since. One that
// would cost more to read than the query is trusted.
func (c *checker) keysOf(table *analyst.Table) [][]string {
	isBelied := func(key []string) bool {
		isClaimed := slices.ContainsFunc(table.ClaimedKeys, func(claimed []string) bool { return slices.Equal(claimed, key) })
		if !isClaimed || len(c.query.Tables) < 2 {
			return false
		}
		rows := selectKeys(key, c.fold(table.SQLName), nil, key)
		return c.repeatsAmong(&relation{shape: shape{table: table}}, rows, key) == analyst.RepeatsSeen
	}
	return slices.DeleteFunc(slices.Clone(table.UniqueKeys), isBelied)
}

// undetermined returns the relations that no declared key limits to one row for a row of those given, within a group.
func (s *scope) undetermined(given []*relation, groups []*pg.Node) (repeaters []repeater) {
	determined, fields := slices.Clone(given), slices.Clone(s.fixed)
	for _, group := range groups {
		fields = append(fields, s.resolve(group.GetColumnRef()))
	}
	known := func(f field) bool {
		return slices.Contains(determined, f.relation) || slices.Contains(fields, f) || !slices.Contains(s.relations, f.relation)
	}
	for before := -1; before != len(determined)+len(fields); {
		before = len(determined) + len(fields)
		if !s.checker.effort.Spend(len(s.equal) + len(s.computed) + len(s.keyExpressions) + len(s.relations)) {
			return nil
		}
		for _, pair := range s.equal {
			if known(pair[0]) != known(pair[1]) {
				fields = append(fields, pair[0], pair[1])
			}
		}
		for _, computed := range s.computed {
			if !known(computed.field) && !slices.ContainsFunc(computed.from, func(f field) bool { return !known(f) }) {
				fields = append(fields, computed.field)
			}
		}
		for _, r := range s.relations {
			if !slices.Contains(determined, r) && slices.ContainsFunc(r.keys, func(key []string) bool {
				return !slices.ContainsFunc(key, func(name string) bool { return !known(field{r, name}) })
			}) {
				determined = append(determined, r)
			}
		}
	}

	for _, r := range s.relations {
		if !slices.Contains(determined, r) {
			repeaters = append(repeaters, repeater{
				relation:    r,
				matched:     namesIn(r, fields),
				expressions: s.settledExpressions(r, known),
			})
		}
	}
	return repeaters
}

func namesIn(r *relation, fields []field) (names []string) {
	for _, f := range fields {
		if f.relation == r && f.column() != nil {
			names = append(names, f.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// repeaters is undetermined, less the relations whose data shows a key that nobody declared.
func (s *scope) repeaters(given []*relation, groups []*pg.Node) []repeater {
	repeaters := s.undetermined(given, groups)
	for i := range repeaters {
		r := &repeaters[i]
		r.repeats = s.repeatsOf(*r)
		if r.repeats == analyst.RepeatsNever || s.isKeyedByExpressions(*r) {
			return s.repeaters(append(slices.Clip(given), r.relation), groups)
		}
	}
	return repeaters
}

// repeatsOf asks about the joined columns of the whole table first, since that answer serves other queries too.
func (s *scope) repeatsOf(r repeater) analyst.Repeats {
	if len(r.matched) == 0 || !s.checker.mayLookAt(r.node) {
		return analyst.RepeatsUnknown
	}
	whole, repeats := r, analyst.RepeatsUnknown
	whole.matched = s.joinedColumns(r)
	if len(whole.matched) > 0 {
		repeats = s.readRepeats(whole, nil)
	}
	if repeats == analyst.RepeatsUnknown {
		repeats = whole.repeatsInStatistics()
	}

	filters := s.filtersOn(r.relation, s.conditions())
	isNarrower := len(filters) > 0 || len(r.matched) > len(whole.matched)
	if repeats == analyst.RepeatsNever || !isNarrower {
		return repeats
	}
	return s.readRepeats(r, filters)
}

// repeatsInStatistics knows of single columns only. Several may be a key together although each repeats.
func (r repeater) repeatsInStatistics() analyst.Repeats {
	if r.table == nil {
		return analyst.RepeatsUnknown
	}
	for _, name := range r.matched {
		if repeats := r.column(name).source.Repeats; len(r.matched) == 1 || repeats == analyst.RepeatsNever {
			return repeats
		}
	}
	return analyst.RepeatsUnknown
}

// readRepeats recalls whether a relation's matched columns repeat, or reads that if it costs less than the query.
// Either is preferred to statistics, which miss a rare repeat and any recent one.
func (s *scope) readRepeats(r repeater, filters []string) analyst.Repeats {
	return s.checker.repeatsAmong(r.relation, s.matchedRows(r, filters), r.matched)
}

// repeatsAmong does that for the named columns of any selection from a relation.
func (c *checker) repeatsAmong(r *relation, rows string, names []string) analyst.Repeats {
	affordable := c.affordableRows()
	if known, ok := c.Learnt.get(rows); ok {
		return repeatsIn(known)
	}
	if !r.isCheap(affordable) {
		return analyst.RepeatsUnknown
	}

	const counts = "SELECT coalesce(sum(n), 0), count(*) FROM (SELECT count(*) AS n FROM (%s LIMIT %d) AS few GROUP BY %s) AS keyed"
	found := c.try(fmt.Sprintf(counts, rows, affordable+1, identifiers(names)), c.timeLeft/2) // The rest is for a sample.
	if !found.ok() {
		return analyst.RepeatsUnknown
	}
	if hasMore := int64(numbers(found.rows[0])[0]) > affordable; hasMore && repeatsIn(found) == analyst.RepeatsNever {
		return analyst.RepeatsUnknown
	}
	c.Learnt.add(rows, found)
	return repeatsIn(found)
}

// repeatsIn compares a count of rows with that of their keys.
func repeatsIn(found answer) analyst.Repeats {
	if counts := numbers(found.rows[0]); counts[0] > counts[1] {
		return analyst.RepeatsSeen
	}
	return analyst.RepeatsNever
}

// matchedRows is the SQL for the matched columns of those rows of a relation that can join.
func (s *scope) matchedRows(r repeater, filters []string) string {
	from := fromSQL(r.node)
	if r.table != nil && len(filters) == 0 {
		from = s.checker.fold(r.table.SQLName) // What is learnt must not depend on an alias.
	}
	sql := selectKeys(r.matched, from, filters, s.joinedColumns(r))
	if r.table != nil {
		return sql
	}
	return s.inContext(sql)
}

// selectKeys is the SQL under which what is learnt of some columns is remembered.
func selectKeys(columns []string, from string, filters, notNull []string) string {
	conditions := append([]string{"true"}, filters...)
	for _, name := range notNull {
		conditions = append(conditions, identifier(name)+" IS NOT NULL")
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s", identifiers(columns), from, strings.Join(conditions, " AND "))
}

func (s *scope) joinedColumns(r repeater) []string {
	return slices.DeleteFunc(slices.Clone(r.matched), func(name string) bool { return !s.isJoined(field{r.relation, name}) })
}

// isCheap holds for a table that is not known to have more than some rows, and for a selection from one.
func (r *relation) isCheap(rows int64) bool {
	for r.table == nil {
		if r.scope == nil || len(r.scope.relations) != 1 {
			return false
		}
		r = r.scope.relations[0]
	}
	return r.table.RowEstimate == nil || *r.table.RowEstimate <= rows
}

func (s *scope) isJoined(f field) bool {
	return slices.ContainsFunc(s.equal, func(pair [2]field) bool { return slices.Contains(pair[:], f) }) ||
		slices.ContainsFunc(s.computed, func(computed computedField) bool { return computed.field == f })
}

// conditions returns the parts of every ON, and of WHERE.
func (s *scope) conditions() []*pg.Node {
	return slices.Concat(s.joinConditions, conjuncts(s.statement.GetWhereClause()))
}

// conditionsOn returns those that concern one relation alone.
func (s *scope) conditionsOn(r *relation, conditions []*pg.Node) (own []*pg.Node) {
	isForeign := func(reference *pg.ColumnRef) bool { return s.resolve(reference).relation != r }
	for _, condition := range conditions {
		if condition == nil || !s.checker.mayLookAt(condition) {
			continue
		}
		references, opaque := columnsIn(condition)
		if len(references) > 0 && !opaque && !slices.ContainsFunc(references, isForeign) {
			own = append(own, condition)
		}
	}
	return own
}

// filtersOn is conditionsOn as SQL.
func (s *scope) filtersOn(r *relation, conditions []*pg.Node) (filters []string) {
	for _, condition := range s.conditionsOn(r, conditions) {
		filters = append(filters, "("+expressionSQL(condition)+")")
	}
	return filters
}

// hasRepeatedKey holds if the data shows several rows for a value that a relation is joined by.
func (s *scope) hasRepeatedKey(r repeater) bool {
	return r.repeats == analyst.RepeatsSeen && slices.ContainsFunc(r.matched, func(name string) bool { return s.isJoined(field{r.relation, name}) })
}

// isManySide reports whether a relation is, by its data or by a declared key, the many side of one of the joins.
func (s *scope) isManySide(r repeater) bool {
	if s.hasRepeatedKey(r) {
		return true
	}
	return r.table != nil && slices.ContainsFunc(r.table.ForeignKeys, func(key analyst.ForeignKey) bool {
		return s.isJoined(field{r.relation, key.Columns[0]})
	})
}

// numbers reads a row of counts.
func numbers(row analyst.Row) []int {
	counts := make([]int, len(row))
	for i, cell := range row {
		counts[i], _ = strconv.Atoi(*cell)
	}
	return counts
}
