package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/client"
	"analyst/internal/testing/stacktest"
)

// browser has a cookie, and the token that its page would hold.
type browser struct {
	stacktest.User
	cookie *http.Cookie
	token  string
}

func signIn(t *testing.T, url, key string, header ...string) browser {
	b := browser{User: stacktest.NewUser(t, client.Client{URL: url})}
	response, body := send(t, b.User, "POST", "/auth/session", `{"key": "`+key+`"}`, header...)
	require.Equal(t, http.StatusNoContent, response.StatusCode, body)
	b.cookie = response.Cookies()[0]
	_, body = send(t, b.User, "GET", "/auth/session", "", "Cookie", b.cookie.Name+"="+b.cookie.Value)
	b.token = gjson.Get(body, "csrf_token").Str
	return b
}

func (b browser) status(t *testing.T, method, path, token string) int {
	response, _ := send(t, b.User, method, path, `{"note": "N"}`,
		"Cookie", b.cookie.Name+"="+b.cookie.Value, "X-CSRF-Token", token)
	return response.StatusCode
}

func TestACookieChangesNothingWithoutItsOwnToken(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	ana, bo := signIn(t, s.URL, s.Key), signIn(t, s.URL, s.As("growth", "bo", "default").Key)
	assert.Equal(t, 200, ana.status(t, "GET", "/v1/memories", ""))
	for _, path := range []string{"/v1/memories", "/mcp", "/reset"} {
		assert.Equal(t, 403, ana.status(t, "POST", path, ""), path)
		assert.Equal(t, 401, ana.status(t, "POST", path, bo.token), path)
	}
	assert.Equal(t, 401, bo.status(t, "GET", "/v1/memories", ana.token), "ana's tab, once the browser has bo's cookie")
	assert.Empty(t, s.Memories())
	assert.Equal(t, 201, ana.status(t, "POST", "/v1/memories", ana.token))

	for _, header := range [][]string{{"Origin", "https://example.com"}, {"Sec-Fetch-Site", "same-site"}} {
		for _, method := range []string{"POST", "DELETE"} {
			response, _ := send(t, ana.User, method, "/auth/session", `{"key": "`+s.Key+`"}`, header...)
			assert.Equal(t, 403, response.StatusCode)
		}
	}
}

func TestASignInEndsOnEveryReplicaWithItsKeyItsTimeOrASignOut(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	second := s.StartAPI()
	for name, end := range map[string]func(browser, string){
		"sign-out": func(b browser, _ string) { b.status(t, "DELETE", "/auth/session", "") },
		"revoked":  func(_ browser, key string) { require.NoError(t, auth.NewKeys(s.Pool).Revoke(t.Context(), key)) },
		"expired": func(browser, string) {
			_, err := s.Pool.Exec(t.Context(), "UPDATE analyst.sign_ins SET expires_at = now()")
			require.NoError(t, err)
		},
	} {
		key := s.Admin("growth", "ana", "default").Key
		here := signIn(t, s.URL, key)
		there := here
		there.URL = second
		assert.Equal(t, 200, there.status(t, "GET", "/v1/reviews", here.token), name)
		assert.Zero(t, s.Count("SELECT count(*) FROM analyst.sign_ins s WHERE strpos(s::text, $1) > 0",
			here.cookie.Value))
		end(here, key)
		assert.Equal(t, 401, there.status(t, "GET", "/v1/reviews", here.token), name)
	}
	ana, err := auth.NewPeople(s.Pool).Find(t.Context(),
		analyst.Identity{Team: "growth", User: "ana", Warehouse: "default"})
	require.NoError(t, err)
	assert.Zero(t, ana.SignedInAt, "a key leaves no sign-in that would outlast it")
}

func TestTheCookieIsSecureWhereverThePageIs(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	plain := signIn(t, s.URL, s.Key).cookie
	assert.True(t, plain.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, plain.SameSite)

	forwarded := signIn(t, s.URL, s.Key, "X-Forwarded-Proto", "https").cookie
	s.API = func(c *api.Config) { c.PublicURL = "https://analyst.example" }
	public := signIn(t, s.StartAPI(), s.Key, "Origin", "https://analyst.example").cookie
	for _, cookie := range []*http.Cookie{forwarded, public} {
		assert.True(t, cookie.Secure)
		assert.Equal(t, "__Host-"+plain.Name, cookie.Name)
	}
}

func TestColleaguesSeeAVerifiedEmailWhereTheUserIsANumber(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: totalling})
	user, admin := s.As("growth", "00u81", "default"), s.Admin("data", "cy", "default")
	for warehouse, email := range map[string]string{"default": "bo@example.com", "other": "elsewhere@example.com"} {
		who := analyst.Caller{
			Identity: analyst.Identity{Team: "growth", User: "00u81", Warehouse: warehouse}, Email: email,
		}
		require.NoError(t, auth.NewPeople(s.Pool).SignedIn(t.Context(), who, true))
	}
	signIn(t, s.URL, user.Key) // A key does not make the email unknown again.
	inv := user.Ask("Total?")
	user.Judge(inv.ID, analyst.VerdictRight, "")
	user.Remember("Net.", analyst.ScopeTeam)
	share := "/v1/shares/" + user.Share(inv.ID).ID
	for _, path := range []string{share, share + "/report", "/v1/reviews", "/v1/usage", "/v1/memories"} {
		_, body := send(t, admin, "GET", path, "")
		assert.Contains(t, body, "bo@example.com", path)
	}
}
