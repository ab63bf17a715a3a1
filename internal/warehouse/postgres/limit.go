package postgres

import (
	"regexp"
	"strconv"

	"analyst"
	"analyst/internal/warehouse/postgres/guard"
)

// rowLimit has one row to spare, which shows that there were more.
const rowLimit = analyst.MaxKeptRows + 1

// plainCount matches the count of a LIMIT if it is a whole number in decimal, or says that there is none.
var plainCount = regexp.MustCompile(`^(?i)(\d+|all|null)(?:$|[\s)]|--|/\*)`)

// forReadOnly means nothing, but may not stand between an OFFSET and a LIMIT.
var forReadOnly = regexp.MustCompile(`(?i)\bfor\s+read\s+only\b`)

// withRowLimit puts the limit into the statement itself. A query around it need not keep its order, as on Citus and
// CockroachDB, and a cursor would lose its parallel plan. It reports whether the server will keep to the limit, which
// it will not if the statement's own is computed, or takes ties.
func withRowLimit(statement *guard.Statement) (sql string, limited bool) {
	sql, own := statement.Text, statement.Limit
	if own == nil && forReadOnly.MatchString(sql) {
		return sql, false
	}
	if own == nil {
		return sql + "\nLIMIT " + strconv.Itoa(rowLimit), true // The line break ends a closing comment.
	}
	if own.ConstantAt < 0 || own.WithTies {
		return sql, false
	}
	match := plainCount.FindStringSubmatch(sql[own.ConstantAt:])
	if match == nil {
		return sql, false
	}
	if count, err := strconv.Atoi(match[1]); err == nil && count <= rowLimit {
		return sql, true
	}
	return sql[:own.ConstantAt] + strconv.Itoa(rowLimit) + sql[own.ConstantAt+len(match[1]):], true
}
