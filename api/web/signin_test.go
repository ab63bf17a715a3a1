//go:build browser

package web_test

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	mcpauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"analyst"
	"analyst/api"
	"analyst/internal/app"
	"analyst/internal/auth"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// withProvider starts a real OpenID provider for a service. It is on localhost, and so another site than 127.0.0.1.
func withProvider(t *testing.T) stacktest.Options {
	require.DirExists(t, "node_modules/oidc-provider", "run `npm ci` in api/web")
	issuer := "http://" + strings.Replace(testenv.FreeAddress(t), "127.0.0.1", "localhost", 1)
	signIn := func(service string) app.SignInSettings {
		secret := rand.Text()
		provider := exec.CommandContext(t.Context(), "node", "provider.js", issuer, service, secret)
		provider.Stderr = t.Output()
		require.NoError(t, provider.Start())
		t.Cleanup(func() { _ = provider.Wait() }) // The end of the test kills it.
		testenv.Await(t, "the provider to start", func() bool {
			return (&auth.OIDC{Issuer: issuer}).Check(t.Context()) == nil
		})
		return app.SignInSettings{
			PublicURL: service, SignInLifetime: time.Hour,
			OIDCIssuer: issuer, OIDCClientID: "page", OIDCClientSecret: secret, OIDCScopes: "openid profile email",
			OIDCUserClaim: "email", OIDCGroupsClaim: "groups",
			OIDCTeams: "growth=growth,*=everyone", OIDCAdmins: "data-leads=default",
		}
	}
	return stacktest.Options{SignIn: signIn, Script: modeltest.Steps(modeltest.Say("An answer."))}
}

func (p tab) signInAs(name string) {
	p.t.Helper()
	p.click("a", "Sign in with your company account")
	p.see("h1", "Who are you?")
	p.click("a", name)
}

func TestSigningInAndOutAndAsAnotherWithTwoTabsOpen(t *testing.T) {
	t.Parallel()
	first := open(t, withProvider(t), "401")
	first.do(chromedp.Navigate(first.URL + "/memories"))
	first.see("h1", "Sign in")
	first.look("sign-in")
	first.signInAs("ana")
	first.see("h1", "Memories")
	first.see("footer", "ana@example.comgrowth · default · admin")
	assert.Empty(t, first.evaluate("document.cookie + Object.values(localStorage)"), "no script can read a credential")
	ana := analyst.Identity{Team: "growth", User: "ana@example.com", Warehouse: "default"}
	person, err := auth.NewPeople(first.Pool).Find(t.Context(), ana)
	require.NoError(t, err)
	assert.Equal(t, "ana@example.com", person.Email)

	second := first.another("/")
	second.ask("Ana's question")
	second.typeInto(".composer textarea", "Ana's draft")
	first.click("button", "Sign out")
	second.see("[role=status]", "Your sign-in has ended")
	assert.NotContains(t,
		second.evaluate("document.documentElement.outerHTML + JSON.stringify(sessionStorage)"), "Ana's")
	assert.Zero(t, first.Count("SELECT count(*) FROM analyst.sign_ins"))

	first.signInAs("bo") // The provider still remembers ana, and asks all the same.
	first.see("footer", "bo@example.comeveryone · default")
	assert.NotContains(t, first.evaluate("document.body.innerText"), "Review")
	second.see("h1", "This tab is locked")
	second.look("locked")
	second.click("button", "Continue as bo@example.com")
	second.see(".sessions", "Your questions will be kept here")
}

func TestATabThatMissedAChangeOfUserSavesNothingAsTheNewOne(t *testing.T) {
	t.Parallel()
	p := signedIn(t, stacktest.Options{}, "401")
	p.click(".sidebar a", "Memories")
	p.typeInto(`[aria-label="Correction"]`, "Ana's note")
	// A request still under way with the old cookie would end the sign-in by itself.
	p.until(`["warehouse", "schedules", "sessions", "memories"].every((route) =>
		performance.getEntriesByType("resource").some(({ name }) => name.includes("/v1/" + route)))`)
	// The cookie changes, and no tab says so.
	p.evaluate(`fetch("/auth/session", {method: "POST", body: '{"key": "` + p.As("growth", "bo", "default").Key + `"}'})
		.then(() => { window.changed = true })`)
	p.until("window.changed")
	p.evaluate(`document.querySelector("main form")?.requestSubmit()`)
	p.see("h1", "This tab is locked")
	assert.Zero(t, p.Count("SELECT count(*) FROM analyst.memories"))

	p.click("button", "Continue as bo")
	p.click(".sidebar a", "Memories")
	p.hasValue(`[aria-label="Correction"]`, "")
}

func TestAnExpiredSignInLocksThePageByItself(t *testing.T) {
	t.Parallel()
	p := open(t, withProvider(t), "401")
	p.do(chromedp.Navigate(p.URL))
	p.signInAs("ana")
	p.ask("Before the end")
	p.typeInto(".composer textarea", "Half a thought")
	assert.Equal(t, 1, p.Count(`
		WITH shortened AS (
			UPDATE analyst.sign_ins SET expires_at = now() + '3 seconds'
			WHERE expires_at - now() BETWEEN '50 minutes' AND '1 hour' RETURNING 1)
		SELECT count(*) FROM shortened`), "it lasts as long as the setting says")
	p.do(chromedp.Reload())

	p.see("h1", "Sign in to analyst")
	p.click("a", "Sign in with your company account") // The provider remembers her.
	p.see(".question", "Before the end")
	p.hasValue(".composer textarea", "Half a thought")
}

func TestARefusedSignInSaysWhyOnThePageAndInTheLog(t *testing.T) {
	t.Parallel()
	options := withProvider(t)
	core, logged := observer.New(zap.WarnLevel)
	options.API = func(c *api.Config) { c.Log = zap.New(core) }
	p := open(t, options)
	p.do(chromedp.Navigate(p.URL))
	p.signInAs("unverified")
	p.see("[role=alert]", "its email is not verified")
	assert.Equal(t, 1, logged.FilterField(zap.String("reason", "its email is not verified")).Len())
	p.signInAs("cancel")
	p.see("[role=alert]", "access_denied")

	p.do(chromedp.Navigate(p.URL + "/auth/callback?code=from-elsewhere&state=GUESSED"))
	p.see("[role=alert]", "began in another browser")
	assert.Zero(t, p.Count("SELECT count(*) FROM analyst.sign_ins"))

	p.do(chromedp.Navigate(p.URL + "/auth/login?again=true&next=//localhost/elsewhere"))
	p.click("a", "bo")
	p.see("h1", "What would you like to know?")
	assert.Equal(t, p.URL+"/", p.evaluate("location.href"))
}

func TestAnMCPClientFindsTheProviderAndConnectsByOAuth(t *testing.T) {
	t.Parallel()
	p := open(t, withProvider(t))
	results := make(chan *mcpauth.AuthorizationResult, 1)
	callback := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if code := r.FormValue("code"); code != "" {
			results <- &mcpauth.AuthorizationResult{Code: code, State: r.FormValue("state"), Iss: r.FormValue("iss")}
		}
	}))
	t.Cleanup(callback.Close)
	handler, err := mcpauth.NewAuthorizationCodeHandler(&mcpauth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &mcpauth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				RedirectURIs: []string{callback.URL}, TokenEndpointAuthMethod: "none",
			},
		},
		AuthorizationCodeFetcher: func(
			_ context.Context, args *mcpauth.AuthorizationArgs,
		) (*mcpauth.AuthorizationResult, error) {
			p.do(chromedp.Navigate(args.URL))
			p.click("a", "bo")
			return testenv.Receive(t, "the provider's redirect", results), nil
		},
	})
	require.NoError(t, err)

	transport := &mcp.StreamableClientTransport{Endpoint: p.URL + "/mcp", OAuthHandler: handler}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(),
		&mcp.CallToolParams{Name: "ask", Arguments: map[string]string{"question": "Q"}})
	require.NoError(t, err)
	assert.Contains(t, result.Content[0].(*mcp.TextContent).Text, "An answer.")
	assert.Equal(t, 1, p.Count(`
		SELECT count(*) FROM analyst.investigations JOIN analyst.people USING (team, user_name, warehouse)
		WHERE team = 'everyone' AND email = 'bo@example.com'`))
}

func TestAKeyThatTheFirstReleaseStoredBecomesACookie(t *testing.T) {
	t.Parallel()
	p := signedIn(t, stacktest.Options{})
	p.see("footer", "ana")
	assert.Empty(t, p.evaluate("Object.values(localStorage)"))
	p.do(chromedp.Reload())
	p.see("footer", "ana")
}
