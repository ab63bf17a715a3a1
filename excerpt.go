package analyst

import (
	"regexp"
	"slices"
	"time"
)

// Excerpt is one answer as it may be shown to somebody other than its owner. It is a list of what may leave a
// session, so it embeds neither Summary nor Investigation, to which fields are added for the owner.
type Excerpt struct {
	Author   string `json:"author" doc:"Their verified email, or else their user name."`
	Question string `json:"question"`
	SQL      string `json:"sql,omitempty" doc:"Set instead of the question when SQL was submitted."`
	Computation
	Status Status `json:"status" enum:"queued,running,succeeded,failed,cancelled"`
	Outcome
	Queries   []Query   `json:"queries" doc:"Those of its turn, after the earlier ones that it cites or draws."`
	Changes   []Change  `json:"changes"`
	Charts    []Chart   `json:"charts"`
	CreatedAt time.Time `json:"created_at"`
}

// Excerpt leaves out the session, the memories and the tool calls.
func (inv Investigation) Excerpt() Excerpt {
	return Excerpt{
		Author: inv.Owner.User, Question: inv.Question, SQL: inv.SQL, Computation: inv.Computation,
		Status: inv.Status, Outcome: inv.Outcome,
		Queries: inv.Queries, Changes: inv.Changes, Charts: slices.Clone(inv.Charts), CreatedAt: inv.CreatedAt,
	}
}

// Covers says which dates and rows a computed answer is of, which its own words leave out. It may be empty.
func (e Excerpt) Covers() string {
	const maxBytes = 500
	if e.Scan != nil && len(e.Scan.Where) == 0 {
		return ""
	}
	return Clip(OneLine(e.InWords()), maxBytes)
}

// HasQuery reports whether the excerpt includes a query.
func (e Excerpt) HasQuery(id string) bool { return hasQuery(e.Queries, id) }

func hasQuery(queries []Query, id string) bool {
	return slices.ContainsFunc(queries, func(query Query) bool { return query.ID == id })
}

// queryInFormula matches the q1 of q1.total, but not that of q2.q1 or q2."sales q1", which are columns.
var (
	queryInFormula = regexp.MustCompile(`(?:^|[^\w.])(q\d+)[.\[)]`)
	quotedColumn   = regexp.MustCompile(`"[^"]*"`)
)

// EarlierSources returns the ids of the queries of earlier turns that the answer cites or draws.
func (inv Investigation) EarlierSources() []string {
	ids := slices.Clone(inv.Cited)
	for _, figure := range inv.Figures {
		ids = append(ids, figure.QueryID)
		formula := quotedColumn.ReplaceAllString(figure.Formula, "")
		for _, match := range queryInFormula.FindAllStringSubmatch(formula, -1) {
			ids = append(ids, match[1])
		}
	}
	for _, chart := range inv.Charts {
		ids = append(ids, chart.QueryID)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" || hasQuery(inv.Queries, id) })
}
