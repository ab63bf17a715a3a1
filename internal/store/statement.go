package store

import (
	"github.com/jackc/pgx/v5"

	"analyst"
)

// Unindexed hides a condition from the planner, so that rows are found by their id. To statistics taken while the
// store is small or idle, any index looks as good, and it would read a user's whole history or a whole backlog.
func Unindexed(condition string) string {
	return "CASE WHEN " + condition + " THEN true ELSE false END"
}

// Args adds an identity to a statement's arguments.
func Args(who analyst.Identity, args pgx.NamedArgs) pgx.NamedArgs {
	args["team"], args["user"], args["warehouse"] = who.Team, who.User, who.Warehouse
	return args
}
