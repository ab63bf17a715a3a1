package auth_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http/httptest"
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

func TestOIDCTokens(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	forged, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	issuer := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	server := httptest.NewServer(issuer)
	defer server.Close()
	issuer.SetIssuer(server.URL)

	newAuthenticator := func() auth.Authenticator {
		return auth.Authenticator{OIDC: &auth.OIDC{
			Issuer: server.URL, Audience: "analyst", UserClaim: "email", TeamClaim: "groups", WarehouseClaim: "data",
		}}
	}
	authenticator := newAuthenticator()
	bearer := func(signer *rsa.PrivateKey, changes claims) string {
		all := claims{
			"iss": server.URL, "aud": "analyst", "sub": "1", "exp": time.Now().Add(time.Hour).Unix(),
			"email": "ana@example.com", "groups": []string{"growth"}, "data": "emea",
		}
		maps.Copy(all, changes)
		encoded, err := json.Marshal(all)
		require.NoError(t, err)
		return "Bearer " + oidctest.SignIDToken(signer, "k", oidc.RS256, string(encoded))
	}

	who, err := authenticator.Identify(t.Context(), bearer(key, nil))
	require.NoError(t, err)
	assert.Equal(t, analyst.Identity{Team: "growth", User: "ana@example.com", Warehouse: "emea"}, who.Identity)

	for name, header := range map[string]string{
		"forged":           bearer(forged, nil),
		"unsigned":         "Bearer eyJhbGciOiJub25lIn0.e30.",
		"expired":          bearer(key, claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"another audience": bearer(key, claims{"aud": "mail"}),
		"another issuer":   bearer(key, claims{"iss": "https://example.com"}),
		"no team":          bearer(key, claims{"groups": nil}),
		"two teams":        bearer(key, claims{"groups": []string{"growth", "sales"}}),
		"no warehouse":     bearer(key, claims{"data": nil}),
		"a bad warehouse":  bearer(key, claims{"data": "a.>"}),
		"unverified email": bearer(key, claims{"email_verified": false}),
	} {
		_, err := authenticator.Identify(t.Context(), header)
		assert.Equal(t, analyst.CodeUnauthorized, analyst.CodeOf(err), name)
		assert.NotContains(t, err.Error(), "eyJ", name)
	}

	server.Close()
	_, err = newAuthenticator().Identify(t.Context(), bearer(key, nil))
	assert.Equal(t, analyst.CodeUnavailable, analyst.CodeOf(err))
}
