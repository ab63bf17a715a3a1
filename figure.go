package analyst

// FigureStatus says whether a figure could be accounted for.
type FigureStatus string

// Traced means found in a result, which does not say that the SQL was right.
const (
	FigureTraced   FigureStatus = "traced"
	FigureDerived  FigureStatus = "derived"
	FigureUntraced FigureStatus = "untraced"
	// FigureGiven is a number that the user or the team supplied. Nothing has checked it.
	FigureGiven FigureStatus = "given"
)

// Figure is a number in an answer.
type Figure struct {
	Text    string       `json:"text"`
	Offset  int          `json:"offset" doc:"Where the text starts in the answer, in Unicode code points."`
	Status  FigureStatus `json:"status" enum:"traced,derived,given,untraced"`
	QueryID string       `json:"query_id,omitempty" doc:"It may be a query of an earlier turn."`
	Row     *int         `json:"row,omitempty" doc:"From 0. A traced figure without one is the query's row count."`
	Column  *int         `json:"column,omitempty"`
	// Condition needs no mark, since it claims nothing.
	Condition bool   `json:"condition,omitempty" doc:"A given figure that only says what was asked, as in the last 30 days."`
	Formula   string `json:"formula,omitempty"`
	Metric    string `json:"metric,omitempty" doc:"The governed metric that it comes from. Its query has the definition."`
}
