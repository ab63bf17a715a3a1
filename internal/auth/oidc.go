package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"analyst"
)

const issuerTimeout = 5 * time.Second

// OIDC checks tokens from one OpenID Connect issuer.
type OIDC struct {
	Issuer, Audience     string
	UserClaim, TeamClaim string
	// WarehouseClaim may be empty, which binds every token to the default warehouse.
	WarehouseClaim string

	verifier atomic.Pointer[oidc.IDTokenVerifier]
}

// Identify verifies a token and reads the identity from its claims.
func (o *OIDC) Identify(ctx context.Context, token string) (analyst.Caller, error) {
	verifier, err := o.discover(ctx)
	if err != nil {
		return analyst.Caller{}, err
	}
	verified, err := verifier.Verify(ctx, token)
	if _, ok := errors.AsType[*oidc.TokenExpiredError](err); ok {
		return analyst.Caller{}, analyst.Errorf(analyst.CodeUnauthorized, "the token has expired")
	}
	if err != nil && strings.Contains(err.Error(), "fetching keys") { // The library gives this no type.
		return analyst.Caller{}, analyst.Errorf(analyst.CodeUnavailable, "the OIDC issuer's keys cannot be fetched")
	}
	var claims map[string]any
	if err != nil || verified.Claims(&claims) != nil {
		// The library's message can quote the token.
		return analyst.Caller{}, analyst.Errorf(analyst.CodeUnauthorized,
			"the token is neither an API key nor signed by the OIDC issuer for this audience")
	}
	who, err := o.identityIn(claims)
	if err != nil {
		return analyst.Caller{}, analyst.Errorf(analyst.CodeUnauthorized, "the token is refused: %v", err)
	}
	return analyst.Caller{Identity: who, Role: analyst.RoleMember}, nil
}

// discover waits for the first token, so that API keys go on working while the issuer is down.
func (o *OIDC) discover(ctx context.Context) (*oidc.IDTokenVerifier, error) {
	if verifier := o.verifier.Load(); verifier != nil {
		return verifier, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: issuerTimeout}), o.Issuer)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", analyst.Errorf(analyst.CodeUnavailable, "the OIDC issuer cannot be reached"), err)
	}
	verifier := provider.Verifier(&oidc.Config{ClientID: o.Audience})
	o.verifier.Store(verifier)
	return verifier, nil
}

func (o *OIDC) identityIn(claims map[string]any) (who analyst.Identity, err error) {
	if who.User, err = claim(claims, o.UserClaim); err != nil {
		return who, err
	}
	// Some issuers let anybody type any address into their profile.
	if verified, stated := claims["email_verified"]; o.UserClaim == "email" && stated && fmt.Sprint(verified) != "true" {
		return who, errors.New("its email is not verified")
	}
	if who.Team, err = claim(claims, o.TeamClaim); err != nil {
		return who, err
	}
	who.Warehouse = analyst.DefaultWarehouse
	if o.WarehouseClaim != "" {
		if who.Warehouse, err = claim(claims, o.WarehouseClaim); err != nil {
			return who, err
		}
	}
	return who, who.Validate()
}

// claim reads a string, or a list of one. With a longer list, who the user is would hang on the issuer's ordering.
func claim(claims map[string]any, name string) (string, error) {
	value := claims[name]
	if list, ok := value.([]any); ok && len(list) == 1 {
		value = list[0]
	}
	text, ok := value.(string)
	if !ok || strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("its claim %q must be present and hold one string", name)
	}
	return text, nil
}
