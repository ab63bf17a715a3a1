package sqltext

import (
	"slices"
	"strconv"
)

// Limited returns a query as SQL for which the server makes at most some rows. The limit goes into the statement,
// since a query around it need not keep its order. One that limits itself in a way that is not a plain number is
// left as it is.
func (ts Tokens) Limited(rows int) string {
	limit := strconv.Itoa(rows)
	for _, start := range [][]string{{"limit"}, {"fetch", "first"}, {"fetch", "next"}, {"select", "top"}} {
		at := ts.Index(start...)
		if at < 0 {
			continue
		}
		at += len(start)
		if ts.At(at + 1).Is(",") {
			at += 2 // The first number is an offset.
		}
		if own, err := strconv.Atoi(ts.At(at).Text); err == nil && own > rows {
			ts = slices.Clone(ts)
			ts[at].Text = limit
		}
		return ts.String()
	}

	// After brackets, a limit may replace the one within them. Only some engines take one after an offset.
	_, body, _ := cutWith(ts)
	if body.At(0).Kind == Group || body.Index("offset") >= 0 || body.Index("top") >= 0 || body.Index("fetch") >= 0 {
		return ts.String()
	}
	return ts.String() + "\nLIMIT " + limit
}
