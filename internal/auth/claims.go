package auth

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// claims are those of a token whose signature has been checked.
type claims map[string]any

// at finds a claim by its name, or else by a path such as realm_access.roles.
func (c claims) at(name string) any {
	if value, found := c[name]; found {
		return value
	}
	outer, inner, _ := strings.Cut(name, ".")
	if nested, ok := c[outer].(map[string]any); ok {
		return claims(nested).at(inner)
	}
	return nil
}

// one reads a string, or a list of one. With a longer list, who the user is would hang on the issuer's ordering.
func (c claims) one(name string) (string, error) {
	value := c.at(name)
	if list, ok := value.([]any); ok && len(list) == 1 {
		value = list[0]
	}
	text, ok := value.(string)
	if !ok || strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("its claim %q must be present and hold one string", name)
	}
	return text, nil
}

// many reads a list, one string, or an object's keys, which is how Zitadel sends roles.
func (c claims) many(name string) (values []string) {
	switch value := c.at(name).(type) {
	case string:
		values = append(values, value)
	case []any:
		for _, item := range value {
			if text, ok := item.(string); ok {
				values = append(values, text)
			}
		}
	case map[string]any:
		for key := range value {
			values = append(values, key)
		}
	}
	return values
}

// emailVerified reads the standard claim, or Entra's own. Cognito sends it as a string.
func (c claims) emailVerified() (verified, stated bool) {
	for _, name := range []string{"email_verified", "xms_edov"} {
		if value, found := c[name]; found {
			return fmt.Sprint(value) == "true", true
		}
	}
	return false, false
}

// leavesOut holds if the issuer says that it has withheld a list for its length, as Entra does past 200 groups.
func (c claims) leavesOut(name string) bool {
	return c.at(name) == nil && (c.at("_claim_names."+name) != nil || c["hasgroups"] != nil)
}

// callerIn maps claims to a caller, as the settings say.
func (o *OIDC) callerIn(c claims) (who analyst.Caller, err error) {
	if who.User, err = c.one(o.UserClaim); err != nil {
		return who, err
	}
	if who.Email, err = o.emailIn(c, who.User); err != nil {
		return who, err
	}
	// A rule for everybody would otherwise take the place of the group's own.
	if o.readsGroups() && c.leavesOut(o.GroupsClaim) {
		return who, errors.New("the issuer left its groups out because there are too many; " +
			"have it send only the groups that are assigned to this application")
	}

	p := person{user: who.User, verifiedEmail: who.Email, groups: c.many(o.GroupsClaim)}
	if who.Team, err = o.teamOf(c, p); err != nil {
		return who, err
	}
	if who.Warehouse, err = o.warehouseOf(c, p); err != nil {
		return who, err
	}
	who.Role = analyst.RoleMember
	if o.Admins.give(p, who.Warehouse) {
		who.Role = analyst.RoleAdmin
	}
	return who, who.Validate()
}

// emailIn returns the verified email, if any. Some issuers let anybody type any address into their profile, so a
// user who is named by an unverified one is refused.
func (o *OIDC) emailIn(c claims, user string) (string, error) {
	email, _ := c.one("email")
	verified, stated := c.emailVerified()
	if verified || !stated && o.TrustEmail {
		return analyst.Storable(email), nil
	}

	byEmailClaim := o.UserClaim == "email"
	switch {
	case stated && (byEmailClaim || strings.EqualFold(user, email) && !o.onlyChecksTokens()):
		return "", errors.New("its email is not verified")
	case byEmailClaim && !o.onlyChecksTokens():
		return "", errors.New("it does not say that its email is verified; name users by another claim, " +
			"or set ANALYST_OIDC_TRUST_EMAIL if they cannot choose their address")
	}
	return "", nil
}

// onlyChecksTokens holds for the settings that 0.1.0 had, under which the tokens that it accepted still pass.
func (o *OIDC) onlyChecksTokens() bool {
	return o.ClientID == "" && len(o.Teams)+len(o.Warehouses)+len(o.Admins) == 0
}

// AssumesVerifiedEmail holds if a user can be named by an email of which the token does not say that it is verified,
// though no operator has vouched for the issuer.
func (o *OIDC) AssumesVerifiedEmail() bool {
	return o.UserClaim == "email" && !o.TrustEmail && o.onlyChecksTokens()
}

func (o *OIDC) readsGroups() bool {
	return slices.ContainsFunc(slices.Concat(o.Teams, o.Warehouses, o.Admins), Rule.isForGroup)
}

func (o *OIDC) teamOf(c claims, p person) (string, error) {
	if len(o.Teams) > 0 {
		return o.firstOf(o.Teams, p, "ANALYST_OIDC_TEAMS")
	}
	team, err := c.one(o.TeamClaim)
	if err != nil {
		return "", fmt.Errorf("%w; or map groups to teams with ANALYST_OIDC_TEAMS, such as *=everyone", err)
	}
	return team, nil
}

func (o *OIDC) warehouseOf(c claims, p person) (string, error) {
	switch {
	case len(o.Warehouses) > 0:
		return o.firstOf(o.Warehouses, p, "ANALYST_OIDC_WAREHOUSES")
	case o.WarehouseClaim != "":
		return c.one(o.WarehouseClaim)
	}
	return analyst.DefaultWarehouse, nil
}

func (o *OIDC) firstOf(rules Rules, p person, setting string) (string, error) {
	if name := rules.first(p); name != "" {
		return name, nil
	}
	groups := "no groups"
	if len(p.groups) > 0 {
		groups = quoted(p.groups...)
	}
	return "", fmt.Errorf("no rule of %s matches user %s, whose claim %q has %s",
		setting, quoted(p.user), o.GroupsClaim, groups)
}

// quoted is for values from a token, which may be long or hold anything.
func quoted(values ...string) string {
	const maxBytes = 300
	return analyst.Clip(strings.Trim(fmt.Sprintf("%q", values), "[]"), maxBytes)
}
