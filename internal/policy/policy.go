// Package policy says who may see or change what. No other package compares a caller with an owner.
//
// A rule about rows is a SQL condition on their columns team, user_name and warehouse, so that a statement never
// reads what its caller may not see. Every rule holds within one named warehouse only, an admin's too.
package policy

import (
	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/store"
)

// Rules for which store.Args gives the arguments.
const (
	// Owns is the rule for sessions and all that is in them. It has no exception for admins.
	Owns = "team = @team AND user_name = @user AND " + onWarehouse

	// ReadsShare is for whoever also has the link.
	ReadsShare = onWarehouse
	// ReadsReviewedQuery is as wide as their use: the model is shown them for anybody's question.
	ReadsReviewedQuery = onWarehouse

	// FollowsMemory picks the memories that a user's questions are given, and the user's own proposals.
	FollowsMemory = "(" + Owns + " OR " + sharedMemory +
		" AND (team = @team AND scope = 'team' OR scope = 'warehouse'))"
)

// Rules that depend on the role, for which Args gives the arguments.
const (
	// Reviews is for answers that have feedback, and for reviewed queries.
	Reviews = administers
	// SeesUsage is for counts of tokens.
	SeesUsage = "(" + Owns + " OR " + administers + ")"
	// SeesMemory lets an admin find the memories that RemovesMemory lets them remove.
	SeesMemory = "(" + FollowsMemory + " OR @admin AND " + sharedMemory + ")"
	// RemovesMemory never reaches another's personal memory, nor a proposal.
	RemovesMemory = "(" + Owns + " OR @admin AND " + sharedMemory + ")"
)

const (
	onWarehouse  = "warehouse = @warehouse"
	administers  = "@admin AND " + onWarehouse
	sharedMemory = onWarehouse + " AND scope <> 'personal' AND status = 'active'"
)

// OwnsByID is Owns for rows that are sought by an id.
var OwnsByID = store.Unindexed(Owns)

// Args adds a caller to a statement's arguments.
func Args(who analyst.Caller, args pgx.NamedArgs) pgx.NamedArgs {
	args["admin"] = who.Role == analyst.RoleAdmin
	return store.Args(who.Identity, args)
}

// MayReview refuses all but admins the answers that have feedback, and any change to the reviewed queries.
func MayReview(who analyst.Caller) error { return onlyAdmins(who, "review answers and keep queries") }

// MayRemember refuses all but admins a memory for the whole warehouse.
func MayRemember(who analyst.Caller, scope analyst.Scope) error {
	if scope != analyst.ScopeWarehouse {
		return nil
	}
	return onlyAdmins(who, "add a memory for everyone")
}

func onlyAdmins(who analyst.Caller, action string) error {
	if who.Role != analyst.RoleAdmin {
		return analyst.Errorf(analyst.CodeForbidden, "only an admin of this warehouse can %s", action)
	}
	return nil
}
