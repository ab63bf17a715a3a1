package policy

import (
	"fmt"

	"analyst"
)

// ActiveDays is how long a sign-in vouches for somebody who has no key.
const ActiveDays = 30

// ErrInactive refuses work in the name of an identity that IsActive does not hold for.
var ErrInactive = analyst.Errorf(analyst.CodeForbidden,
	"its owner has been disabled by an admin, or has no live key and has not signed in for %d days", ActiveDays)

// IsActive is the rule for all that is done in somebody's name without their credentials: a scheduled run, a
// delivery, a question from Slack. It is a condition on the row of a table, or an alias, that names the identity.
func IsActive(table string) string {
	return fmt.Sprintf(`(NOT %[1]s AND (
		EXISTS (SELECT FROM analyst.keys k WHERE %[2]s AND k.revoked_at IS NULL) OR
		EXISTS (SELECT FROM analyst.people p WHERE %[3]s AND p.signed_in_at > now() - interval '%[4]d days')))`,
		IsDisabled(table), sameIdentity("k", table), sameIdentity("p", table), ActiveDays)
}

// IsDisabled is the part of IsActive that an admin decides.
func IsDisabled(table string) string {
	return "EXISTS (SELECT FROM analyst.disabled_people off WHERE " + sameIdentity("off", table) + ")"
}

// MayDisable refuses all but admins the list of a warehouse's people, and disabling one of them.
func MayDisable(who analyst.Caller) error { return onlyAdmins(who, "list and disable its people") }

// Rules for destinations and people. store.Args gives the arguments of the first, and Args those of the second.
const (
	// SendsTo is for the names and kinds of destinations. Only an operator sees an address.
	SendsTo = onWarehouse
	// SeesPeople is for names and counts, never for what their schedules ask.
	SeesPeople = administers
)

func sameIdentity(a, b string) string {
	const identity = "(%[1]s.team, %[1]s.user_name, %[1]s.warehouse)"
	return fmt.Sprintf(identity, a) + " = " + fmt.Sprintf(identity, b)
}
