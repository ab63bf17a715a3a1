package ledger

import (
	"cmp"
	"strings"

	"analyst"
)

// Format 1 stored a column's type and no kind. Its numbers always had PostgreSQL's names, whatever the warehouse.
var format1Kinds = map[string]analyst.Kind{
	"int2": analyst.KindNumber, "int4": analyst.KindNumber, "int8": analyst.KindNumber,
	"numeric": analyst.KindNumber, "float4": analyst.KindNumber, "float8": analyst.KindNumber,
	"text": analyst.KindText, "varchar": analyst.KindText, "bpchar": analyst.KindText, "name": analyst.KindText,
	"bool": analyst.KindBoolean, "date": analyst.KindDate, "interval": analyst.KindInterval,
	"timestamp": analyst.KindTimestamp, "timestamptz": analyst.KindTimestamp, "datetime": analyst.KindTimestamp,
	"time": analyst.KindTime, "timetz": analyst.KindTime,
}

// upgrade fills in what a step that was saved in an older format lacks.
func upgrade(step *analyst.Step) {
	if step.Change != nil && step.Change.Movers == nil {
		step.Change.Movers = []analyst.Driver{}
	}
	if step.Query == nil {
		return
	}
	if step.Query.Checks == "" {
		step.Query.Checks = analyst.ChecksSkipped
		step.Query.ChecksReason = "it ran under an earlier version, which did not record whether its checks finished"
	}
	for i := range step.Query.Columns {
		column := &step.Query.Columns[i]
		if column.Kind == "" {
			column.Kind = cmp.Or(format1Kinds[column.Type], analyst.KindOther)
			column.Whole = column.IsNumeric() && strings.HasPrefix(column.Type, "int")
		}
	}
}
