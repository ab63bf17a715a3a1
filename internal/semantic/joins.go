package semantic

import (
	"slices"
	"strings"
)

// expose gives a joined subquery a column, unless it has it.
func (r *rows) expose(j *join, name, sql string) string {
	if i := slices.IndexFunc(j.values, func(known output) bool { return known.sql == sql }); i >= 0 {
		return j.values[i].name
	}
	exposed := r.unused(name)
	j.values = append(j.values, output{sql, exposed})
	return exposed
}

func (r *rows) unused(name string) string {
	name = unusedName(name, func(name string) bool {
		table := r.of.source.table
		return r.taken[name] || table.ColumnLike(name) != nil || strings.EqualFold(table.Name, name)
	})
	r.taken[name] = true
	return r.syntax.Name(name)
}

// joined returns the join of a key. If there is none yet, it is made, and comes after those that it needs.
func (r *rows) joined(key, name, from string, connect func(*join)) *join {
	if i := slices.IndexFunc(r.joins, func(j *join) bool { return j.key == key }); i >= 0 {
		return r.joins[i]
	}
	j := &join{key: key, kind: "LEFT JOIN", alias: r.unused(name), step: step{from: from}}
	if r.keepsUnmatched {
		j.kind = "FULL JOIN"
	}
	connect(j)
	r.joins = append(r.joins, j)
	return j
}

func (r *rows) follow(path []*link) *join {
	if len(path) == 1 {
		return r.followFirst(path[0], "")
	}

	// MetricFlow joins the table in the middle again for each table behind it. That differs only if its key repeats.
	first, second := path[0], path[1]
	middle := r.followFirst(first, "")
	if middle.leadsTo != nil && middle.leadsTo != second && r.of.FromDBT {
		middle = r.followFirst(first, second.key())
	}
	middle.leadsTo = second

	return r.joinLink(middle.key+second.key(), second, []side{r.ownSide(), r.joinedSide(middle, first)})
}

func (r *rows) followFirst(first *link, again string) *join {
	return r.joinLink(first.key()+again, first, []side{r.ownSide()})
}

func (l *link) key() string { return l.name + " " + l.to.name + " " + l.to.table.SQLName + "\n" }

// side is a table among the rows, and the way to write SQL over it.
type side struct {
	source *source
	write  func(name, sql string) string
}

func (r *rows) ownSide() side {
	return side{r.of.source, func(_, sql string) string { return bracketed(sql) }}
}

func (r *rows) joinedSide(j *join, by *link) side {
	return side{by.to, func(name, sql string) string { return r.expose(j, by.name+separator+name, sql) }}
}

// joinLink joins a table to the last of those before it.
func (r *rows) joinLink(key string, by *link, before []side) *join {
	return r.joined(key, NameFor(by.to.name), by.to.from, func(j *join) {
		from, to := before[len(before)-1], r.joinedSide(j, by)
		for _, pair := range by.keys {
			j.on = append(j.on, from.write(keyName(pair[0]), pair[0])+" = "+to.write(keyName(pair[1]), pair[1]))
		}
		j.on = append(j.on, r.samePartitions(to, before)...)
		j.on = append(j.on, r.validNow(to)...)
	})
}

func keyName(sql string) string {
	if oneName.MatchString(sql) {
		return NameFor(sql)
	}
	return "key"
}

// samePartitions matches each partition of a joined table with that of the nearest table before it that has one.
func (r *rows) samePartitions(to side, before []side) (conditions []string) {
	for _, partition := range to.source.columns {
		for _, from := range slices.Backward(before) {
			if other := from.source.column(partition.Name); partition.Partition && other != nil && other.Partition {
				conditions = append(conditions, r.byGrain(from, other)+" = "+r.byGrain(to, partition))
				break
			}
		}
	}
	return conditions
}

// byGrain writes a column, and cuts a time to the grain that it is declared to have.
func (r *rows) byGrain(of side, c *column) string {
	sql := of.write(c.Name, c.SQL)
	if c.Grain == "" {
		return sql
	}
	return r.truncate(r.momentOf(sql, c.kind()), c.Grain)
}

// validNow picks the version of a slowly changing row that held at the metric's time.
func (r *rows) validNow(to side) []string {
	start, end := to.source.validity()
	if start == nil {
		return nil
	}
	if r.of.time == nil || r.keepsUnmatched {
		r.refuse("%s changes over time, so it can be joined only to a metric that has a time", to.source.name)
		return nil
	}

	now := r.truncate(r.time(), r.of.time.Grain)
	since, until := to.write(start.Name, start.SQL), to.write(end.Name, end.SQL)
	return []string{now + " >= " + since, "(" + now + " < " + until + " OR " + until + " IS NULL)"}
}

// metricPerEntity joins a metric that a filter names. It is computed over all time, and with no filter of the query's.
func (r *rows) metricPerEntity(f field) string {
	per := field{name: f.per}
	inner := r.metric(f.metric, request{groups: []field{per}})

	j := r.joined(inner.step.name+" "+f.name, f.metric.Name+"_per_"+lastPart(f.per), inner.step.name, func(j *join) {
		key := r.expose(j, f.label()+separator+"key", r.label(per))
		j.on = []string{key + " = " + r.attribute(r.of.attribute(f.name))}
	})
	return r.expose(j, f.label(), inner.sql)
}
