package auth

import (
	"context"
	"strings"

	"analyst"
)

// Authenticator accepts API keys, and whichever of the other two ways in are set.
type Authenticator struct {
	Keys *Keys
	OIDC *OIDC
	// Laptop is only for a server on loopback.
	Laptop *Laptop
}

// Identify returns the identity behind an Authorization header.
func (a Authenticator) Identify(ctx context.Context, authorization string) (analyst.Caller, error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	token = strings.TrimSpace(token)
	switch {
	case a.Laptop != nil && (authorization == "" || strings.HasPrefix(token, secretPrefix)):
		return a.Laptop.identify(token)
	case !strings.EqualFold(scheme, "Bearer") || token == "":
		return analyst.Caller{}, analyst.Errorf(analyst.CodeUnauthorized, "send an API key in the header Authorization: Bearer KEY")
	case a.OIDC != nil && !strings.HasPrefix(token, keyPrefix):
		return a.OIDC.Identify(ctx, token)
	}
	return a.Keys.Identify(ctx, token)
}
