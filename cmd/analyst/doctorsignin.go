package main

import (
	"cmp"
	"context"
	"strings"

	"analyst/internal/app"
)

// signInCheck is the part of doctor that looks at the OIDC issuer.
type signInCheck struct {
	app.SignInSettings `embed:""`

	Token string `env:"ANALYST_TOKEN" help:"Say who this OIDC token is taken for, or why it is refused."`
}

func (c signInCheck) run(ctx context.Context, r *report) {
	const subject = "sign-in"
	if err := c.Check(); err != nil {
		r.fail(subject, err, "")
		return
	}
	issuer, _ := c.OIDC() // Check has seen its error.
	if issuer == nil {
		r.note(subject, "ANALYST_OIDC_ISSUER is not set, so people need keys.")
		return
	}
	if err := issuer.Check(ctx); err != nil {
		r.fail(subject, err, "ANALYST_OIDC_ISSUER must be the issuer exactly as its own discovery document gives it.")
		return
	}

	if issuer.ClientID == "" {
		r.ok(subject, "the issuer answers. Set ANALYST_OIDC_CLIENT_ID to let the page sign in there.")
	} else {
		r.ok(subject, "the issuer answers. Its client must allow the redirect to %s/auth/callback",
			cmp.Or(c.Origin(), "https://YOUR-HOST"))
	}
	if issuer.AssumesVerifiedEmail() {
		r.note(subject, "users are named by their email, even by a token that does not say that it is verified. "+
			"Unless the issuer alone sets addresses, name them by sub; if it does, set ANALYST_OIDC_TRUST_EMAIL.")
	}
	if c.Token == "" {
		r.note("token", "set ANALYST_TOKEN to see who a token is taken for, or why it is refused.")
		return
	}

	who, _, err := issuer.Identify(ctx, strings.TrimPrefix(strings.TrimSpace(c.Token), "Bearer "))
	if err != nil {
		r.fail("token", err, "")
		return
	}
	r.ok("token", "%s of team %s, %s of warehouse %s, with %s as a verified email",
		who.User, who.Team, who.Role, who.Warehouse, cmp.Or(who.Email, "nothing"))
}
