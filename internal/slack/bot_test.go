package slack_test

import (
	"bytes"
	"encoding/json"
	"image/png"
	"net/http"
	"strings"
	"testing"

	slackgo "github.com/slack-go/slack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/notify"
	"analyst/internal/slack"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/slacktest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ana, ben       = "U0ANA", "U0BEN"
	sales, general = "C0SALES", "C0GENERAL"
	// row is what must not be seen where it should not.
	row = "<!channel> https://evil.example"
)

func identity(user string) analyst.Identity {
	return analyst.Identity{Team: "growth", User: user, Warehouse: analyst.DefaultWarehouse}
}

// world has the linked members ana and ben, and two channels, of which sales is a destination.
type world struct {
	*stacktest.Stack
	t     *testing.T
	slack *slacktest.Server
	stop  func()
	// proceed lets the model answer a question that starts with "Slowly".
	proceed chan struct{}
}

func start(t *testing.T, options ...func(*stacktest.Options)) *world {
	t.Parallel()
	w := &world{t: t, slack: slacktest.Start(t, sales, general), proceed: make(chan struct{})}
	chosen := stacktest.Options{
		Script: w.model,
		Warehouse: `CREATE TABLE sales (name text, total int);
			INSERT INTO sales VALUES ('` + row + `', 120), ('Acme', 80)`,
	}
	for _, option := range options {
		option(&chosen)
	}
	w.Stack = stacktest.Start(t, chosen)
	w.As("growth", "ben", analyst.DefaultWarehouse)
	for member, user := range map[string]string{ana: "ana", ben: "ben"} {
		w.slack.AddUser(member, "")
		require.NoError(t, slack.NewLinks(w.Pool).Set(t.Context(), member, identity(user)))
	}
	w.open(sales, analyst.DefaultWarehouse)
	w.stop = w.StartSlack(w.slack)
	return w
}

func (w *world) model(r modeltest.Request) modeltest.Response {
	if len(r.Results) == 0 {
		return modeltest.Query("SELECT name, total FROM sales ORDER BY total DESC")
	}
	if strings.HasPrefix(r.Question, "Slowly") {
		select {
		case <-w.proceed:
		case <-r.Context.Done():
		}
	}
	if strings.HasPrefix(r.Question, "Draw") {
		return modeltest.Say(`The best had 120, and may reach 98,765. {{chart q1 bar x=name y=total title="Sales"}}`)
	}
	return modeltest.Say("Answer to " + r.Question)
}

func (w *world) open(channel, warehouse string) {
	_, err := notify.NewDestinations(w.Pool).Create(w.t.Context(),
		notify.Destination{Warehouse: warehouse, Name: channel, Kind: notify.Slack, Address: channel})
	require.NoError(w.t, err)
}

func (w *world) tell(member, thread, text string) slacktest.Event {
	return w.slack.Send(w.slack.DirectMessage(member, thread, text))
}

func (w *world) mention(member, channel, thread, text string) slacktest.Event {
	return w.slack.Send(w.slack.Mention(member, channel, thread, text))
}

func (w *world) signIn(who analyst.Identity, email string) {
	caller := analyst.Caller{Identity: who, Email: email}
	require.NoError(w.t, auth.NewPeople(w.Pool).SignedIn(w.t.Context(), caller, true))
}

func (w *world) exec(sql string) {
	_, err := w.Pool.Exec(w.t.Context(), sql)
	require.NoError(w.t, err)
}

// settle waits until nothing more will be posted.
func (w *world) settle() {
	testenv.Await(w.t, "every question to be done", func() bool {
		return w.Count(`SELECT count(*) FROM analyst.slack_questions WHERE state <> 'done'`) == 0
	})
}

func (w *world) investigations() int { return w.Count(`SELECT count(*) FROM analyst.investigations`) }

func (w *world) sessionOf(question string) (id string) {
	require.NoError(w.t, w.Pool.QueryRow(w.t.Context(),
		`SELECT session_id FROM analyst.investigations WHERE question = $1`, question).Scan(&id))
	return id
}

// seenIn is all that everybody in a channel can read.
func (w *world) seenIn(channel string) (text string) {
	for _, message := range w.slack.Messages() {
		if message.Channel == channel && message.OnlyFor == "" {
			text += message.Preview + message.Text()
		}
	}
	return text
}

func TestADirectMessageIsAnsweredInItsThread(t *testing.T) {
	w := start(t)
	asked := w.tell(ana, "", "Draw sales")
	answer := w.slack.Await("The best had")

	assert.Equal(t, slacktest.Direct(ana), answer.Channel)
	assert.Equal(t, asked.Timestamp(), answer.Thread)
	assert.Contains(t, answer.Text(), "The best had 120, and may reach 98,765 [untraced].")
	assert.Contains(t, answer.Text(), "name | total\n"+row+" | 120\nAcme | 80")
	assert.Empty(t, answer.Live())
	require.Len(t, answer.Images(), 1)
	_, err := png.Decode(bytes.NewReader(w.slack.File(answer.Images()[0])))
	require.NoError(t, err)
	assert.Equal(t, w.URL+"/sessions/"+w.sessionOf("Draw sales"), answer.Button("Open in analyst").Get("url").Str)

	w.settle()
	assert.Len(t, w.slack.Messages(), 1)
	assert.Empty(t, w.slack.Refusals())
	assert.Zero(t, w.Count(`SELECT count(*) FROM analyst.shares`))
	assert.Zero(t, w.Count(`SELECT count(*) FROM analyst.slack_questions WHERE text <> ''`))
}

func TestEachAskerInAThreadHasASession(t *testing.T) {
	w := start(t)
	thread := w.mention(ana, sales, "", "first").Timestamp()
	w.mention(ana, sales, thread, "second")
	w.mention(ben, sales, thread, "his")
	w.mention(ana, sales, "", "another")
	w.settle()

	assert.Equal(t, w.sessionOf("first"), w.sessionOf("second"))
	assert.Equal(t, 3, w.Count(`SELECT count(*) FROM analyst.sessions`))
	assert.Equal(t, 1, w.Count(`SELECT count(*) FROM analyst.investigations WHERE user_name = 'ben' AND turn = 1`))

	answer := w.slack.Await("Answer to his")
	assert.Equal(t, [2]string{sales, thread}, [2]string{answer.Channel, answer.Thread})
	var shared analyst.Excerpt
	link := answer.Button("Open in analyst").Get("url").Str
	w.Call(http.MethodGet, "/v1"+strings.TrimPrefix(link, w.URL), nil, &shared)
	assert.Equal(t, "his", shared.Question, "a colleague can open the link")
}

func TestTheAnswerIsPrivateUnlessTheChannelIsOfTheAskersWarehouse(t *testing.T) {
	w := start(t)
	w.open(general, "finance")
	w.mention(ana, general, "", "first")
	answer := w.slack.Await("Answer to first")

	assert.Equal(t, slacktest.Direct(ana), answer.Channel)
	assert.Equal(t, ana, w.slack.Await("in a direct message").OnlyFor)
	assert.Empty(t, w.seenIn(general))

	w.tell(ana, answer.Timestamp, "second")
	w.slack.Await("Answer to second")
	assert.Equal(t, w.sessionOf("first"), w.sessionOf("second"))
}

func TestAChannelThatRefusesTheAppLeavesTheDirectMessage(t *testing.T) {
	w := start(t)
	w.slack.Fail("chat.postMessage", slacktest.Fault{Code: "restricted_action"})
	w.mention(ana, sales, "", "sales")
	assert.Equal(t, slacktest.Direct(ana), w.slack.Await("Answer to sales").Channel)
}

func TestAChannelThatClosesMeanwhileGetsNoRows(t *testing.T) {
	w := start(t)
	w.mention(ana, sales, "", "Slowly")
	w.slack.Await("Queries so far: 1")
	require.NoError(t, notify.NewDestinations(w.Pool).Delete(t.Context(), analyst.DefaultWarehouse, sales))
	close(w.proceed)

	assert.Equal(t, slacktest.Direct(ana), w.slack.Await("Acme").Channel)
	assert.NotContains(t, w.seenIn(sales), "Acme")
}

func TestSomebodyDisabledMeanwhileGetsNoAnswer(t *testing.T) {
	w := start(t)
	w.mention(ana, sales, "", "Slowly")
	w.slack.Await("Queries so far: 1")
	w.exec(`INSERT INTO analyst.disabled_people VALUES ('growth', 'ana', 'default')`)
	close(w.proceed)

	assert.Equal(t, ana, w.slack.Await("has stopped").OnlyFor)
	w.settle()
	assert.NotContains(t, w.seenIn(sales)+w.seenIn(slacktest.Direct(ana)), "Acme")
}

func TestWhoMayAsk(t *testing.T) {
	w := start(t)
	w.signIn(identity("cy"), "Cy@example.com")
	w.signIn(identity("kim"), "kim@example.com")
	w.signIn(identity("unverified"), "")
	w.signIn(identity("twin"), "twin@example.com")
	w.signIn(analyst.Identity{Team: "growth", User: "twin", Warehouse: "finance"}, "twin@example.com")
	w.signIn(identity("gone"), "gone@example.com")
	w.exec(`UPDATE analyst.people SET signed_in_at = now() - interval '31 days' WHERE user_name = 'gone'`)
	w.exec(`UPDATE analyst.keys SET revoked_at = now() WHERE user_name = 'ben'`)

	const outsider, unknown, answered = "only full members", "do not know you", "Answer to"
	cases := map[string]struct {
		email, reply string
		fields       []any
	}{
		"U0CY":       {"cy@EXAMPLE.com", answered, nil},
		"U0GRID":     {"cy@example.com", answered, []any{"team_id", "T0SISTER", "enterprise_user", grid}},
		ana:          {"cy@example.com", answered, nil},
		"U0GUEST":    {"cy@example.com", outsider, []any{"is_restricted", true}},
		"U0SINGLE":   {"cy@example.com", outsider, []any{"is_ultra_restricted", true}},
		"U0STRANGER": {"cy@example.com", outsider, []any{"team_id", "T0OTHER"}},
		"U0NOEMAIL":  {"", unknown, nil},
		"U0KELVIN":   {"\u212Aim@example.com", unknown, nil},
		"U0TWIN":     {"twin@example.com", "more than one user", nil},
		"U0GONE":     {"gone@example.com", "has stopped", nil},
		ben:          {"cy@example.com", "has stopped", nil},
	}
	require.NoError(t, slack.NewLinks(w.Pool).Set(t.Context(), "U0GUEST", identity("ana")))
	for member, c := range cases {
		w.slack.AddUser(member, c.email, c.fields...)
		w.tell(member, "", "sales")
	}
	w.settle()

	for member, c := range cases {
		assert.Contains(t, w.seenIn(slacktest.Direct(member)), c.reply, member)
	}
	assert.Equal(t, 3, w.investigations())
	assert.Equal(t, 1, w.Count(`SELECT count(*) FROM analyst.investigations WHERE user_name = 'ana'`),
		"a link comes first")
}

var grid = map[string]any{"teams": []string{"T0SISTER", slacktest.Workspace}}

func TestARepeatedEventAsksOnce(t *testing.T) {
	w := start(t)
	w.StartSlack(w.slack)
	event := w.slack.Mention(ana, sales, "", "sales")
	for range 4 {
		w.slack.Send(event)
	}
	w.settle()
	assert.Equal(t, 1, w.investigations())

	w.Call(http.MethodDelete, "/v1/sessions/"+w.sessionOf("sales"), nil, nil)
	w.slack.Send(event)
	w.settle()
	assert.Zero(t, w.investigations())
	assert.Len(t, w.slack.Messages(), 1)

	w.mention(ana, sales, event.Timestamp(), "afresh")
	w.slack.Await("Answer to afresh")
}

func TestAStepThatWasNotSavedAsksOnce(t *testing.T) {
	w := start(t)
	w.tell(ana, "", "sales")
	w.settle()
	w.exec(`UPDATE analyst.slack_questions SET state = 'received', text = 'sales', investigation_id = NULL`)
	w.settle()

	assert.Equal(t, 1, w.investigations())
	require.Len(t, w.slack.Messages(), 1)
	assert.Contains(t, w.slack.Messages()[0].Text(), "Answer to sales")
}

func TestTheAnswerIsPostedAfterARestart(t *testing.T) {
	w := start(t)
	w.tell(ana, "", "Slowly")
	progress := w.slack.Await("Queries so far: 1")
	w.stop()
	close(w.proceed)
	var list api.InvestigationList
	w.Call(http.MethodGet, "/v1/investigations", nil, &list)
	w.Wait(list.Investigations[0].ID)

	w.StartSlack(w.slack)
	assert.Equal(t, progress.Timestamp, w.slack.Await("Answer to Slowly").Timestamp)
	assert.Len(t, w.slack.Messages(), 1)
}

func TestAnEventIsAcknowledgedOnlyOnceItIsSaved(t *testing.T) {
	w := start(t)
	event := w.slack.DirectMessage(ana, "", "sales")
	w.exec(`ALTER TABLE analyst.slack_questions ADD CONSTRAINT broken CHECK (false)`)
	assert.False(t, w.slack.Offer(event))

	w.exec(`ALTER TABLE analyst.slack_questions DROP CONSTRAINT broken`)
	w.slack.Refresh()
	w.slack.Send(event)
	w.slack.Await("Answer to sales")
}

func TestTheAnswerOutlastsSlacksFailures(t *testing.T) {
	w := start(t)
	limited := slacktest.Fault{Status: http.StatusTooManyRequests, RetryAfter: 1}
	for _, method := range []string{"users.info", "chat.postMessage", "chat.update", "files.completeUploadExternal"} {
		w.slack.Fail(method, limited)
	}
	w.slack.Fail("chat.postMessage", slacktest.Fault{Status: http.StatusBadGateway})
	w.slack.Fail("chat.update", slacktest.Fault{Code: "internal_error"})
	w.tell(ana, "", "Draw sales")

	assert.Len(t, w.slack.Await("The best had").Images(), 1)
	assert.Len(t, w.slack.Messages(), 1)
	assert.Equal(t, 1, w.investigations())
}

func TestAnAnswerWhoseMessageWasDeletedIsPostedAnew(t *testing.T) {
	w := start(t)
	asked := w.tell(ana, "", "Slowly")
	w.slack.Delete(w.slack.Await("Queries so far: 1"))
	close(w.proceed)
	assert.Equal(t, asked.Timestamp(), w.slack.Await("Answer to Slowly").Thread)
}

func TestDeletingTheSessionEndsItsReply(t *testing.T) {
	w := start(t)
	w.tell(ana, "", "Slowly")
	progress := w.slack.Await("Queries so far: 1")
	w.Call(http.MethodDelete, "/v1/sessions/"+w.sessionOf("Slowly"), nil, nil)
	assert.Equal(t, progress.Timestamp, w.slack.Await("session was deleted").Timestamp)
}

func TestOnlyTheAskerGivesFeedback(t *testing.T) {
	w := start(t)
	w.mention(ana, sales, "", "sales")
	answer := w.slack.Await("Answer to sales")

	w.slack.Click(ben, answer, "Wrong")
	assert.Equal(t, ben, w.slack.Await("Only the person who asked").OnlyFor)
	assert.Zero(t, w.Count(`SELECT count(*) FROM analyst.feedback`))

	w.Judge(answer.Button("Right").Get("value").Str, analyst.VerdictRight, "It leaves out refunds.")
	w.slack.Click(ana, answer, "Open in analyst")
	w.slack.Click(ana, answer, "Wrong")
	assert.Equal(t, ana, w.slack.Await("Marked as wrong").OnlyFor)
	var list api.ReviewList
	w.Admin("data", "root", analyst.DefaultWarehouse).Call(http.MethodGet, "/v1/reviews", nil, &list)
	require.Len(t, list.Reviews, 1)
	assert.Equal(t, analyst.VerdictWrong, list.Reviews[0].Verdict)
	assert.Equal(t, "It leaves out refunds.", list.Reviews[0].Comment)
}

func TestTheDailyBudgetHolds(t *testing.T) {
	w := start(t, func(o *stacktest.Options) { o.DailyTokens = 1_000_000 })
	w.Ask("sales")
	w.exec(`UPDATE analyst.spending SET input_tokens = 1000000`)
	w.mention(ana, sales, "", "more")

	assert.Equal(t, ana, w.slack.Await("daily budget").OnlyFor)
	assert.Equal(t, 1, w.investigations())
}

func TestWhatIsNoQuestionAsksNothing(t *testing.T) {
	w := start(t)
	with := func(text, field string, value any) slacktest.Event {
		event := w.slack.DirectMessage(ana, "", text)
		event[field] = value
		return event
	}
	w.slack.Send(with("an echo", "bot_id", "B0ANALYST"))
	w.slack.Send(with("an edit", "subtype", "message_changed"))
	w.slack.Send(with("small talk", "channel_type", "channel"))
	w.slack.Send(with("news", "type", "a_kind_from_the_future"))
	assert.Zero(t, w.Count(`SELECT count(*) FROM analyst.slack_questions`))

	w.slack.Send(with("Sum this", "files", []any{map[string]any{"id": "F1"}}))
	w.slack.Await("cannot read files")
	w.mention(ana, sales, "", "")
	w.slack.Await("Ask me about your data")
	w.tell(ben, "", strings.Repeat("long ", 4000))
	w.slack.Await("the limit is")
	assert.Zero(t, w.investigations())
}

func TestAMessageThatTheLibraryCannotReadIsAnswered(t *testing.T) {
	w := start(t)
	event := w.slack.Mention(ana, sales, "", "sales")
	event["blocks"] = "of a new shape"
	w.slack.Send(event)
	w.slack.Await("Answer to sales")
}

func TestTheManifestHasOnlyFieldsThatTheLibraryKnows(t *testing.T) {
	decoder := json.NewDecoder(strings.NewReader(slack.Manifest))
	decoder.DisallowUnknownFields()
	var manifest slackgo.Manifest
	require.NoError(t, decoder.Decode(&manifest))
	assert.True(t, manifest.Settings.SocketModeEnabled)
	assert.ElementsMatch(t, []string{"app_mention", "message.im"}, manifest.Settings.EventSubscriptions.BotEvents)
}
