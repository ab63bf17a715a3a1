package store

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"analyst"
)

// Owned is the condition that a row belongs to the identity given to Args.
const Owned = "team = @team AND user_name = @user AND warehouse = @warehouse"

// AlsoOwned is Owned for rows that are sought by an id.
var AlsoOwned = Unindexed(Owned)

// Unindexed hides a condition from the planner, so that rows are found by their id. To statistics taken while the
// store is small or idle, any index looks as good, and it would read a user's whole history or a whole backlog.
func Unindexed(condition string) string {
	return "CASE WHEN " + condition + " THEN true ELSE false END"
}

// Args adds an identity to a statement's arguments.
func Args(who analyst.Identity, args Named) Named {
	args["team"], args["user"], args["warehouse"] = who.Team, who.User, who.Warehouse
	return args
}

// Named is pgx.NamedArgs for statements of a fixed text, each of which it scans only once.
type Named map[string]any

type numbered struct {
	sql   string
	names []any
}

var scanned sync.Map // A statement to its numbered form.

// RewriteQuery implements pgx.QueryRewriter.
func (n Named) RewriteQuery(ctx context.Context, conn *pgx.Conn, sql string, _ []any) (string, []any, error) {
	found, known := scanned.Load(sql)
	if !known {
		names := pgx.NamedArgs{}
		for name := range n {
			names[name] = name
		}
		rewritten, inOrder, err := names.RewriteQuery(ctx, conn, sql, nil)
		if err != nil {
			return "", nil, err
		}
		if slices.Contains(inOrder, nil) {
			return "", nil, fmt.Errorf("an argument is missing for %s", sql)
		}
		found = numbered{rewritten, inOrder}
		scanned.Store(sql, found)
	}
	statement := found.(numbered)
	values := make([]any, len(statement.names))
	for i, name := range statement.names {
		values[i] = n[name.(string)]
	}
	return statement.sql, values, nil
}
