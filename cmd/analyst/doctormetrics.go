package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"analyst/internal/semantic"
	"analyst/internal/warehouse"
)

// checkMetrics names what is not compiled, and has the warehouse judge the SQL of the rest without reading a row.
func checkMetrics(ctx context.Context, r *report, subject string, layer *semantic.Layer, on warehouse.Warehouse) {
	for _, problem := range byReason(layer.Problems) {
		if problem.Unreadable {
			r.note(subject, "%s\nIt is not offered to this login.", problem)
		} else {
			r.fail(subject, errors.New(problem.String()), "It is not compiled until that is mended.")
		}
	}

	accepted := 0
	for _, name := range layer.Names() {
		statement, _ := layer.Trial(name) // It has been compiled once already.
		query, err := on.Query(ctx, statement.SQL+"\nLIMIT 0")
		if err != nil {
			r.fail(subject, err, "")
			return
		}
		if query.Error != nil {
			reason, _, _ := strings.Cut(query.Error.Message, "\n")
			r.fail(subject, errors.New(layer.Place(name)+": the warehouse refuses its SQL: "+reason), "")
			continue
		}
		accepted++
	}
	if accepted > 0 {
		r.ok(subject, "compiled metrics that the warehouse accepts: %d", accepted)
	}
}

// byReason has one problem for each reason, with the places of all that share it.
func byReason(problems []semantic.Problem) (merged []semantic.Problem) {
	for _, problem := range problems {
		i := slices.IndexFunc(merged, func(known semantic.Problem) bool { return known.Reason == problem.Reason })
		if i < 0 {
			merged = append(merged, problem)
		} else {
			merged[i].Place += ", " + cmp.Or(problem.Metric, problem.Place)
		}
	}
	return merged
}
