package sqlcheck

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/internal/sqltree"
)

// scope is what the names in one SELECT mean.
type scope struct {
	statement *pg.SelectStmt
	outer     *scope
	ctes      map[string]*shape
	relations []*relation
	// equal are pairs of columns that the joins and filters make equal, and fixed those that they make constant.
	equal [][2]field
	fixed []field
	// computed are columns that they make equal to an expression, as a calendar's day is to date(sold_at).
	computed []computedField
	// keyExpressions are the expressions by which they match a table.
	keyExpressions []keyExpression
	// joinConditions are the parts of every ON.
	joinConditions []*pg.Node
	// view is set within the definition of one, where only what the query adds up is checked.
	view *view
	// groupsStayApart is set if whoever reads this SELECT never adds its groups together.
	groupsStayApart bool
	// joinedFurther is set if its rows go into another join, which may or may not drop those that repeat.
	joinedFurther bool
	// rolling is set if a join matches a range of rows, as one for running or trailing totals does.
	rolling bool
	// subqueries are the shapes of the SELECTs directly inside this one.
	subqueries map[*pg.SelectStmt]*shape
	checker    *checker
}

// shape is the columns of a table or a subquery, and what identifies its rows.
type shape struct {
	columns []column
	// keys may hold the empty key, of a query with one row.
	keys [][]string
	// table is set if the shape is that of a whole table or view.
	table *analyst.Table
	// scope is set if it is that of a subquery.
	scope *scope
}

type column struct {
	name string
	kind kind
	// table and source say where the values come from, if they come unchanged.
	table  *analyst.Table
	source *analyst.TableColumn
	// value is the expression, in the subquery's own scope, that gives a subquery's column.
	value *pg.Node
}

func (c *column) qualifiedName() string { return c.table.SQLName + "." + c.source.SQLName }

// relation is one item of a FROM clause. Its shape is empty if nothing is known of it.
type relation struct {
	shape
	alias string
	node  *pg.Node
	// merged are its columns that USING has made one with those of an earlier relation.
	merged []string
}

// field is a column of a relation.
type field struct {
	relation *relation
	name     string
}

type computedField struct {
	field
	from []field
}

func (s *shape) column(name string) *column {
	if i := slices.IndexFunc(s.columns, func(c column) bool { return c.name == name }); i >= 0 {
		return &s.columns[i]
	}
	return nil
}

// analyse checks a SELECT and all within it, and returns its shape.
func (c *checker) analyse(statement *pg.SelectStmt, outer *scope) *shape {
	if outer != nil && outer.subqueries[statement] != nil {
		return outer.subqueries[statement]
	}
	s := &scope{statement: statement, outer: outer, ctes: map[string]*shape{}, subqueries: map[*pg.SelectStmt]*shape{}, checker: c}
	if outer != nil {
		s.view = outer.view
	}
	for _, node := range statement.GetWithClause().GetCtes() {
		cte := node.GetCommonTableExpr()
		if statement.GetWithClause().GetRecursive() {
			s.ctes[cte.GetCtename()] = &shape{}
		}
		s.ctes[cte.GetCtename()] = c.analyse(cte.GetCtequery().GetSelectStmt(), s).renamed(cte.GetAliascolnames())
	}
	for _, item := range statement.GetFromClause() {
		s.addFrom(item)
	}
	s.addConditions(statement.GetWhereClause())
	if s.view == nil {
		c.check(s)
	}

	result := s.output()
	result = &shape{columns: result.columns, keys: result.keys, table: result.table, scope: s}
	if outer != nil {
		outer.subqueries[statement] = result
	}
	return result
}

// renamed applies a list of column aliases, after which the keys are no longer known by name.
func (s *shape) renamed(aliases []*pg.Node) *shape {
	if len(aliases) == 0 {
		return s
	}
	renamed := &shape{columns: slices.Clone(s.columns)}
	for i, name := range sqltree.Names(aliases)[:min(len(aliases), len(s.columns))] {
		renamed.columns[i].name = name
	}
	return renamed
}

// addFrom returns the relations that a FROM item brings.
func (s *scope) addFrom(item *pg.Node) []*relation {
	if join := item.GetJoinExpr(); join != nil {
		left, right := s.addFrom(join.GetLarg()), s.addFrom(join.GetRarg())
		for _, name := range sqltree.Names(join.GetUsingClause()) {
			if a, b := find(left, name), find(right, name); a.relation != nil && b.relation != nil {
				s.equal = append(s.equal, [2]field{a, b})
				b.relation.merged = append(b.relation.merged, name)
			}
		}
		s.addConditions(join.GetQuals())
		s.joinConditions = append(s.joinConditions, conjuncts(join.GetQuals())...)
		return slices.Concat(left, right)
	}
	r := &relation{node: item}
	alias := cmp.Or(item.GetRangeVar().GetAlias(), item.GetRangeSubselect().GetAlias(), item.GetRangeFunction().GetAlias())
	r.alias = cmp.Or(alias.GetAliasname(), item.GetRangeVar().GetRelname())
	if name := item.GetRangeVar(); name != nil {
		r.shape = *s.named(name).renamed(alias.GetColnames())
	} else if subquery := item.GetRangeSubselect(); subquery != nil {
		r.shape = *s.checker.analyse(subquery.GetSubquery().GetSelectStmt(), s).renamed(alias.GetColnames())
	}
	s.relations = append(s.relations, r)
	return []*relation{r}
}

// named finds a WITH query or a table.
func (s *scope) named(name *pg.RangeVar) *shape {
	for outer := s; outer != nil && name.GetSchemaname() == ""; outer = outer.outer {
		if cte := outer.ctes[name.GetRelname()]; cte != nil {
			return cte
		}
	}
	table := s.table(name)
	if table == nil || !s.checker.effort.Spend(len(table.Columns)) {
		return &shape{}
	}
	found := &shape{table: table, keys: s.checker.keysOf(table)}
	for i := range table.Columns {
		source := &table.Columns[i]
		found.columns = append(found.columns, column{name: source.Name, kind: s.checker.kindOfColumn(source), table: table, source: source})
	}
	return found
}

func find(relations []*relation, name string) field {
	for _, r := range relations {
		if r.column(name) != nil {
			return field{r, name}
		}
	}
	return field{}
}

// resolve returns a field with no relation if the reference cannot be placed.
func (s *scope) resolve(reference *pg.ColumnRef) field {
	names := sqltree.Names(reference.GetFields())
	for ; s != nil && len(names) > 0; s = s.outer {
		name := names[len(names)-1]
		if len(names) == 1 {
			if found := find(s.relations, name); found.relation != nil {
				return found
			}
		} else if i := slices.IndexFunc(s.relations, func(r *relation) bool { return r.alias == names[len(names)-2] }); i >= 0 {
			return field{s.relations[i], name}
		}
	}
	return field{}
}

func (f field) column() *column {
	if f.relation == nil {
		return nil
	}
	return f.relation.column(f.name)
}

func (s *scope) addConditions(condition *pg.Node) {
	for _, part := range conjuncts(condition) {
		equality := part.GetAExpr()
		s.rolling = s.rolling || s.isRange(equality)
		if equality.GetKind() != pg.A_Expr_Kind_AEXPR_OP || sqltree.LastName(equality.GetName()) != "=" {
			continue
		}
		s.addKeyExpression(equality.GetLexpr(), equality.GetRexpr())
		s.addKeyExpression(equality.GetRexpr(), equality.GetLexpr())

		left, right := s.resolve(equality.GetLexpr().GetColumnRef()), s.resolve(equality.GetRexpr().GetColumnRef())
		switch {
		case left.relation != nil && right.relation != nil:
			s.equal = append(s.equal, [2]field{left, right})
		case left.relation != nil && isConstant(equality.GetRexpr()):
			s.fixed = append(s.fixed, left)
		case right.relation != nil && isConstant(equality.GetLexpr()):
			s.fixed = append(s.fixed, right)
		case left.relation != nil:
			s.addComputed(left, equality.GetRexpr())
		case right.relation != nil:
			s.addComputed(right, equality.GetLexpr())
		}
	}
}

func (s *scope) addComputed(target field, expression *pg.Node) {
	from := s.fieldsIn(expression)
	isOwn := func(f field) bool { return f.relation == target.relation }
	if len(from) > 0 && !slices.ContainsFunc(from, isOwn) {
		s.computed = append(s.computed, computedField{field: target, from: from})
	}
}

// isRange holds for an inequality between two relations, on dates or on a column that they share.
func (s *scope) isRange(condition *pg.A_Expr) bool {
	if condition.GetKind() != pg.A_Expr_Kind_AEXPR_BETWEEN && !slices.Contains([]string{"<", "<=", ">", ">="}, sqltree.LastName(condition.GetName())) {
		return false
	}
	left, _ := columnsIn(condition.GetLexpr())
	right, _ := columnsIn(condition.GetRexpr())
	if len(left) == 0 || len(right) == 0 {
		return false
	}
	a, b := s.resolve(left[0]), s.resolve(right[0])
	isTime := a.column() != nil && (a.column().kind == date || a.column().kind == timestamp)
	return a.relation != b.relation && (a.name == b.name || isTime)
}

// groups returns the expressions of GROUP BY, with positions and output names looked up.
func (s *scope) groups() (groups []*pg.Node) {
	targets := s.statement.GetTargetList()
	for pending := slices.Clone(s.statement.GetGroupClause()); len(pending) > 0; pending = pending[1:] {
		group := pending[0]
		place := int(group.GetAConst().GetIval().GetIval()) - 1
		if names := sqltree.Names(group.GetColumnRef().GetFields()); len(names) == 1 && find(s.relations, names[0]).relation == nil {
			place = slices.IndexFunc(targets, func(t *pg.Node) bool { return t.GetResTarget().GetName() == names[0] })
		}
		switch {
		case group.GetGroupingSet() != nil:
			pending = append(pending, group.GetGroupingSet().GetContent()...)
		case place >= 0 && place < len(targets):
			groups = append(groups, targets[place].GetResTarget().GetVal())
		default:
			groups = append(groups, group)
		}
	}
	return groups
}
