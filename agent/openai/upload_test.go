package openai

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst/agent"
)

func TestARedirectedRequestIsSentWholeWithItsLength(t *testing.T) {
	bodies := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.EqualValues(t, len(body), r.ContentLength)
		assert.Equal(t, "application/json", r.Header.Get("Content-Type"))
		bodies <- string(body)
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "Here."}, "finish_reason": "stop"}]}`)
	}))
	defer server.Close()

	request := agent.Request{Messages: []agent.Message{{Text: "Where?"}}}
	reply, err := New(Config{BaseURL: server.URL, Model: "m"}).Reply(t.Context(), request, func(string) {})
	if assert.NoError(t, err) {
		assert.Equal(t, "Here.", reply.Text)
		first := <-bodies
		assert.Contains(t, first, "Where?")
		assert.Equal(t, first, <-bodies)
	}
}
