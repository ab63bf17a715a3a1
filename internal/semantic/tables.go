package semantic

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"analyst"
)

// maxHops is how many joins may lead to a dimension.
const maxHops = 2

// addTables makes every source and link of the context files' metrics, before any name is looked up among them.
func (b *binder) addTables(definitions Definitions) {
	for _, key := range definitions.Keys {
		if err := b.checkKey(key); err != nil {
			b.report(key.Place, "", err)
		}
	}
	for _, computed := range definitions.Computed {
		if table, err := b.table(computed.Table); err != nil {
			b.report(computed.Place, "", err)
		} else {
			b.computed[table] = append(b.computed[table], computed)
		}
	}

	for _, metric := range definitions.Metrics {
		measure := metric.Measure
		if len(metric.Inputs) > 0 && metric.Inputs[0].Inline != nil {
			measure = metric.Inputs[0].Inline.Measure
		}
		if measure.Table == "" {
			continue
		}
		if table, err := b.table(measure.Table); err == nil {
			b.sourceOfTable(table, maxHops)
		}
	}
}

func (b *binder) checkKey(key KeyColumn) error {
	table, err := b.table(key.Table)
	if err != nil {
		return err
	}
	column := table.ColumnLike(key.Column)
	if column == nil {
		return noSuchColumn(table, key.Column)
	}
	if key.IsTarget && !table.IsUnique(column.Name) {
		return fmt.Errorf("%s.%s is not known to be unique, so a join to it could repeat rows; "+
			"if it is, make it that table's key", table.QualifiedName(), column.Name)
	}
	return nil
}

// sourceOfTable is for a metric of a context file. Every column is a dimension, and every foreign key a link.
func (b *binder) sourceOfTable(table *analyst.Table, hopsLeft int) *source {
	s := b.tables[table]
	if s == nil {
		s = b.newTableSource(table)
		b.tables[table] = s
		b.layer.sources = append(b.layer.sources, s)
	}
	if hopsLeft == 0 {
		return s
	}

	for _, key := range table.ForeignKeys {
		target, err := b.table(key.Table)
		if err == nil && isUniqueOn(target, key.References) {
			s.addLink(key, b.sourceOfTable(target, hopsLeft-1))
		}
	}
	return s
}

func isUniqueOn(table *analyst.Table, columns []string) bool {
	return slices.ContainsFunc(table.UniqueKeys, func(key []string) bool {
		return !slices.ContainsFunc(key, func(column string) bool { return !slices.Contains(columns, column) })
	})
}

func (b *binder) newTableSource(table *analyst.Table) *source {
	s := b.newSource(table.Name, table)
	s.hasShortNames = true
	s.prefixes = []string{rowName(table)}

	for i := range table.Columns {
		stored := &table.Columns[i]
		c := &column{
			Dimension: Dimension{Name: NameFor(stored.Name), SQL: stored.SQLName, Description: stored.Description},
			stored:    stored,
		}
		c.Grain, c.finest = grainsOf(stored, b.layer.datesAreText)
		if c.Name != "" && s.column(c.Name) == nil {
			s.columns = append(s.columns, c)
		}
	}
	if len(table.UniqueKeys) > 0 && len(table.UniqueKeys[0]) == 1 {
		s.addEntity(s.prefixes[0], table.UniqueKeys[0][0], Primary)
	}

	for _, computed := range b.computed[table] {
		c, err := b.columnOver(table, Dimension{Name: NameFor(computed.Name), SQL: computed.SQL})
		if err == nil && s.column(c.Name) != nil {
			err = fmt.Errorf("%s has a column of that name already", table.QualifiedName())
		}
		if err != nil {
			b.report(computed.Place, "", err)
			continue
		}
		s.columns = append(s.columns, c)
	}
	b.computeWindows(s)
	return s
}

// grainsOf is empty for a column that SQL's date functions would misread.
func grainsOf(stored *analyst.TableColumn, datesAreText bool) (grain, finest Grain) {
	switch {
	case stored.Stored != "":
		return "", ""
	case stored.Kind == analyst.KindDate:
		return Day, Day
	case stored.Kind == analyst.KindTimestamp, stored.Earliest != "" && datesAreText:
		return Day, Second
	}
	return "", ""
}

var keyEnding = regexp.MustCompile(`_(id|key|sk|fk|uuid|code|no|number)$`)

// rowName is the entity that names a table's rows: order, for a key order_id or a table orders.
func rowName(table *analyst.Table) string {
	plain := Singular(NameFor(table.Name))
	if len(table.UniqueKeys) > 0 && len(table.UniqueKeys[0]) == 1 {
		key := NameFor(table.UniqueKeys[0][0])
		stem := keyEnding.ReplaceAllString(key, "")
		if stem != key && strings.HasSuffix(plain, stem) {
			return stem
		}
	}
	return cmp.Or(plain, "row")
}

func (s *source) addEntity(name, columnName string, role Role) {
	i := slices.IndexFunc(s.columns, func(c *column) bool { return c.stored != nil && c.stored.Name == columnName })
	if i < 0 || s.column(name) != nil {
		return
	}
	key := *s.columns[i]
	key.Name, key.Grain = name, ""
	key.isEntity, key.isKey, key.role = true, false, role
	s.columns[i].isKey = true
	s.columns = append(s.columns, &key)
}

// addLink names a join as its target names its rows, unless the column says more, as billing_address_id does.
func (s *source) addLink(key analyst.ForeignKey, to *source) {
	joined := &link{name: to.prefixes[0], to: to}
	for i := range key.Columns {
		from, target := s.table.Column(key.Columns[i]), to.table.Column(key.References[i])
		if from == nil || target == nil {
			return
		}
		joined.keys = append(joined.keys, [2]string{from.SQLName, target.SQLName})
	}
	isSame := func(known *link) bool { return known.to == to && slices.Equal(known.keys, joined.keys) }
	if slices.ContainsFunc(s.links, isSame) {
		return
	}

	isTaken := func(name string) bool {
		return name == s.prefixes[0] || slices.ContainsFunc(s.links, func(known *link) bool { return known.name == name })
	}
	own := NameFor(strings.Join(key.Columns, " "))
	if len(key.Columns) == 1 && own != NameFor(key.References[0]) {
		joined.name = keyEnding.ReplaceAllString(own, "")
	}
	for _, other := range []string{NameFor(to.table.Name), NameFor(own + " " + to.table.Name)} {
		if isTaken(joined.name) {
			joined.name = other
		}
	}

	s.links = append(s.links, joined)
	if len(key.Columns) == 1 {
		s.addEntity(joined.name, key.Columns[0], Foreign)
	}
}

// joinedColumn finds table.column among the tables that a source joins. The table may also go by its link's name.
func (s *source) joinedColumn(tableName, columnName string) (*attribute, error) {
	var nearest []*attribute
	for name, a := range s.attributes() {
		isTable := strings.EqualFold(a.owner.table.Name, tableName)
		isLink := len(a.path) > 0 && strings.EqualFold(a.path[len(a.path)-1].name, tableName)
		if name != a.name || a.isEntity || a.Name != NameFor(columnName) || !isTable && !isLink {
			continue
		}
		if len(nearest) > 0 && len(a.path) < len(nearest[0].path) {
			nearest = nil
		}
		if len(nearest) == 0 || len(a.path) == len(nearest[0].path) {
			nearest = append(nearest, a)
		}
	}

	switch len(nearest) {
	case 0:
		return nil, unreadableError{fmt.Errorf("%s.%s is no column that this login can read within %d joins by keys from %s",
			tableName, columnName, maxHops, s.table.QualifiedName())}
	case 1:
		return nearest[0], nil
	}
	names := make([]string, len(nearest))
	for i, a := range nearest {
		names[i] = a.name
	}
	slices.Sort(names)
	return nil, fmt.Errorf("%s.%s can be joined in several ways; write one of %s",
		tableName, columnName, strings.Join(names, ", "))
}
