// Package slacktest stands in for Slack on loopback: the Web API methods that we call, uploads and Socket Mode, with
// the limits that docs.slack.dev gives for them. It shares no code with the client or with what lays messages out.
package slacktest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"
)

// The one installation that the server knows.
const (
	BotToken  = "xoxb-for-tests"
	AppToken  = "xapp-for-tests"
	Workspace = "T0HOME"
	BotUser   = "U0ANALYST"
)

// Slack's tiers are calls a minute. It allows bursts without saying how large, so ours are small.
const (
	tier3 = 50
	tier4 = 100
	// postsAMinute is for each channel.
	postsAMinute = 60
	burst        = 10
	postBurst    = 2
)

type object = map[string]any

// refusal is an error code of the Web API.
type refusal string

type method struct {
	perMinute float64
	serve     func(*Server, *http.Request) (object, refusal)
}

var methods = map[string]method{
	"auth.test":                    {tier4, (*Server).authTest},
	"users.info":                   {tier4, (*Server).usersInfo},
	"apps.connections.open":        {tier3, (*Server).openConnection},
	"chat.postMessage":             {postsAMinute, (*Server).postMessage},
	"chat.postEphemeral":           {tier4, (*Server).postEphemeral},
	"chat.update":                  {tier3, (*Server).update},
	"files.getUploadURLExternal":   {tier4, (*Server).getUploadURL},
	"files.completeUploadExternal": {tier4, (*Server).completeUpload},
}

// Server is one workspace.
type Server struct {
	// URL is that of the Web API.
	URL string

	t      testing.TB
	origin string
	socket socket

	mutex    sync.Mutex
	serial   int
	users    map[string]object
	channels map[string]bool
	messages []Message
	files    map[string]*file
	limits   map[string]*rate.Limiter
	faults   map[string][]Fault
	calls    map[string]int
	refusals []string
}

// Start runs a server for the length of a test. The app is a member of these channels.
func Start(t testing.TB, channels ...string) *Server {
	s := &Server{
		t: t, users: map[string]object{}, channels: map[string]bool{}, files: map[string]*file{},
		limits: map[string]*rate.Limiter{}, faults: map[string][]Fault{}, calls: map[string]int{},
	}
	for _, channel := range channels {
		s.channels[channel] = true
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/{method}", s.serveMethod)
	mux.HandleFunc("POST /upload/{file}", s.serveUpload)
	mux.HandleFunc("GET /socket", s.socket.serve)
	server := httptest.NewUnstartedServer(mux)
	s.origin = "http://" + server.Listener.Addr().String()
	s.URL = s.origin + "/api/"
	server.Start()
	t.Cleanup(server.Close)
	return s
}

// AddUser adds a full member of the workspace, or changes one. Fields of Slack's user object may be given in pairs.
func (s *Server) AddUser(id, email string, fields ...any) {
	user := object{"id": id, "team_id": Workspace, "profile": object{"email": email}}
	for i := 0; i < len(fields); i += 2 {
		user[fmt.Sprint(fields[i])] = fields[i+1]
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.users[id], s.channels[Direct(id)] = user, true
}

// Direct is the channel of a user's direct messages with the app.
func Direct(user string) string { return "D" + user[1:] }

// Fault is a failure of one call: an error code, or else an HTTP status.
type Fault struct {
	Code       string
	Status     int
	RetryAfter int
}

// Fail has the next calls of a method fail, one for each fault.
func (s *Server) Fail(method string, faults ...Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults[method] = append(s.faults[method], faults...)
}

// Calls counts those of a method, failed ones too.
func (s *Server) Calls(method string) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.calls[method]
}

// Refusals says which limit each call broke that was refused for one.
func (s *Server) Refusals() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return append([]string{}, s.refusals...)
}

func (s *Server) serveMethod(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	token := cmp.Or(r.FormValue("token"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.calls[name]++
	fault := s.admit(name, token, r.FormValue("channel"))
	if fault.RetryAfter > 0 {
		w.Header().Set("Retry-After", fmt.Sprint(fault.RetryAfter))
	}
	if fault.Status != 0 {
		http.Error(w, http.StatusText(fault.Status), fault.Status)
		return
	}

	reply, code := object{}, refusal(fault.Code)
	if code == "" {
		reply, code = methods[name].serve(s, r)
	}
	if code != "" {
		reply = object{"error": code}
	}
	reply["ok"] = code == ""
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply)
}

// admit returns the zero Fault for a call that may be served.
func (s *Server) admit(name, token, channel string) Fault {
	wanted := BotToken
	if name == "apps.connections.open" {
		wanted = AppToken
	}
	switch queued := s.faults[name]; {
	case methods[name].serve == nil:
		return Fault{Code: "unknown_method"}
	case token != wanted:
		return Fault{Code: "invalid_auth"}
	case len(queued) > 0:
		s.faults[name] = queued[1:]
		return queued[0]
	}

	key, size := name, burst
	if name == "chat.postMessage" {
		key, size = name+" "+channel, postBurst
	}
	if s.limits[key] == nil {
		s.limits[key] = rate.NewLimiter(rate.Limit(methods[name].perMinute/time.Minute.Seconds()), size)
	}
	turn := s.limits[key].Reserve()
	wait := turn.Delay()
	if wait == 0 {
		return Fault{}
	}
	turn.Cancel()
	s.refusals = append(s.refusals, "the rate of "+key)
	return Fault{Status: http.StatusTooManyRequests, RetryAfter: int(math.Ceil(wait.Seconds()))}
}

func (s *Server) authTest(*http.Request) (object, refusal) {
	return object{"team_id": Workspace, "user_id": BotUser, "user": "analyst", "bot_id": "B0ANALYST"}, ""
}

func (s *Server) usersInfo(r *http.Request) (object, refusal) {
	user := s.users[r.FormValue("user")]
	if user == nil {
		return nil, "user_not_found"
	}
	return object{"user": user}, ""
}

// timestamp is for a caller that holds the mutex.
func (s *Server) timestamp() string {
	s.serial++
	return fmt.Sprintf("1700000000.%06d", s.serial)
}
