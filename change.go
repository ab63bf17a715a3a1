package analyst

import (
	"maps"
	"slices"
	"strings"
)

// Change is why a metric moved between two periods, as computed from one query.
type Change struct {
	QueryID    string  `json:"query_id"`
	Superseded bool    `json:"superseded,omitempty" doc:"The answer does not rest on it, as when it was redone."`
	Ratio      bool    `json:"ratio" doc:"The metric is value/base, not a sum."`
	Format     Format  `json:"format,omitempty" enum:"percent,number" doc:"If absent, a ratio that stays within 1 is written as a percentage."`
	Before     float64 `json:"before"`
	After      float64 `json:"after"`
	// Drivers do not overlap, and their contributions add up with Remainder to After - Before.
	Drivers   []Driver `json:"drivers"`
	Remainder float64  `json:"remainder"`
	// Movers may overlap Drivers, and are no part of that sum. A change that was stored without them has none.
	Movers      []Driver     `json:"movers" doc:"The values of one dimension that contributed most."`
	BroadBased  bool         `json:"broad_based" doc:"No segment stands out from the overall change."`
	Spared      *Driver      `json:"spared,omitempty" doc:"A segment that a broad-based change left out. It is part of the remainder."`
	LikeForLike *LikeForLike `json:"like_for_like,omitempty" doc:"Present when the periods differ in length."`

	// These are set if a governed metric was explained by its name.
	Metric     string   `json:"metric,omitempty"`
	Dimensions []string `json:"dimensions,omitempty" doc:"Those that were searched, and have more than one value."`
	Parts      []Part   `json:"parts,omitempty" doc:"The metrics of its formula."`
	Recomputed bool     `json:"recomputed,omitempty" doc:"Segments do not add up to the metric, so a contribution is how much less it moved without the segment."`
	TotalsSQL  string   `json:"totals_sql,omitempty" doc:"The statement that gave the metric and its parts in each period."`
}

// IsPercent holds if its levels are written as percentages, and its steps as points.
func (c Change) IsPercent() bool {
	return c.Format == FormatPercent || c.Ratio && c.Format.IsPercent(c.Before, c.After)
}

// Part is a metric within the formula of another.
type Part struct {
	Name         string   `json:"name"`
	Before       float64  `json:"before"`
	After        float64  `json:"after"`
	Contribution *float64 `json:"contribution,omitempty" doc:"Those of all parts add up to the change. Absent unless the formula is arithmetic."`
}

// Driver is a segment that departs from what the overall change predicts.
type Driver struct {
	Segment      Segment `json:"segment"`
	Before       float64 `json:"before"`
	After        float64 `json:"after"`
	Contribution float64 `json:"contribution"`
	Absent       string  `json:"absent,omitempty" enum:"before,after" doc:"The period in which the segment has no base, and so no ratio. It is given as 0."`
	// For a ratio, the contribution is split in two.
	Rate *float64 `json:"rate,omitempty" doc:"The part that is due to the segment's own ratio moving."`
	Mix  *float64 `json:"mix,omitempty" doc:"The part that is due to its share of the base moving."`
	// WithinNoise is set only among a change's Movers.
	WithinNoise bool `json:"within_noise,omitempty" doc:"A mover that is not a driver: it is large, but no cause."`
}

// Segment has a value, or nil for NULL, for each of up to three dimensions.
type Segment map[string]*string

func (s Segment) String() string {
	var parts []string
	for _, dimension := range slices.Sorted(maps.Keys(s)) {
		if value := s[dimension]; value == nil {
			parts = append(parts, dimension+" is NULL")
		} else {
			parts = append(parts, dimension+" = "+*value)
		}
	}
	return strings.Join(parts, ", ")
}

// LikeForLike compares two periods over the length of the shorter, counted from the start of each.
type LikeForLike struct {
	Unit         string  `json:"unit" enum:"days,dates" doc:"dates is for data that is not daily."`
	BeforeLength int     `json:"before_length"`
	AfterLength  int     `json:"after_length"`
	Before       float64 `json:"before"`
	After        float64 `json:"after"`
}
