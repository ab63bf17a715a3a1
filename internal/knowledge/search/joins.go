package search

import (
	"regexp"
	"slices"
	"strings"

	"analyst"
)

// maxSharingAKey is how many tables may have a key column of one name for that to mean that they all join.
const maxSharingAKey = 8

// keyName splits the usual names of key columns into what they identify and their suffix.
var keyName = regexp.MustCompile(`^(.+?) ?(id|key|code|sk|no|num|number)$`)

// joinGraph lists each table's neighbours. Many warehouses declare no keys, so within a schema names count too:
// customer_id joins table customers, and the other tables that have a customer_id.
func joinGraph(tables []analyst.Table, names tableNames) [][]int {
	neighbours := make([][]int, len(tables))
	link := func(a, b int) {
		if a != b {
			neighbours[a], neighbours[b] = append(neighbours[a], b), append(neighbours[b], a)
		}
	}
	subject := func(parts []string) string { return stem(strings.Join(parts, "")) }
	type inSchema struct{ schema, name string }
	named, sharing := map[inSchema]int{}, map[inSchema][]int{}
	for i := range tables {
		// Without its first word too, which is often a layer or a kind: dim_customer, stg_orders.
		if parts := words(tables[i].Name); len(parts) > 1 {
			named[inSchema{tables[i].Schema, subject(parts[1:])}] = i
		}
	}
	for i := range tables {
		named[inSchema{tables[i].Schema, subject(words(tables[i].Name))}] = i
	}

	for i := range tables {
		table := &tables[i]
		for _, key := range table.ForeignKeys {
			for _, target := range names.find(key.Table) {
				link(i, target)
			}
		}
		for _, column := range table.Columns {
			match := keyName.FindStringSubmatch(strings.Join(words(column.Name), " "))
			if match == nil {
				continue
			}
			shared := inSchema{table.Schema, match[0]}
			sharing[shared] = append(sharing[shared], i)
			for parts := strings.Fields(match[1]); len(parts) > 0; parts = parts[1:] {
				if target, found := named[inSchema{table.Schema, subject(parts)}]; found {
					link(i, target)
					break
				}
			}
		}
	}
	for _, group := range sharing {
		for i := 0; i < len(group) && len(group) <= maxSharingAKey; i++ {
			for _, other := range group[:i] {
				link(group[i], other)
			}
		}
	}
	for i := range neighbours {
		slices.Sort(neighbours[i])
		neighbours[i] = slices.Compact(neighbours[i])
	}
	return neighbours
}
