package analyst

import "strings"

// FigureStatus says whether a figure could be accounted for.
type FigureStatus string

// Traced means found in a result, which does not say that the SQL was right.
const (
	FigureTraced   FigureStatus = "traced"
	FigureDerived  FigureStatus = "derived"
	FigureUntraced FigureStatus = "untraced"
)

// Figure is a number in an answer.
type Figure struct {
	Text    string       `json:"text"`
	Offset  int          `json:"offset" doc:"Where the text starts in the answer, in Unicode code points."`
	Status  FigureStatus `json:"status" enum:"traced,derived,untraced"`
	QueryID string       `json:"query_id,omitempty" doc:"It may be a query of an earlier turn."`
	Row     *int         `json:"row,omitempty" doc:"From 0. A traced figure without one is the query's row count."`
	Column  *int         `json:"column,omitempty"`
	Formula string       `json:"formula,omitempty"`
}

// UntracedMark follows an untraced figure wherever an answer is shown as plain text, and UntracedMeaning explains it.
const (
	UntracedMark    = " [untraced]"
	UntracedMeaning = "An untraced figure is in no result, and does not follow from any."
)

// MarkedAnswer is the answer with its untraced figures marked.
func (o Outcome) MarkedAnswer() string {
	characters, done := []rune(o.Answer), 0
	var marked strings.Builder
	for _, figure := range o.Figures {
		if end := figure.Offset + len([]rune(figure.Text)); figure.Status == FigureUntraced && done <= end && end <= len(characters) {
			marked.WriteString(string(characters[done:end]) + UntracedMark)
			done = end
		}
	}
	return marked.String() + string(characters[done:])
}
