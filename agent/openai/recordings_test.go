//go:build recordings

package openai

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/agent"
)

// recording is a line of a file in the folder RECORDINGS, as docs/development.md describes.
type recording struct {
	Server, API, Model, Body string
	Status                   int
	Holds                    struct {
		Text  string
		Calls []struct{ Name, Arguments string }
		Error any
	}
}

func TestRecordings(t *testing.T) {
	require.NotEmpty(t, os.Getenv("RECORDINGS"), "set RECORDINGS to the folder with the replies")
	files, err := filepath.Glob(filepath.Join(os.Getenv("RECORDINGS"), "*.jsonl"))
	require.NoError(t, err)

	replayed, right := 0, 0
	for _, file := range files {
		lines, err := os.ReadFile(file)
		require.NoError(t, err)
		for i, line := range strings.Split(string(lines), "\n") {
			if strings.TrimSpace(line) == "" {
				continue
			}
			var r recording
			require.NoError(t, json.Unmarshal([]byte(line), &r), "%s:%d", file, i+1)
			replayed++
			if t.Run(fmt.Sprintf("%s:%d %s", filepath.Base(file), i+1, r.Server), r.check) {
				right++
			}
		}
	}
	require.NotZero(t, replayed, "the folder has no .jsonl file with a reply in it")
	t.Logf("%d of %d replies are read rightly", right, replayed)
}

func (r recording) check(t *testing.T) {
	var lastRequest []byte
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		lastRequest, _ = io.ReadAll(request.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		if gjson.Valid(r.Body) {
			w.Header().Set("Content-Type", "application/json")
		}
		w.WriteHeader(r.Status)
		fmt.Fprint(w, r.Body)
	}))
	defer server.Close()
	config := Config{BaseURL: server.URL, Model: r.Model, API: r.API, Effort: "high", HostedTools: true}
	e := &exchange{Model: New(config)}
	reply, err := e.ask(t)
	if r.Status >= http.StatusBadRequest || r.Holds.Error != nil {
		r.checkFailure(t, reply, err)
		return
	}
	if strings.Contains(r.Body, `reason":"content_filter"`) {
		assert.ErrorContains(t, err, "content filter")
		return
	}

	require.NoError(t, err)
	r.checkText(t, reply, e.shown)
	require.Len(t, reply.Calls, len(r.Holds.Calls))
	history := []agent.Message{{Reply: &reply}}
	for i, call := range reply.Calls {
		assert.Equal(t, r.Holds.Calls[i].Name, call.Name)
		assert.Equal(t, r.Holds.Calls[i].Arguments, call.Arguments)
		assert.NotEmpty(t, call.ID)
		history = append(history, agent.Message{Call: &call, Text: "result"})
	}

	_, err = e.ask(t, history...)
	require.NoError(t, err)
	if r.API == Chat && !reply.CutShort && len(r.events()) > 0 {
		r.checkReasoningGoesBack(t, gjson.GetBytes(lastRequest, "messages.2"))
	}
}

// checkText allows for what a plain reading includes and an answer does not: thinking in tags, and commentary.
func (r recording) checkText(t *testing.T, reply agent.Reply, shown string) {
	want := r.Holds.Text
	if thinking, after, thought := strings.Cut(want, "</think>"); thought {
		before, _, opened := strings.Cut(thinking, "<think>")
		want = before + after
		if !opened {
			want, shown = after, "" // Nothing shows that it is thinking until it has been streamed.
		}
	}
	if shown != "" {
		assert.Equal(t, strings.TrimSpace(want), strings.TrimSpace(shown), "what is streamed")
	}

	var answers []string
	for _, event := range r.events() {
		item := event.Get("item")
		if event.Get("type").Str == "response.output_item.done" && item.Get("phase").Str == "final_answer" {
			answers = append(answers, item.Get("content.0.text").Str)
		}
	}
	if len(answers) > 0 {
		want = strings.Join(answers, "")
	}
	withoutSpace := func(text string) string { return strings.Join(strings.Fields(text), "") }
	assert.Equal(t, withoutSpace(want), withoutSpace(reply.Text))
}

func (r recording) checkReasoningGoesBack(t *testing.T, sent gjson.Result) {
	joined := func(values gjson.Result) (text string) {
		for _, value := range values.Array() {
			text += value.Str
		}
		return text
	}
	for _, path := range []string{
		"reasoning", "reasoning_content", "reasoning_details.#.text", "reasoning_details.#.summary",
		"reasoning_details.#.data", "reasoning_details.#.signature",
	} {
		want := ""
		for _, event := range r.events() {
			want += joined(event.Get("choices.0.delta." + path))
		}
		assert.Equal(t, want, joined(sent.Get(path)), path)
	}
}

// mayLast matches what can make a rate limit or a server's error one that waiting does not cure.
var mayLast = regexp.MustCompile(`(?i)quota|balance|too large|per.?day|context|user query|template`)

// checkFailure goes by the status and the code, where the code under test goes by the words too.
func (r recording) checkFailure(t *testing.T, reply agent.Reply, err error) {
	said := gjson.Parse(r.Body)
	for _, event := range r.events() {
		for _, holder := range []gjson.Result{event, event.Get("response"), event.Get("choices.0")} {
			if holder.Get("error").IsObject() || holder.Get("type").Str == "error" {
				said = holder
			}
		}
	}
	if said.IsArray() {
		said = said.Get("0")
	}
	if said.Get("error").IsObject() {
		said = said.Get("error")
	}
	status, code := r.Status, said.Get("code").String()
	if status == http.StatusOK {
		status = int(max(said.Get("code").Int(), said.Get("status_code").Int()))
	}

	got, kind := reply.Slip, analyst.CodeOf(err)
	if err != nil {
		got = err.Error()
	}
	_, waits := errors.AsType[*analyst.Outage](err)
	switch {
	case code == "tool_use_failed", code == "output_parse_failed":
		require.NoError(t, err, "a slip goes back to the model")
	case code == "insufficient_quota", status == http.StatusPaymentRequired:
		assert.Equal(t, analyst.CodeModelQuotaExhausted, kind)
	case code == "context_length_exceeded", status == http.StatusRequestEntityTooLarge:
		assert.Equal(t, analyst.CodeContextOverflow, kind)
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError, code == "rate_limit_exceeded":
		assert.True(t, waits || err != nil && mayLast.MatchString(r.Body), "it may pass: %v", err)
	case status >= http.StatusBadRequest:
		assert.True(t, err != nil && !waits, "waiting cannot cure it: %v", err)
	default:
		assert.Error(t, err)
	}
	t.Logf("%s: %s", kind, got)

	for _, path := range []string{"message", "metadata.raw"} {
		// The start is enough: long messages are clipped, and keys are masked.
		if words := strings.Fields(said.Get(path).Str); !gjson.Valid(said.Get(path).Str) {
			assert.Contains(t, got, strings.Join(words[:min(4, len(words))], " "), "the provider's own words")
		}
	}
}

func (r recording) events() (events []gjson.Result) {
	for line := range strings.Lines(r.Body) {
		if data, ok := strings.CutPrefix(line, "data:"); ok {
			events = append(events, gjson.Parse(strings.TrimSpace(data)))
		}
	}
	return events
}
