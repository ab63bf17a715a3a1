package auth

import (
	"context"
	"strings"
	"time"

	"analyst"
)

// Authenticator accepts API keys, and whichever of the other two ways in are set.
type Authenticator struct {
	Keys *Keys
	OIDC *OIDC
	// People, if set, is told of those who show a token.
	People *People
	// Laptop is only for a server on loopback.
	Laptop *Laptop
}

// Identify returns the caller behind an Authorization header.
func (a Authenticator) Identify(ctx context.Context, authorization string) (analyst.Caller, error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	token = strings.TrimSpace(token)
	switch {
	case a.Laptop != nil && (authorization == "" || strings.HasPrefix(token, secretPrefix)):
		who, err := a.Laptop.identify(token)
		if err == nil && a.People != nil {
			a.People.showedToken(ctx, who) // They have no key to keep their schedules running.
		}
		return who, err
	case !strings.EqualFold(scheme, "Bearer") || token == "":
		return analyst.Caller{}, analyst.Errorf(analyst.CodeUnauthorized,
			"send an API key in the header Authorization: Bearer KEY")
	}
	in, err := a.Exchange(ctx, token)
	if err == nil && in.keyID == "" && a.People != nil {
		a.People.showedToken(ctx, in.Caller)
	}
	return in.Caller, err
}

// Exchange returns the sign-in that a key or a token is worth. It never outlasts them.
func (a Authenticator) Exchange(ctx context.Context, keyOrToken string) (in SignIn, err error) {
	if a.OIDC != nil && !strings.HasPrefix(keyOrToken, keyPrefix) {
		in.Caller, in.ExpiresAt, err = a.OIDC.Identify(ctx, keyOrToken)
		return in, err
	}
	found, err := a.Keys.find(ctx, keyOrToken)
	return SignIn{Caller: found.owner, ExpiresAt: time.Now().Add(keyLifetime), keyID: found.id}, err
}
