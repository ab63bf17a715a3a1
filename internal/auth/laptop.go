package auth

import (
	"crypto/rand"
	"crypto/subtle"

	"analyst"
)

const secretPrefix = "dev_"

// NewSecret makes a secret for a Laptop.
func NewSecret() string { return secretPrefix + rand.Text() }

// Laptop admits people who have no key.
type Laptop struct {
	// Owner is whoever shows the Secret, which may be empty.
	Owner  analyst.Identity
	Secret string
	// Visitor, if set, is everybody else. That includes a browser that remembers the secret of another folder.
	Visitor *analyst.Identity
}

func (l *Laptop) identify(token string) (analyst.Caller, error) {
	switch {
	case l.Secret != "" && subtle.ConstantTimeCompare([]byte(token), []byte(l.Secret)) == 1:
		return l.as(l.Owner), nil
	case l.Visitor != nil:
		return l.as(*l.Visitor), nil
	}
	return analyst.Caller{}, analyst.Errorf(analyst.CodeUnauthorized,
		"on a real warehouse, `analyst dev` wants the secret that it printed: "+
			"open its link, or send the header Authorization: Bearer SECRET")
}

// as makes the owner the admin of their own machine.
func (l *Laptop) as(who analyst.Identity) analyst.Caller {
	if who == l.Owner {
		return analyst.Caller{Identity: who, Role: analyst.RoleAdmin}
	}
	return analyst.Caller{Identity: who, Role: analyst.RoleMember}
}
