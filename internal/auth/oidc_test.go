package auth_test

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/auth"
)

type claims = map[string]any

// issuer signs whatever claims a test wants. The code flow is tested on a real provider, in api/web.
type issuer struct {
	*httptest.Server
	t   *testing.T
	key *rsa.PrivateKey
}

func newKey(t *testing.T) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	return key
}

func newIssuer(t *testing.T) issuer {
	key := newKey(t)
	keys := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}},
	}
	server := httptest.NewUnstartedServer(keys)
	keys.SetIssuer("http://" + server.Listener.Addr().String())
	server.Start()
	t.Cleanup(server.Close)
	return issuer{server, t, key}
}

func (i issuer) token(changes ...claims) string {
	all := claims{"iss": i.URL, "aud": "analyst", "sub": "1", "exp": time.Now().Add(time.Hour).Unix()}
	for _, more := range changes {
		maps.Copy(all, more)
	}
	encoded, err := json.Marshal(all)
	require.NoError(i.t, err)
	return oidctest.SignIDToken(i.key, "k", oidc.RS256, string(encoded))
}

func (i issuer) identify(o *auth.OIDC, token string) (analyst.Caller, error) {
	o.Issuer, o.Audiences = i.URL, []string{"analyst", "https://analyst.example/mcp"}
	return auth.Authenticator{OIDC: o}.Identify(i.t.Context(), "Bearer "+token)
}

func TestTokensUnderTheSettingsOfTheFirstRelease(t *testing.T) {
	i := newIssuer(t)
	settings := func() *auth.OIDC { return &auth.OIDC{UserClaim: "email", TeamClaim: "groups", WarehouseClaim: "data"} }
	o, ana := settings(), claims{"email": "ana@example.com", "groups": []string{"growth"}, "data": "emea"}

	who, err := i.identify(o, i.token(ana))
	require.NoError(t, err)
	identity := analyst.Identity{Team: "growth", User: "ana@example.com", Warehouse: "emea"}
	assert.Equal(t, analyst.Caller{Identity: identity, Role: analyst.RoleMember}, who)
	assert.True(t, o.AssumesVerifiedEmail())

	forger := i
	forger.key = newKey(t)
	for reason, token := range map[string]string{
		"none of the issuer's keys":       forger.token(ana),
		"signed by an algorithm":          "eyJhbGciOiJub25lIn0.e30.",
		"opaque token":                    "2YotnFZFEjr1zCsicMWpAA",
		"it expired at 2001-09-09":        i.token(ana, claims{"exp": 1_000_000_000}),
		"not valid yet":                   i.token(ana, claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		`its audience is ["account"]`:     i.token(ana, claims{"aud": "account"}),
		`issuer is "https://example.com"`: i.token(ana, claims{"iss": "https://example.com"}),
		`claim "groups" must be present`:  i.token(ana, claims{"groups": nil}),
		"ANALYST_OIDC_TEAMS":              i.token(ana, claims{"groups": []string{"growth", "sales"}}),
		`claim "data" must be present`:    i.token(ana, claims{"data": nil}),
		"a warehouse's name":              i.token(ana, claims{"data": "a.>"}),
		"its email is not verified":       i.token(ana, claims{"email_verified": false}),
	} {
		_, err := i.identify(o, token)
		assert.Equal(t, analyst.CodeUnauthorized, analyst.CodeOf(err), reason)
		assert.ErrorContains(t, err, reason)
		assert.NotContains(t, err.Error(), token, reason)
	}

	i.Close()
	_, err = i.identify(settings(), i.token(ana))
	assert.Equal(t, analyst.CodeUnavailable, analyst.CodeOf(err))
}

func rules(t *testing.T, text string) auth.Rules {
	parsed, err := auth.ParseRules(text)
	require.NoError(t, err)
	return parsed
}

func TestTheTokensThatProvidersIssue(t *testing.T) {
	i := newIssuer(t)
	many := []string{"sales", "data-leads"}
	for n := range 180 {
		many = append(many, fmt.Sprint("list-", n))
	}
	verified := func(email string) claims { return claims{"email": email, "email_verified": true} }

	for name, c := range map[string]struct {
		userClaim, groupsClaim string
		trustEmail             bool
		claims                 claims
		// want is the team, the warehouse and the role, or else part of the refusal.
		want string
	}{
		"the settings' order decides": {
			claims: claims{"groups": append(slices.Clip(many), "growth")}, want: "growth default admin",
		},
		"one group as a string": {claims: claims{"groups": "sales"}, want: "sales default member"},
		"an admin of one warehouse": {
			claims: claims{"groups": append(slices.Clip(many), "emea")}, want: "sales emea member",
		},
		"no groups, as at Google": {claims: verified("Bo@Example.com"), want: "everyone default member"},
		"an admin by address":     {claims: verified("cy@example.com"), want: "everyone default admin"},
		"another domain": {
			claims: verified("cy@example.com.evil.test"), want: "no rule of ANALYST_OIDC_TEAMS",
		},
		"an address that is unproved": {claims: claims{"email": "cy@example.com"}, want: "has no groups"},
		"a group named as a rule":     {claims: claims{"groups": []string{"domain:example.com"}}, want: "no rule"},

		"Keycloak's roles": {
			groupsClaim: "realm_access.roles", want: "sales default member",
			claims: claims{"aud": []string{"account", "analyst"}, "realm_access": claims{"roles": []string{"sales"}}},
		},
		"Auth0's claim with dots": {
			groupsClaim: "https://example.com/roles", want: "sales default member",
			claims: claims{"https://example.com/roles": []string{"sales"}, "aud": "https://analyst.example/mcp"},
		},
		"Zitadel's roles": {
			claims: claims{"groups": claims{"sales": claims{"1": "org"}}}, want: "sales default member",
		},
		"Entra's v1 issuer": {
			claims: claims{"iss": "https://sts.windows.net/tenant/", "groups": "sales"}, want: "sales default member",
		},
		"another tenant": {
			claims: claims{"iss": "https://sts.windows.net/other/", "groups": "sales"}, want: "its issuer",
		},
		"Entra's overage": {
			claims: claims{
				"_claim_names": claims{"groups": "src1"}, "email": "a@example.com", "xms_edov": true,
				"_claim_sources": claims{"src1": claims{"endpoint": i.URL + "/groups"}},
			},
			want: "there are too many",
		},

		"named by a verified email": {
			userClaim: "email", claims: verified("a@example.com"), want: "everyone default member",
		},
		"Cognito's string": {
			userClaim: "email", claims: claims{"email": "a@example.com", "email_verified": "false"},
			want: "not verified",
		},
		"named by an email of no standing": {
			userClaim: "email", claims: claims{"email": "a@example.com", "groups": "sales"}, want: "does not say",
		},
		"an issuer that is trusted": {
			userClaim: "email", trustEmail: true, claims: claims{"email": "a@example.com"},
			want: "everyone default member",
		},
		"trust does not overrule the token": {
			userClaim: "email", trustEmail: true, want: "not verified",
			claims: claims{"email": "a@example.com", "email_verified": false},
		},
		"the same email by another claim": {
			userClaim: "upn", want: "not verified",
			claims: claims{
				"upn": "a@example.com", "email": "a@example.com", "email_verified": false, "groups": "sales",
			},
		},
	} {
		who, err := i.identify(&auth.OIDC{
			OtherIssuers: []string{"https://sts.windows.net/tenant/"}, TrustEmail: c.trustEmail,
			UserClaim: cmp.Or(c.userClaim, "sub"), GroupsClaim: cmp.Or(c.groupsClaim, "groups"),
			Teams:      rules(t, "growth=growth, sales=sales, domain:example.com=everyone"),
			Warehouses: rules(t, "emea=emea,*=default"),
			Admins:     rules(t, "data-leads=default,user:cy@example.com=default"),
		}, i.token(c.claims))
		if err != nil {
			assert.ErrorContains(t, err, c.want, name)
			assert.Zero(t, who, name)
			continue
		}
		assert.Equal(t, c.want, strings.Join([]string{who.Team, who.Warehouse, string(who.Role)}, " "), name)
	}
}

func TestRulesAsPeopleWriteThem(t *testing.T) {
	two := auth.Rules{{Who: "Data Team", Name: "data"}, {Who: "*", Name: "all"}}
	for _, text := range []string{
		"Data Team=data,*=all", " Data Team = data , * = all, ", "Data Team=data,\r\n*=all\r\n",
	} {
		assert.Equal(t, two, rules(t, text), text)
	}
	assert.Equal(t, auth.Rules{{Who: "CN=Data,DC=example", Name: "data"}}, rules(t, "CN=Data,DC=example=data;"))
	for _, text := range []string{"data-leads", "=data", "a=b,c="} {
		_, err := auth.ParseRules(text)
		assert.ErrorContains(t, err, "must be GROUP=NAME", text)
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add("a=b, CN=x,DC=y=c;*=d")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, _ := auth.ParseRules(text)
		for _, rule := range parsed {
			assert.Contains(t, text, rule.Who)
			assert.NotEmpty(t, rule.Who)
			assert.NotContains(t, rule.Name, "=")
		}
	})
}
