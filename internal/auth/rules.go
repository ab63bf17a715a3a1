package auth

import (
	"fmt"
	"slices"
	"strings"
)

// Rules map people to a name, such as a team's. The first that matches holds, so the order of a token's groups
// never decides anything.
type Rules []Rule

// Rule gives a name to those whom it matches.
type Rule struct {
	// Who is a group, user:NAME, domain:NAME for a verified email's, or * for everybody.
	Who  string
	Name string
}

const (
	everybody    = "*"
	userPrefix   = "user:"
	domainPrefix = "domain:"
)

// ParseRules reads WHO=NAME pairs between commas. Where a group's own name has commas, as in LDAP, semicolons or
// line breaks part them.
func ParseRules(text string) (rules Rules, err error) {
	separators := ","
	if strings.ContainsAny(text, ";\r\n") {
		separators = ";\r\n"
	}
	for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if pair = strings.Trim(pair, " \t,"); pair == "" {
			continue
		}
		at := strings.LastIndexByte(pair, '=')
		rule := Rule{Who: strings.TrimSpace(pair[:max(0, at)]), Name: strings.TrimSpace(pair[at+1:])}
		if rule.Who == "" || rule.Name == "" {
			return nil, fmt.Errorf("%q must be GROUP=NAME", pair)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// person is what rules are matched against.
type person struct {
	user, verifiedEmail string
	groups              []string
}

func (r Rule) matches(p person) bool {
	if user, ok := strings.CutPrefix(r.Who, userPrefix); ok {
		return user == p.user || p.verifiedEmail != "" && equalASCIIFold(user, p.verifiedEmail)
	}
	if domain, ok := strings.CutPrefix(r.Who, domainPrefix); ok {
		at := strings.LastIndexByte(p.verifiedEmail, '@')
		return at >= 0 && equalASCIIFold(domain, p.verifiedEmail[at+1:])
	}
	return r.Who == everybody || slices.Contains(p.groups, r.Who)
}

// equalASCIIFold does not take the Kelvin sign for a K, as Unicode's folding alone would.
func equalASCIIFold(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }

func (r Rule) isForGroup() bool {
	return r.Who != everybody && !strings.HasPrefix(r.Who, userPrefix) && !strings.HasPrefix(r.Who, domainPrefix)
}

// first returns the name of the first rule that matches, or "".
func (rules Rules) first(p person) string {
	if i := slices.IndexFunc(rules, func(r Rule) bool { return r.matches(p) }); i >= 0 {
		return rules[i].Name
	}
	return ""
}

// give reports whether any rule gives p this name.
func (rules Rules) give(p person, name string) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.Name == name && r.matches(p) })
}
