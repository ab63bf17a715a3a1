package app

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"analyst"
	"analyst/api"
	"analyst/internal/auth"
)

// SignInSettings say how people get in without a key.
type SignInSettings struct {
	PublicURL      string        `env:"ANALYST_PUBLIC_URL" placeholder:"URL" help:"The address at which people reach the API, for links and sign-in."`
	SignInLifetime time.Duration `env:"ANALYST_SIGN_IN_LIFETIME" default:"${sign_in_lifetime}" help:"How long a sign-in by OIDC lasts."`

	OIDCIssuer       string `env:"ANALYST_OIDC_ISSUER" name:"oidc-issuer" placeholder:"URL" help:"Accept this issuer's tokens beside keys."`
	OIDCOtherIssuers string `env:"ANALYST_OIDC_OTHER_ISSUERS" name:"oidc-other-issuers" placeholder:"URLS" help:"Other names of it in its tokens."`
	OIDCAudience     string `env:"ANALYST_OIDC_AUDIENCE" name:"oidc-audience" help:"The audience that tokens must have, or several between commas."`
	OIDCClientID     string `env:"ANALYST_OIDC_CLIENT_ID" name:"oidc-client-id" help:"Let the page sign in there, as this client."`
	OIDCClientSecret string `env:"ANALYST_OIDC_CLIENT_SECRET" name:"oidc-client-secret" help:"The client's secret, unless it is public."`
	OIDCScopes       string `env:"ANALYST_OIDC_SCOPES" name:"oidc-scopes" default:"openid profile email" help:"What the page and MCP clients ask for."`

	OIDCUserClaim      string `env:"ANALYST_OIDC_USER_CLAIM" name:"oidc-user-claim" default:"sub" help:"The claim that names the user."`
	OIDCTeamClaim      string `env:"ANALYST_OIDC_TEAM_CLAIM" name:"oidc-team-claim" default:"team" help:"The claim that names the team."`
	OIDCWarehouseClaim string `env:"ANALYST_OIDC_WAREHOUSE_CLAIM" name:"oidc-warehouse-claim" help:"The claim that names the warehouse; without it, all use the default one."`
	OIDCGroupsClaim    string `env:"ANALYST_OIDC_GROUPS_CLAIM" name:"oidc-groups-claim" default:"groups" help:"The claim that lists groups or roles."`
	OIDCTeams          string `env:"ANALYST_OIDC_TEAMS" name:"oidc-teams" placeholder:"RULES" help:"GROUP=TEAM,…; the first match holds, and * is everybody."`
	OIDCWarehouses     string `env:"ANALYST_OIDC_WAREHOUSES" name:"oidc-warehouses" placeholder:"RULES" help:"GROUP=WAREHOUSE,…; likewise."`
	OIDCAdmins         string `env:"ANALYST_OIDC_ADMINS" name:"oidc-admins" placeholder:"RULES" help:"GROUP=WAREHOUSE,…: who is an admin of which."`
	OIDCTrustEmail     bool   `env:"ANALYST_OIDC_TRUST_EMAIL" name:"oidc-trust-email" help:"Take an email for verified unless the token says otherwise."`
}

// Check names a setting that is wrong.
func (s SignInSettings) Check() error {
	switch {
	case (s.OIDCIssuer == "") != (s.OIDCAudience+s.OIDCClientID == ""):
		return errors.New("ANALYST_OIDC_ISSUER must be set together with ANALYST_OIDC_AUDIENCE, " +
			"ANALYST_OIDC_CLIENT_ID or both: without an audience, any application's tokens would be accepted")
	case s.OIDCWarehouses != "" && s.OIDCWarehouseClaim != "":
		return errors.New("set one of ANALYST_OIDC_WAREHOUSES and ANALYST_OIDC_WAREHOUSE_CLAIM")
	case s.OIDCClientID != "" && !slices.Contains(s.scopes(), "openid"):
		return errors.New("ANALYST_OIDC_SCOPES must have openid")
	}
	_, err := s.OIDC()
	return cmp.Or(CheckHTTPURL("ANALYST_OIDC_ISSUER", s.OIDCIssuer), s.checkPublicURL(), err,
		Within("ANALYST_SIGN_IN_LIFETIME", s.SignInLifetime, time.Second, 90*24*time.Hour))
}

func (s SignInSettings) checkPublicURL() error {
	if err := CheckHTTPURL("ANALYST_PUBLIC_URL", s.PublicURL); err != nil || s.PublicURL == "" {
		return err
	}
	if parsed, _ := url.Parse(s.Origin()); s.Origin() != parsed.Scheme+"://"+parsed.Host {
		return errors.New("ANALYST_PUBLIC_URL must have no path, since the page is served at the root of its host")
	}
	return nil
}

// Origin is the public URL as browsers write it, or empty.
func (s SignInSettings) Origin() string { return strings.ToLower(strings.TrimSuffix(s.PublicURL, "/")) }

func (s SignInSettings) scopes() []string {
	return strings.Fields(strings.ReplaceAll(s.OIDCScopes, ",", " "))
}

// OIDC returns nil if no issuer is set.
func (s SignInSettings) OIDC() (*auth.OIDC, error) {
	if s.OIDCIssuer == "" {
		return nil, nil
	}
	o := &auth.OIDC{
		Issuer: s.OIDCIssuer, OtherIssuers: commaList(s.OIDCOtherIssuers), Audiences: commaList(s.OIDCAudience),
		ClientID: s.OIDCClientID, ClientSecret: strings.TrimSpace(s.OIDCClientSecret), Scopes: s.scopes(),
		UserClaim: s.OIDCUserClaim, TeamClaim: s.OIDCTeamClaim, WarehouseClaim: s.OIDCWarehouseClaim,
		GroupsClaim: s.OIDCGroupsClaim, TrustEmail: s.OIDCTrustEmail,
	}
	if s.PublicURL != "" {
		// An MCP client asks for a token for the address that it connects to.
		o.Audiences = append(o.Audiences, s.Origin(), s.Origin()+api.MCPPath)
	}

	validTeam := func(name string) error {
		return analyst.Identity{Team: name, User: "any", Warehouse: analyst.DefaultWarehouse}.Validate()
	}
	var problems [3]error
	o.Teams, problems[0] = readRules("ANALYST_OIDC_TEAMS", s.OIDCTeams, validTeam)
	o.Warehouses, problems[1] = readRules("ANALYST_OIDC_WAREHOUSES", s.OIDCWarehouses, analyst.ValidateWarehouseName)
	o.Admins, problems[2] = readRules("ANALYST_OIDC_ADMINS", s.OIDCAdmins, analyst.ValidateWarehouseName)
	return o, errors.Join(problems[:]...)
}

func readRules(setting, text string, validate func(name string) error) (auth.Rules, error) {
	rules, err := auth.ParseRules(text)
	for _, rule := range rules {
		err = cmp.Or(err, validate(rule.Name))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return rules, nil
}
