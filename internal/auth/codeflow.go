package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"analyst"
)

// Flow is one pass through the issuer by the authorization code flow, with PKCE. The browser keeps it meanwhile,
// so any replica can finish it.
type Flow struct {
	State, Nonce, Verifier string
	// Callback is where the issuer sends the browser back to.
	Callback string
}

// NewFlow makes a flow's secrets.
func NewFlow(callback string) Flow {
	return Flow{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Callback: callback}
}

func (o *OIDC) client(provider *oidc.Provider, flow Flow) *oauth2.Config {
	endpoint := provider.Endpoint()
	if o.ClientSecret == "" {
		endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return &oauth2.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, Scopes: o.Scopes,
		Endpoint: endpoint, RedirectURL: flow.Callback,
	}
}

// Begin returns the issuer's address for a flow. With askAgain, the issuer does not simply return whoever it last saw.
func (o *OIDC) Begin(ctx context.Context, flow Flow, askAgain bool) (string, error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)}
	if askAgain {
		prompt := "login"
		if o.Issuer == googleIssuer {
			prompt = "select_account" // Google documents no other way.
		}
		options = append(options, oauth2.SetAuthURLParam("prompt", prompt))
	}
	return o.client(provider, flow).AuthCodeURL(flow.State, options...), nil
}

// Finish exchanges a flow's code, and returns who signed in.
func (o *OIDC) Finish(ctx context.Context, flow Flow, code string) (who analyst.Caller, err error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return who, err
	}
	ctx = oidc.ClientContext(ctx, issuerClient)
	tokens, err := o.client(provider, flow).Exchange(ctx, code, oauth2.VerifierOption(flow.Verifier))
	if err != nil {
		return who, whyNotExchanged(err)
	}
	idToken, _ := tokens.Extra("id_token").(string)
	if idToken == "" {
		return who, refusef("the issuer sent no ID token; ANALYST_OIDC_SCOPES must have openid")
	}
	verified, found, err := o.verify(ctx, idToken, []string{o.ClientID})
	if err != nil {
		return who, err
	}
	if verified.Nonce != flow.Nonce {
		return who, refusef("it was issued for another sign-in")
	}

	if err := o.addUserInfo(ctx, provider, tokens, found); err != nil {
		return who, err
	}
	if who, err = o.callerIn(found); err != nil {
		return analyst.Caller{}, refusef("%v", err)
	}
	return who, nil
}

func whyNotExchanged(err error) error {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.ErrorCode != "" {
		said := quoted(strings.TrimSpace(refused.ErrorCode + " " + refused.ErrorDescription))
		return refusef("the issuer answered the code with %s; check ANALYST_OIDC_CLIENT_ID and its secret", said)
	}
	return fmt.Errorf("%w: %w", analyst.Errorf(analyst.CodeUnavailable, "the OIDC issuer gave no token"), err)
}

// addUserInfo fills in what an ID token lacks. The standard lets an issuer keep all but the subject for this request.
func (o *OIDC) addUserInfo(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, found claims) error {
	lacksGroups := o.readsGroups() && found.at(o.GroupsClaim) == nil
	_, refused := o.callerIn(found)
	_, isEmailStated := found.emailVerified()
	if provider.UserInfoEndpoint() == "" || refused == nil && !lacksGroups && isEmailStated {
		return nil
	}

	var more claims
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil {
		err = info.Claims(&more)
	}
	switch {
	case err != nil && lacksGroups:
		unknown := analyst.Errorf(analyst.CodeUnavailable, "the OIDC issuer did not say which groups you are in")
		return fmt.Errorf("%w: %w", unknown, err)
	case err == nil && info.Subject != found["sub"]:
		return refusef("the issuer's user info is of another user")
	}

	// That one address is verified says nothing of another.
	if email, _ := found.one("email"); email != "" && email != more["email"] {
		delete(more, "email_verified")
		delete(more, "xms_edov")
	}
	for name, value := range more {
		if _, present := found[name]; !present {
			found[name] = value
		}
	}
	return nil
}
