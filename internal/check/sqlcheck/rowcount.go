package sqlcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// checkRowCount looks at count(*) over a join. That usually counts the many side, and is right. It is suspect if it
// is named after a table whose rows repeat, or if the rows of every table do.
func (c *checker) checkRowCount(s *scope, call *pg.FuncCall, label string) {
	if named := s.namedBy(label); named != nil {
		c.checkMeasured(s, call, []*relation{named})
		return
	}
	groups := s.groups()
	isCounted := func(r *relation) bool { return len(s.undetermined([]*relation{r}, groups)) == 0 }
	if slices.ContainsFunc(s.relations, isCounted) || !c.mayLookAt(s.statement) || s.meansToCountPairs() {
		return
	}

	// The largest is the likeliest to be the many side.
	largestFirst := slices.SortedStableFunc(slices.Values(s.relations), func(a, b *relation) int { return cmp.Compare(b.size(), a.size()) })
	if len(s.repeaters(largestFirst[:1], groups)) == 0 {
		return
	}
	for _, r := range largestFirst {
		counted, found := s.sample(call, []*relation{r}, "")
		if _, ok := c.need(found, "the join under "+quotedCall(call)); !ok {
			return
		}
		if counted.joined == counted.inGroups {
			if counted.sampled {
				c.giveUpOnSample(call)
			}
			return
		}
	}
	c.note(FanOut, fmt.Sprintf("%s%s counts combinations of rows of %s, not the rows of any one of them: the join is many to many. "+
		"Unless that is meant, count one table's distinct keys.", s.place(), quotedCall(call), describe(s.relations)))
}

func (r *relation) size() int64 {
	if r.table == nil || r.table.RowEstimate == nil {
		return 0
	}
	return *r.table.RowEstimate
}

// meansToCountPairs holds for a table joined to itself, and for a join that is not by equal columns.
func (s *scope) meansToCountPairs() bool {
	joined := map[*relation]bool{}
	for _, pair := range s.equal {
		joined[pair[0].relation], joined[pair[1].relation] = true, true
	}
	seen := map[string]bool{}
	for _, r := range s.relations {
		name := cmp.Or(r.node.GetRangeVar().GetRelname(), r.alias)
		if seen[name] || !joined[r] {
			return true
		}
		seen[name] = true
	}
	return s.rolling
}

var (
	// fillers say nothing of what is counted, or of what a table holds.
	fillers = strings.Fields("count cnt n nb no num number of total dim fact fct stg tbl")
	// After one of the qualifiers, a name no longer says what is counted: rentals_per_customer.
	qualifiers = strings.Fields("per by with without in for from on")
)

// namedBy returns the one table that a label such as paid_orders or customer_count names, or nil.
func (s *scope) namedBy(label string) (named *relation) {
	counted := nouns(label)
	for _, r := range s.relations {
		if r.table == nil || counted == "" || !strings.HasSuffix(counted, cmp.Or(nouns(r.table.Name), "?")) {
			continue
		}
		if named != nil {
			return nil
		}
		named = r
	}
	return named
}

// nouns gives the telling words of a name in the singular, each after a space.
func nouns(name string) string {
	var stems strings.Builder
	for _, word := range strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(qualifiers, word) {
			break
		}
		if !slices.Contains(fillers, word) {
			// Both forms lose their ending, so that city meets cities, and box boxes.
			stems.WriteString(" " + strings.TrimRight(word, "seiy"))
		}
	}
	return stems.String()
}
