// Package modeltest is a scripted model server for tests and benchmarks. It speaks both APIs, and like a real one
// refuses a history in which a tool call lacks its result.
package modeltest

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Request is what the model was sent.
type Request struct {
	Context context.Context
	Header  http.Header
	Body    gjson.Result
	// Briefing and Question open the present turn. Results are its tool results, and Remarks what else it was told.
	Briefing, Question string
	Results, Remarks   []string
	MustAnswer         bool
}

// Cell returns a cell of the query result with the given place in Results.
func (r Request) Cell(result, row, column int) string {
	return gjson.Get(r.Results[result], "rows").Array()[row].Array()[column].String()
}

// Response is a reply, or else an HTTP error, or else a stream written out by hand.
type Response struct {
	Text  string
	Calls []Call
	// Cut ends the stream before its closing event.
	Cut bool
	// PromptTokens takes the place of InputTokens.
	PromptTokens int

	Status int
	Header http.Header
	Body   string

	Events []string
}

// Call is a tool call. Its Arguments are sent as they are if they are a string, and otherwise as JSON.
type Call struct {
	Name      string
	Arguments any
}

// Say is a reply that answers.
func Say(text string) Response { return Response{Text: text} }

// Use is a reply that calls one tool.
func Use(tool string, arguments any) Response { return Response{Calls: []Call{{tool, arguments}}} }

// Query is a reply that runs statements.
func Query(statements ...string) (r Response) {
	for _, sql := range statements {
		r.Calls = append(r.Calls, Call{"query_warehouse", map[string]string{"sql": sql}})
	}
	return r
}

// Fail is an error as OpenAI writes it.
func Fail(status int, code, message string) Response {
	return Response{Status: status, Body: encode(object{"error": object{"code": code, "message": message}})}
}

// Script decides the response to a request. Requests come concurrently.
type Script func(Request) Response

// Steps is a script that gives the response whose place is the number of results and remarks so far, or the last.
func Steps(responses ...Response) Script {
	return func(r Request) Response { return responses[min(len(r.Results)+len(r.Remarks), len(responses)-1)] }
}

// Server is a running scripted model.
type Server struct {
	// URL is the base URL.
	URL      string
	mutex    sync.Mutex
	requests []Request
}

// Start serves a script for the length of a test, and keeps the requests.
func Start(t testing.TB, script Script) *Server {
	s := &Server{}
	s.URL = Serve(t, func(r Request) Response {
		s.mutex.Lock()
		s.requests = append(s.requests, r)
		s.mutex.Unlock()
		return script(r)
	})
	return s
}

// Requests returns those received so far.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// Serve is Start without the record, and returns the base URL.
func Serve(t testing.TB, script Script) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := bytes.NewBuffer(make([]byte, 0, max(0, r.ContentLength)+bytes.MinRead))
		if _, err := body.ReadFrom(r.Body); err != nil {
			return
		}
		request, paired := parse(r, gjson.Parse(body.String()))
		if !paired {
			t.Errorf("a tool call was sent without its result, or a result without its call: %s", body)
			write(w, r, Fail(http.StatusBadRequest, "invalid_request_error", "unpaired tool call"))
			return
		}
		write(w, r, script(request))
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL + "/v1"
}

func parse(r *http.Request, body gjson.Result) (request Request, paired bool) {
	fields := body.Map() // Each Get would read it all again, which benchmarks would pay for.
	request = Request{Context: r.Context(), Header: r.Header, Body: body, MustAnswer: fields["tool_choice"].Str == "none"}
	open := map[string]bool{}
	for _, item := range append(fields["messages"].Array(), fields["input"].Array()...) {
		role, kind := item.Get("role").Str, ""
		if role == "" {
			kind = item.Get("type").Str
		}
		switch {
		case role == "system":
		case role == "user":
			if len(open) > 0 {
				return request, false
			}
			text := item.Get("content").Str
			if briefing, question, found := strings.Cut(text, "\n# Question\n"); found {
				request.Briefing, request.Question = briefing, question
			} else if request.Briefing != "" {
				request.Remarks = append(request.Remarks, text)
			}
		case role == "tool", kind == "function_call_output":
			id := item.Get("tool_call_id").Str + item.Get("call_id").Str
			if !open[id] {
				return request, false
			}
			delete(open, id)
			request.Results = append(request.Results, item.Get("content").Str+item.Get("output").Str)
		case kind == "function_call":
			open[item.Get("call_id").Str] = true
		default:
			for _, call := range item.Get("tool_calls").Array() {
				open[call.Get("id").Str] = true
			}
		}
	}
	return request, len(open) == 0
}
