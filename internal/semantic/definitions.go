// Package semantic is the model of a team's metrics, and their compiler to SQL. It follows MetricFlow's meaning.
//
// Definitions are what was written down. Bind joins them to one login's catalog, and gives a Layer, which compiles
// queries. Whatever cannot be compiled exactly is refused by name.
package semantic

import (
	"slices"

	"analyst"
)

// Definitions are the metrics of some files, before any warehouse is known.
type Definitions struct {
	Models    []Model
	Metrics   []Metric
	Calendars []Calendar
	Saved     []SavedQuery
	Computed  []ComputedColumn
	Keys      []KeyColumn
	// Problems are the definitions that could not be read.
	Problems []Problem
}

// Add takes in the definitions of another file.
func (d *Definitions) Add(more Definitions) {
	d.Models = append(d.Models, more.Models...)
	d.Metrics = append(d.Metrics, more.Metrics...)
	d.Calendars = append(d.Calendars, more.Calendars...)
	d.Saved = append(d.Saved, more.Saved...)
	d.Computed = append(d.Computed, more.Computed...)
	d.Keys = append(d.Keys, more.Keys...)
	d.Problems = append(d.Problems, more.Problems...)
}

// PlaceIn puts the name of their file before the places of all definitions.
func (d *Definitions) PlaceIn(file string) {
	for i := range d.Metrics {
		d.Metrics[i].Place = file + ": " + d.Metrics[i].Place
	}
	for i := range d.Saved {
		d.Saved[i].Place = file + ": " + d.Saved[i].Place
	}
	for i := range d.Computed {
		d.Computed[i].Place = file + ": " + d.Computed[i].Place
	}
	for i := range d.Keys {
		d.Keys[i].Place = file + ": " + d.Keys[i].Place
	}
	for i := range d.Problems {
		d.Problems[i].Place = file + ": " + d.Problems[i].Place
	}
}

// Problem is a definition that is not compiled.
type Problem struct {
	Place, Reason string
	// Metric is its name, if it is one.
	Metric string
	// Unreadable says that it needs a table or column which the login cannot see. That may be as it should be.
	Unreadable bool
	// UnlessDefined says that it is no problem if another file defines the metric.
	UnlessDefined bool
}

func (p Problem) String() string { return p.Place + ": " + p.Reason }

// Model is dbt's semantic model: a table, with the entities that join it to others.
type Model struct {
	Name, Table string
	// PrimaryEntity names the rows of a table that has no key column.
	PrimaryEntity string
	Entities      []Entity
	Dimensions    []Dimension
}

// Entity is a key that models share by its name.
type Entity struct {
	Name, SQL, Description string
	Role                   Role
}

// Role is how many rows of a model have the same value of an entity.
type Role string

// A natural key has one row at any one time.
const (
	Primary Role = "primary"
	Unique  Role = "unique"
	Foreign Role = "foreign"
	Natural Role = "natural"
)

// Dimension is something that rows can be grouped by.
type Dimension struct {
	Name, SQL, Description string
	// Grain is set for a time.
	Grain Grain
	// Partition makes it part of every join between two models that have it.
	Partition bool
	// ValidFrom and ValidTo mark the times between which a row of a slowly changing table holds.
	ValidFrom, ValidTo bool
}

// ComputedColumn is a dimension that a context file adds to a table.
type ComputedColumn struct {
	Table, Name, SQL, Place string
}

// KeyColumn is one that a context file names in a key or a join. The catalog takes those in; this has them checked.
type KeyColumn struct {
	Table, Column, Place string
	// IsTarget says that a join leads to it, so that it must be unique.
	IsTarget bool
}

// Calendar is dbt's time spine: a table with a row for every period.
type Calendar struct {
	Table, Column string
	Grain         Grain
	// Custom has the column of each further grain, such as a fiscal quarter.
	Custom map[string]string
}

// Kind is the way in which a metric is computed.
type Kind string

// A ratio is a derived metric whose formula is one division.
const (
	Simple     Kind = "simple"
	Ratio      Kind = "ratio"
	Derived    Kind = "derived"
	Cumulative Kind = "cumulative"
	Conversion Kind = "conversion"
)

// Metric is a number that a team has defined.
type Metric struct {
	Name, Label, Description, Place string
	Kind                            Kind
	// FromDBT says that its SQL refers to dimensions in Jinja, and that its formula is the warehouse's own SQL.
	FromDBT bool
	// Private metrics serve only as inputs.
	Private bool
	Pinned  bool
	// Filters are conditions in SQL.
	Filters      []string
	DefaultGrain Grain
	// Format is empty unless the team has chosen one.
	Format analyst.Format

	// Measure is that of a simple metric.
	Measure Measure
	// FillGaps gives a simple metric a row for every period. Fill is the number that stands for NULL.
	FillGaps bool
	Fill     string

	// Inputs are those of a formula, the one metric that is accumulated, or a conversion's base and its outcome.
	Inputs  []Input
	Formula string

	// Window bounds a running total, or the wait for a conversion. ToDate restarts a running total.
	Window Span
	ToDate Grain
	// Pick is first, last or average: the value that a running total has for a longer period.
	Pick string

	// Entity is who converts. SameOn pairs properties of the two events that must be equal.
	Entity string
	SameOn [][2]string
	// CountsConversions gives their number, not their rate.
	CountsConversions bool
}

// Measure aggregates an expression over the rows of a model, or of a table.
type Measure struct {
	Model, Table string
	Aggregation  Aggregation
	SQL          string
	// Fraction and Discrete are those of a percentile.
	Fraction float64
	Discrete bool
	// Time dates the rows. It is a model's dimension, or SQL over a table.
	Time    string
	Balance *Balance
}

// Aggregation is a measure's function.
type Aggregation string

// The aggregations.
const (
	Sum           Aggregation = "sum"
	Count         Aggregation = "count"
	CountDistinct Aggregation = "count_distinct"
	Average       Aggregation = "average"
	Min           Aggregation = "min"
	Max           Aggregation = "max"
	Percentile    Aggregation = "percentile"
)

func (a Aggregation) isKnown() bool {
	return slices.Contains([]Aggregation{Sum, Count, CountDistinct, Average, Min, Max, Percentile}, a)
}

// Balance keeps a measure from being added up over time: only the last rows of a period count, or the first.
type Balance struct {
	// Time is a model's dimension. Over a table it is the measure's own time.
	Time  string
	First bool
	// Per are the entities or columns that each have last rows of their own.
	Per []string
}

// Input is a metric within another.
type Input struct {
	// Metric is its name, unless it is Inline.
	Metric string
	Inline *Metric
	// Alias is its name in the formula.
	Alias   string
	Filters []string
	Offset  Offset
}

// Offset takes an input from some time ago, or from the start of a period.
type Offset struct {
	Ago     Span
	StartOf Grain
	// keepsMonthEnds leads from a month's last day to another's, as from 29 February to 31 January.
	keepsMonthEnds bool
}

func (o Offset) isSet() bool { return o != Offset{} }

// isByMonths holds if it goes back by units whose lengths differ.
func (o Offset) isByMonths() bool { return o.Ago.isSet() && !o.Ago.Grain.finerThan(Month) }

// grain is the unit that it moves in.
func (o Offset) grain() Grain {
	if o.StartOf != "" {
		return o.StartOf
	}
	return o.Ago.Grain
}

// SavedQuery is a query that dbt keeps. Its lists are in Jinja.
type SavedQuery struct {
	Name, Description, Place         string
	Metrics, GroupBy, Where, OrderBy []string
	Limit                            int
}
