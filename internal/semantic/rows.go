package semantic

import (
	"slices"
	"strings"

	"analyst"
)

// otherValues stands for those of a dimension that are not told apart.
const otherValues = "(other)"

// rows builds the FROM and WHERE of a step, joining what its fields need.
//
// Each joined table is a subquery whose columns have names of their own. So the team's SQL, which names columns bare,
// is never ambiguous and never has to be rewritten.
type rows struct {
	*compiler
	of    *metric
	from  string
	joins []*join
	where []string
	// now is set if the rows are dated by something other than their own time, such as a calendar.
	now *moment
	// computed has the column of each field that from has already.
	computed map[string]string
	// keepsUnmatched also keeps the rows of joined tables that no row refers to.
	keepsUnmatched bool
	taken          map[string]bool
	groupKeys      map[string]string
}

type join struct {
	// key tells it from other joins.
	key, kind, alias string
	step
	on []string
	// leadsTo is the link that goes on from it, if one does.
	leadsTo *link
}

// moment is the SQL of a time.
type moment struct {
	sql string
	// startOf is set if it is known to be the start of a period of that grain.
	startOf Grain
}

func (c *compiler) rowsOf(m *metric) *rows {
	return &rows{compiler: c, of: m, from: m.source.from, taken: map[string]bool{}, groupKeys: map[string]string{}}
}

// step ends the building, so all SQL of the rows must have been asked for.
func (r *rows) step(groups []output) *step {
	from := r.from
	for _, j := range r.joins {
		from += "\n" + j.kind + " " + block(j.sql()) + " AS " + j.alias
		if len(j.on) > 0 {
			from += " ON " + strings.Join(j.on, "\n  AND ")
		}
	}
	return &step{groups: groups, from: from, where: r.where, groupKeys: r.groupKeys}
}

func (r *rows) filter(conditions []expression) {
	for _, condition := range conditions {
		r.where = append(r.where, alone(condition.sql(r.sql)))
	}
}

// alone brackets a condition that an AND beside it could split.
func alone(condition string) string {
	lowered := strings.ToLower(condition)
	if strings.Contains(lowered, "||") || slices.ContainsFunc(anyName.FindAllString(lowered, -1), func(word string) bool {
		return word == "or" || word == "xor"
	}) {
		return bracketed(condition)
	}
	return condition
}

// within compares the time as it is stored, so that the warehouse can use an index or skip partitions.
func (r *rows) within(at func() moment, p period) {
	if !p.from.IsZero() {
		r.where = append(r.where, at().sql+" >= "+timeLiteral(r.syntax, p.from))
	}
	if !p.until.IsZero() {
		r.where = append(r.where, at().sql+" < "+timeLiteral(r.syntax, p.until))
	}
}

// time is what dates the rows in the result.
func (r *rows) time() moment {
	if r.now != nil {
		return *r.now
	}
	return r.moment(r.of.time)
}

func (r *rows) moment(a *attribute) moment { return r.momentOf(r.attribute(a), a.kind()) }

func (c *compiler) momentOf(sql string, kind analyst.Kind) moment {
	if kind == analyst.KindDate && !c.datesAreText {
		return moment{sql, Day}
	}
	return moment{sql: sql}
}

func (c *compiler) truncate(at moment, grain Grain) string {
	if at.startOf == grain {
		return at.sql
	}
	return c.syntax.Truncate(at.sql, string(grain))
}

// sql writes a field.
func (r *rows) sql(f field) string {
	if column, known := r.computed[f.label()]; known {
		return column
	}

	var sql string
	switch {
	case f.metric != nil:
		sql = r.metricPerEntity(f)
	case f.isPeriod():
		sql = r.periodOf(f)
	default:
		sql = r.attribute(r.of.attribute(f.name))
	}
	if !f.asText {
		return sql
	}

	sql = r.syntax.ToText(sql)
	if len(f.only) == 0 {
		return sql
	}
	kept := make([]string, len(f.only))
	for i, text := range f.only {
		kept[i] = r.syntax.Text(text)
	}
	return "CASE WHEN " + sql + " NOT IN (" + strings.Join(kept, ", ") + ") THEN " + r.syntax.Text(otherValues) +
		" ELSE " + sql + " END"
}

func (r *rows) periodOf(f field) string {
	var at moment
	if r.of.scope.isOwnTime(f) {
		at = r.time()
	} else {
		at = r.moment(r.of.attribute(f.name))
	}

	switch {
	case f.part != "":
		return r.syntax.Extract(at.sql, f.part)
	case f.custom != "":
		return r.customPeriod(at, f.custom)
	}

	period := r.truncate(at, f.grain)
	if r.syntax.GroupKey != nil && at.startOf != f.grain {
		r.groupKeys[period] = r.syntax.GroupKey(at.sql, string(f.grain))
	}
	return period
}

func (r *rows) attribute(a *attribute) string {
	if len(a.path) == 0 {
		return r.ownSide().write(a.Name, a.SQL)
	}
	return r.joinedSide(r.follow(a.path), a.path[len(a.path)-1]).write(a.Name, a.SQL)
}
