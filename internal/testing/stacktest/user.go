package stacktest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/client"
	"analyst/internal/queue"
	"analyst/internal/testing/testenv"
)

// User calls the API, and fails the test on an error that it did not expect.
type User struct {
	client.Client
	t testing.TB
}

// NewUser wraps a client.
func NewUser(t testing.TB, c client.Client) User { return User{c, t} }

// Call sends a request that must succeed.
func (u User) Call(method, path string, body, out any) {
	u.t.Helper()
	require.NoError(u.t, u.Do(u.t.Context(), method, path, nil, body, out))
}

// Refused sends a request that must be refused.
func (u User) Refused(method, path string, body any) *api.Problem {
	u.t.Helper()
	var problem *api.Problem
	require.ErrorAs(u.t, u.Do(u.t.Context(), method, path, nil, body, nil), &problem)
	return problem
}

// Start submits an investigation.
func (u User) Start(submission api.Submission) (inv analyst.Investigation) {
	u.t.Helper()
	u.Call(http.MethodPost, "/v1/investigations", submission, &inv)
	return inv
}

// Get returns an investigation as it stands.
func (u User) Get(id string) (inv analyst.Investigation) {
	u.t.Helper()
	u.Call(http.MethodGet, "/v1/investigations/"+id, nil, &inv)
	return inv
}

// Wait returns an investigation once it has ended.
func (u User) Wait(id string) (inv analyst.Investigation) {
	u.t.Helper()
	u.Call(http.MethodGet, "/v1/investigations/"+id+"?wait=60", nil, &inv)
	require.True(u.t, inv.Status.Ended(), "the investigation is still %s: %s", inv.Status, inv.WaitingFor)
	return inv
}

// Ask asks a question in a new session, and waits.
func (u User) Ask(question string) analyst.Investigation {
	u.t.Helper()
	return u.FollowUp(analyst.Investigation{}, question)
}

// FollowUp asks a question in an investigation's session, and waits.
func (u User) FollowUp(earlier analyst.Investigation, question string) analyst.Investigation {
	u.t.Helper()
	return u.Wait(u.Start(api.Submission{Question: question, SessionID: earlier.SessionID}).ID)
}

// Run runs SQL, and waits.
func (u User) Run(sql string) analyst.Investigation {
	u.t.Helper()
	return u.Wait(u.Start(api.Submission{SQL: sql}).ID)
}

// Memories returns those that the user can see.
func (u User) Memories() []analyst.Memory {
	u.t.Helper()
	var list api.MemoryList
	u.Call(http.MethodGet, "/v1/memories", nil, &list)
	return list.Memories
}

// Remember adds a memory.
func (u User) Remember(note string, scope analyst.Scope) (saved analyst.Memory) {
	u.t.Helper()
	u.Call(http.MethodPost, "/v1/memories", api.NewMemory{Note: note, Scope: scope}, &saved)
	return saved
}

// Share makes a link to an answer.
func (u User) Share(id string) (share api.Share) {
	u.t.Helper()
	u.Call(http.MethodPost, "/v1/investigations/"+id+"/shares", nil, &share)
	return share
}

// Judge gives feedback on an answer.
func (u User) Judge(id string, verdict analyst.Verdict, comment string) {
	u.t.Helper()
	u.Call(http.MethodPut, "/v1/investigations/"+id+"/feedback",
		api.NewFeedback{Verdict: verdict, Comment: comment}, nil)
}

// Tables searches for tables.
func (u User) Tables(query string) []analyst.Table {
	u.t.Helper()
	var found api.TableList
	testenv.Await(u.t, "a worker to answer", func() bool {
		return u.Do(u.t.Context(), http.MethodGet, "/v1/tables?q="+query, nil, nil, &found) == nil
	})
	return found.Tables
}

// Stall sends a request, and reads none of the response.
func (u User) Stall(path string) net.Conn {
	u.t.Helper()
	host := strings.TrimPrefix(u.URL, "http://")
	conn, err := net.Dial("tcp", host)
	require.NoError(u.t, err)
	u.t.Cleanup(func() { _ = conn.Close() })
	require.NoError(u.t, conn.(*net.TCPConn).SetReadBuffer(64<<10))
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n\r\n", path, host, u.Key)
	require.NoError(u.t, err)
	return conn
}

// JetStream connects as a subscriber would.
func JetStream(t testing.TB, url string, options ...nats.Option) jetstream.JetStream {
	conn, err := nats.Connect(url, options...)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return js
}

// Published returns the message that the results stream holds on a subject, or nil.
func Published(js jetstream.JetStream, subject string) *jetstream.RawStreamMsg {
	stream, err := js.Stream(context.Background(), queue.ResultsStream)
	if err != nil {
		return nil
	}
	message, _ := stream.GetLastMsgForSubject(context.Background(), subject)
	return message
}

// AwaitPublished waits for a message on a subject of the results stream.
func AwaitPublished(t testing.TB, js jetstream.JetStream, subject string) (message *jetstream.RawStreamMsg) {
	t.Helper()
	testenv.Await(t, "a result on "+subject, func() bool {
		message = Published(js, subject)
		return message != nil
	})
	return message
}
