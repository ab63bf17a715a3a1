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
	// Keyless is who a request without a token is. Only a server on loopback may set it.
	Keyless *analyst.Identity
}

// Identify returns the identity behind an Authorization header.
func (a Authenticator) Identify(ctx context.Context, authorization string) (analyst.Identity, error) {
	if authorization == "" && a.Keyless != nil {
		return *a.Keyless, nil
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	token = strings.TrimSpace(token)
	switch {
	case !strings.EqualFold(scheme, "Bearer") || token == "":
		return analyst.Identity{}, analyst.Errorf(analyst.CodeUnauthorized, "send an API key in the header Authorization: Bearer KEY")
	case a.OIDC != nil && !strings.HasPrefix(token, keyPrefix):
		return a.OIDC.Identify(ctx, token)
	}
	return a.Keys.Identify(ctx, token)
}
