package draft

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"analyst"
	"analyst/internal/semantic"
)

// maxUnmatched is the share of a column's values that may lead nowhere, as those of deleted rows do.
const maxUnmatched = 0.01

// counts runs a query of one row of counts. It is nil if the warehouse could not answer, which the user is told.
func (d Drafter) counts(ctx context.Context, what, sql string) ([]int, error) {
	query, err := d.Warehouse.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	if query.Error != nil {
		reason, _, _ := strings.Cut(query.Error.Message, "\n")
		d.Tell(fmt.Sprintf("Left out %s, which could not be checked: %s", what, reason))
		return nil, nil //nolint:nilerr // A failed query is a result.
	}

	counts := make([]int, len(query.Columns))
	for i, cell := range query.Kept[0] {
		if counts[i], err = strconv.Atoi(*cell); err != nil {
			return nil, fmt.Errorf("checking %s: %w", what, err)
		}
	}
	return counts, nil
}

// findKey checks declared keys too, since not every warehouse enforces them.
func (d Drafter) findKey(ctx context.Context, e *entry) error {
	for _, key := range keyCandidates(e.Table) {
		var columns, filled []string
		for _, name := range key {
			columns = append(columns, e.Column(name).SQLName)
			filled = append(filled, e.Column(name).SQLName+" IS NOT NULL")
		}
		sql := fmt.Sprintf("SELECT (SELECT count(*) FROM %[1]s) AS all_rows, count(*) AS distinct_keys "+
			"FROM (SELECT DISTINCT %[2]s FROM %[1]s WHERE %[3]s) AS found",
			e.SQLName, strings.Join(columns, ", "), strings.Join(filled, " AND "))

		counts, err := d.counts(ctx, "the key of "+e.QualifiedName(), sql)
		if err != nil || counts == nil {
			return err
		}
		if counts[0] > 0 && counts[0] == counts[1] {
			e.key = key
			return nil
		}
	}
	return nil
}

// keyCandidates has keys of one column first, since only those can be joined to.
func keyCandidates(table *analyst.Table) (keys [][]string) {
	for _, key := range table.UniqueKeys {
		if len(key) == 1 {
			keys = append(keys, key)
		}
	}
	for _, column := range table.Columns {
		stem, isKey := keyStem(column.Name)
		isOwn := stem == "" || strings.HasSuffix("_"+rowName(table), "_"+stem)
		if isKey && isOwn && !table.IsUnique(column.Name) {
			keys = append(keys, []string{column.Name})
		}
	}
	for _, key := range table.UniqueKeys {
		if len(key) > 1 && table.Spell(key) != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func rowName(table *analyst.Table) string { return semantic.Singular(semantic.NameFor(table.Name)) }

// keyStem gives customer for customer_id, CustomerId or customerid, and nothing for id.
func keyStem(column string) (stem string, isKey bool) {
	for _, ending := range []string{"_id", "_key", "_uuid", "_code", "id"} {
		if stem, found := strings.CutSuffix(semantic.NameFor(column), ending); found {
			return stem, true
		}
	}
	return "", false
}

func (d Drafter) findJoins(ctx context.Context, e *entry, entries []*entry) error {
	for _, column := range e.Columns {
		target := joinCandidate(e, column, entries)
		if target == nil {
			continue
		}
		key := target.Column(target.key[0]).SQLName
		sql := fmt.Sprintf("SELECT count(source.%[2]s) AS referring, count(target.%[4]s) AS matched "+
			"FROM %[1]s AS source LEFT JOIN %[3]s AS target ON target.%[4]s = source.%[2]s",
			e.SQLName, column.SQLName, target.SQLName, key)

		what := fmt.Sprintf("the join of %s.%s to %s", e.QualifiedName(), column.Name, target.QualifiedName())
		counts, err := d.counts(ctx, what, sql)
		if err != nil {
			return err
		}
		if counts == nil || counts[0] == 0 {
			continue
		}
		if unmatched := counts[0] - counts[1]; float64(unmatched) <= maxUnmatched*float64(counts[0]) {
			e.joins = append(e.joins, join{column.Name, target, unmatched})
		} else {
			d.Tell(fmt.Sprintf("Left out %s: %d of %d values have no match", what, unmatched, counts[0]))
		}
	}
	return nil
}

// joinCandidate is the table that a column is declared to refer to, or else the one that its name says.
func joinCandidate(from *entry, column analyst.TableColumn, entries []*entry) *entry {
	var best []*entry
	bestFit := 0
	for _, to := range entries {
		if len(to.key) != 1 || to.Column(to.key[0]).Kind != column.Kind || to == from && to.key[0] == column.Name {
			continue
		}
		switch fit := fitOf(from, column.Name, to); {
		case fit > bestFit:
			best, bestFit = []*entry{to}, fit
		case fit == bestFit && fit > 0:
			best = append(best, to)
		}
	}
	if len(best) != 1 {
		return nil
	}
	return best[0]
}

// fitOf is 0 if nothing suggests the join. The weights only put the kinds of evidence in order.
func fitOf(from *entry, column string, to *entry) (fit int) {
	const declared, sameName, nameAfterRole, sameSchema, stored = 100, 20, 10, 2, 1
	isDeclared := slices.ContainsFunc(from.ForeignKeys, func(key analyst.ForeignKey) bool {
		return key.Table == to.QualifiedName() && slices.Equal(key.Columns, []string{column}) && slices.Equal(key.References, to.key)
	})
	stem, isKey := keyStem(column)
	target := rowName(to.Table)
	keysStem, _ := keyStem(to.key[0])

	switch {
	case isDeclared:
		return declared
	case !isKey || stem == "":
		return 0
	case stem == target:
		fit = 2 * sameName
	case stem == keysStem, strings.HasSuffix(target, "_"+stem):
		fit = sameName
	case strings.HasSuffix(stem, "_"+target):
		fit = nameAfterRole
	default:
		return 0
	}

	isSibling := slices.Equal(from.key, []string{column}) && stem != target
	if isSibling {
		return 0 // Two tables with one key, such as a model and its source, say nothing of which refers to which.
	}
	if to.Schema == from.Schema {
		fit += sameSchema
	}
	if to.Kind == "table" {
		fit += stored
	}
	return fit
}
