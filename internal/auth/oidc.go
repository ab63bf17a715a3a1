package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"analyst"
)

const (
	issuerTimeout = 5 * time.Second
	// googleIssuer also issues tokens that name it without the scheme.
	googleIssuer = "https://accounts.google.com"
)

var issuerClient = &http.Client{Timeout: issuerTimeout}

// OIDC checks tokens from one OpenID Connect issuer, and signs browsers in there.
type OIDC struct {
	Issuer string
	// OtherIssuers are further names under which it signs, as Entra does in its v1 access tokens.
	OtherIssuers []string
	// Audiences are those of which a bearer token must have one.
	Audiences []string

	// ClientID may be empty, and then the page only takes keys and tokens. A public client has no secret.
	ClientID, ClientSecret string
	Scopes                 []string

	UserClaim, TeamClaim, GroupsClaim string
	// WarehouseClaim may be empty, which binds every token to the default warehouse.
	WarehouseClaim string
	// Teams and Warehouses take the place of their claims. Admins gives the warehouses that a person administers.
	Teams, Warehouses, Admins Rules
	// TrustEmail takes an email for verified unless the token says otherwise.
	TrustEmail bool

	provider atomic.Pointer[oidc.Provider]
}

// Refusal says why a token was not accepted. It never quotes the token itself.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return "the token is refused: " + r.Reason }

// Unwrap gives it its code.
func (r *Refusal) Unwrap() error { return analyst.Errorf(analyst.CodeUnauthorized, "%s", r.Error()) }

func refusef(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// Identify verifies a bearer token, and reads the caller from its claims.
func (o *OIDC) Identify(ctx context.Context, token string) (who analyst.Caller, expiry time.Time, err error) {
	verified, found, err := o.verify(ctx, token, o.Audiences)
	if err != nil {
		return who, expiry, err
	}
	if who, err = o.callerIn(found); err != nil {
		return analyst.Caller{}, expiry, refusef("%v", err)
	}
	return who, verified.Expiry, nil
}

// verify checks the issuer and the audience itself, since the library allows only one of each.
func (o *OIDC) verify(ctx context.Context, token string, audiences []string) (*oidc.IDToken, claims, error) {
	if strings.Count(token, ".") != 2 {
		return nil, nil, refusef("it is neither an API key nor a JWT; " +
			"many issuers give an opaque token unless the client names an audience or a resource")
	}
	provider, err := o.discover(ctx)
	if err != nil {
		return nil, nil, err
	}
	verified, err := provider.Verifier(&oidc.Config{SkipClientIDCheck: true, SkipIssuerCheck: true}).Verify(ctx, token)
	if err != nil {
		return nil, nil, whyUnverified(err)
	}

	var found claims
	switch {
	case !o.isIssuer(verified.Issuer):
		return nil, nil, refusef("its issuer is %s, not %q; if that is the same issuer, add it to "+
			"ANALYST_OIDC_OTHER_ISSUERS", quoted(verified.Issuer), o.Issuer)
	case len(audiences) == 0:
		return nil, nil, refusef("ANALYST_OIDC_AUDIENCE is not set, so only the page signs in by OIDC")
	case !slices.ContainsFunc(verified.Audience, func(one string) bool { return slices.Contains(audiences, one) }):
		return nil, nil, refusef("its audience is [%s], and must include one of [%s]; "+
			"have the issuer add it", quoted(verified.Audience...), quoted(audiences...))
	case verified.Claims(&found) != nil:
		return nil, nil, refusef("its claims are not a JSON object")
	}
	return verified, found, nil
}

func (o *OIDC) isIssuer(name string) bool {
	isGoogle := o.Issuer == googleIssuer && "https://"+name == googleIssuer
	return name == o.Issuer || isGoogle || slices.Contains(o.OtherIssuers, name)
}

// whyUnverified goes by the library's words, since it gives most errors no type. They can quote the token.
func whyUnverified(err error) error {
	if expired, ok := errors.AsType[*oidc.TokenExpiredError](err); ok {
		return refusef("it expired at %s", expired.Expiry.UTC().Format(time.RFC3339))
	}
	switch text := err.Error(); {
	case strings.Contains(text, "fetching keys"):
		return analyst.Errorf(analyst.CodeUnavailable, "the OIDC issuer's keys cannot be fetched")
	case strings.Contains(text, "before the nbf"):
		return refusef("it is not valid yet; compare this server's clock with the issuer's")
	case strings.Contains(text, "failed to verify signature"):
		return refusef("none of the issuer's keys signed it, so it is from another issuer or meant for another API")
	}
	return refusef("it is malformed, or signed by an algorithm that the issuer does not list")
}

// discover waits for the first token, so that API keys go on working while the issuer is down.
func (o *OIDC) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := o.provider.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, issuerClient), o.Issuer)
	if err != nil {
		unreachable := analyst.Errorf(analyst.CodeUnavailable, "the OIDC issuer cannot be reached")
		return nil, fmt.Errorf("%w: %w", unreachable, err)
	}
	o.provider.Store(provider)
	return provider, nil
}

// Check reads the issuer's description of itself.
func (o *OIDC) Check(ctx context.Context) error {
	_, err := o.discover(ctx)
	return err
}
