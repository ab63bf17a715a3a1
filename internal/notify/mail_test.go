package notify_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"image/png"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/notify"
	"analyst/internal/notify/email"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/worker"
)

// mailbox is an SMTP session that wants a login, and knows every address but two.
type mailbox struct {
	letters    chan []byte
	to         []string
	isLoggedIn bool
}

func (m *mailbox) AuthMechanisms() []string { return []string{sasl.Plain} }
func (m *mailbox) Reset()                   { m.to = nil }
func (m *mailbox) Logout() error            { return nil }

func (m *mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if m.isLoggedIn = user == "robot" && password == "p@ss"; !m.isLoggedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (m *mailbox) Mail(string, *smtp.MailOptions) error {
	if !m.isLoggedIn {
		return &smtp.SMTPError{Code: 530, Message: "Log in first"}
	}
	return nil
}

func (m *mailbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	if code := map[string]int{"nobody@example.com": 550, "later@example.com": 451}[to]; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "Not for " + to}
	}
	m.to = append(m.to, to)
	return nil
}

func (m *mailbox) Data(r io.Reader) error {
	letter, err := io.ReadAll(r)
	m.letters <- append([]byte("Delivered-To: "+strings.Join(m.to, " ")+"\r\n"), letter...)
	return err
}

func startSMTP(t *testing.T) (address string, letters <-chan []byte) {
	arrived := make(chan []byte, 10)
	open := func(*smtp.Conn) (smtp.Session, error) { return &mailbox{letters: arrived}, nil }
	server := smtp.NewServer(smtp.BackendFunc(open))
	server.AllowInsecureAuth = true
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return listener.Addr().String(), arrived
}

// readParts gathers a letter's parts by their content id, or else their type.
func readParts(t *testing.T, header textproto.MIMEHeader, body io.Reader, into map[string]string) {
	kind, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	require.NoError(t, err)
	if !strings.HasPrefix(kind, "multipart/") {
		content, err := io.ReadAll(body)
		require.NoError(t, err)
		if id := header.Get("Content-ID"); id != "" {
			kind = id
		}
		into[kind] = string(content)
		return
	}
	for parts := multipart.NewReader(body, parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return
		}
		require.NoError(t, err)
		readParts(t, part.Header, part, into)
	}
}

func TestMailHasTheReportWithItsChartAndItsMarks(t *testing.T) {
	t.Parallel()
	address, letters := startSMTP(t)
	sender, err := email.New("smtp://robot:p%40ss@"+address, "Analyst <analyst@example.com>")
	require.NoError(t, err)
	s := stacktest.Start(t, stacktest.Options{Warehouse: sales, Script: doubtful, Worker: func(c *worker.Config) {
		c.Outbox.Senders[notify.Email], c.Outbox.PublicURL = sender, "https://analyst.example.com"
	}})
	s.Remember("Sales are a private-memory.", analyst.ScopePersonal)
	s.Destination("ops", notify.Email, "Ops <ops@example.com>, lead@example.com")
	created := s.Schedule(analyst.Ask{Question: "How are sales?"}, "ops")
	s.Call("PATCH", "/v1/schedules/"+created.ID, api.ScheduleChange{Name: new("Umsätze\r\nBcc: x@example.com")}, nil)
	inv := s.RunNow(created.ID)

	letter, err := mail.ReadMessage(bytes.NewReader(testenv.Receive(t, "a letter", letters)))
	require.NoError(t, err)
	subject, err := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject"))
	require.NoError(t, err)
	assert.Equal(t, "Umsätze Bcc: x@example.com", subject)
	assert.Equal(t, "<"+s.AwaitDeliveries(created.ID)[0].ID+"@example.com>", letter.Header.Get("Message-ID"))
	assert.Contains(t, letter.Header.Get("To"), "lead@example.com")

	parts := map[string]string{}
	readParts(t, textproto.MIMEHeader(letter.Header), letter.Body, parts)
	for _, kind := range []string{"text/plain", "text/html"} {
		assert.Contains(t, parts[kind], "987,654 [untraced]", kind)
		assert.Contains(t, parts[kind], inv.Queries[0].Notes[0].Message[:12], kind)
		assert.Contains(t, parts[kind], "https://analyst.example.com/sessions/"+inv.SessionID, kind)
		assert.NotRegexp(t, "private-memory|tool-input|<b>north", parts[kind], kind)
	}
	assert.Contains(t, parts["text/html"], `<img src="cid:chart-1.png"`)
	assert.NotContains(t, parts["text/html"], "Content-Security-Policy", "it would block the chart in web mail")
	_, err = png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(parts["<chart-1.png>"])))
	assert.NoError(t, err)
}

func TestACheckLogsInAndSendsNothing(t *testing.T) {
	t.Parallel()
	address, letters := startSMTP(t)
	check := func(login string) error {
		sender, err := email.New("smtp://"+login+address, "Analyst <analyst@example.com>")
		require.NoError(t, err)
		return sender.Check(t.Context())
	}
	assert.NoError(t, check("robot:p%40ss@"))
	assert.ErrorContains(t, check(""), "wants a login")
	assert.Empty(t, letters)
}

func TestOnlyARefusedLetterIsGivenUp(t *testing.T) {
	t.Parallel()
	address, _ := startSMTP(t)
	server := "smtp://robot:p%40ss@" + address
	for _, c := range []struct {
		server, to, reason string
		permanent          bool
	}{
		{server, "nobody@example.com", "refused a recipient with 550", true},
		{server, "later@example.com", "refused a recipient with 451", false},
		{"smtp://robot:wrong@" + address, "ops@example.com", "did not accept the login", false},
		{"smtp://" + address, "ops@example.com", "wants a login", false},
		{"smtps://" + address, "ops@example.com", "could not be reached", false},
		{"smtp://" + testenv.FreeAddress(t), "ops@example.com", "connection refused", false},
	} {
		sender, err := email.New(c.server, "analyst@example.com")
		require.NoError(t, err)
		var failure *notify.Failure
		require.ErrorAs(t, sender.Send(t.Context(), notify.Destination{Address: c.to}, notify.Message{ID: "1"}), &failure)
		assert.Contains(t, failure.Reason, c.reason)
		assert.NotContains(t, failure.Reason, c.to)
		assert.Equal(t, c.permanent, failure.Permanent, c.reason)
	}
}

func TestARefusedAddressCostsTheOthersNothing(t *testing.T) {
	t.Parallel()
	address, letters := startSMTP(t)
	sender, err := email.New("smtp://robot:p%40ss@"+address, "analyst@example.com")
	require.NoError(t, err)
	s := stacktest.Start(t, stacktest.Options{Lease: lease, Worker: func(c *worker.Config) {
		c.Outbox.Senders[notify.Email] = sender
	}})
	send := func(name, to string) (scheduleID string) {
		s.Destination(name, notify.Email, to)
		scheduleID = s.Schedule(selectOne, name).ID
		s.RunNow(scheduleID)
		return scheduleID
	}

	delivery := s.AwaitDeliveries(send("left", "ops@example.com, nobody@example.com, lead@example.com"))[0]
	require.Equal(t, analyst.DeliveryDelivered, delivery.Status)
	assert.Equal(t, "the mail server refused a recipient with 550; it took the letter for 2 of 3", delivery.Error)
	assert.Contains(t, string(<-letters), "Delivered-To: ops@example.com lead@example.com\r\n")

	id := send("full", "later@example.com, ops@example.com")
	assert.Equal(t, analyst.DeliveryPending, awaitAttempt(t, s, id).Status)
	ageDeliveries(t, s, "25 hours")
	delivery = s.AwaitDeliveries(id)[0]
	assert.Equal(t, analyst.DeliveryDelivered, delivery.Status)
	assert.Greater(t, delivery.Attempts, 1)
	assert.Len(t, letters, 1, "a retry is only for those who lack the letter")
}
