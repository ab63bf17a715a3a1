package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/client"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/slacktest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// inSlack is the only way in which these tests set a token, so that none meets the default address.
func (s shell) inSlack(server *slacktest.Server) shell {
	return s.with("ANALYST_SLACK_API_URL="+server.URL,
		"ANALYST_SLACK_BOT_TOKEN="+slacktest.BotToken, "ANALYST_SLACK_APP_TOKEN="+slacktest.AppToken)
}

func TestSlackAnswersAfterItWasKilled(t *testing.T) {
	t.Parallel()
	proceed := make(chan struct{})
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Response {
		if len(r.Results) == 0 {
			return modeltest.Query("SELECT 42 AS answer")
		}
		select {
		case <-proceed:
		case <-r.Context.Done():
		}
		return modeltest.Say("It is 42.")
	})
	slack := slacktest.Start(t)
	slack.AddUser("U0ANA", "")
	sh, _, _ := newDeployment(t, model.URL)
	sh = sh.inSlack(slack).with("ANALYST_LOG_LEVEL=debug")
	sh.startWorker()

	_, warning := sh.run(0, "slack", "link", "U0ANA", "--team", "growth", "--user", "ana")
	assert.Contains(t, warning, "stopped for now")
	sh.run(0, "keys", "create", "--team", "growth", "--user", "ana")
	links, _ := sh.run(0, "slack", "links")
	assert.Regexp(t, "U0ANA.*growth.*ana.*default.*active", links)

	first := sh.start("slack")
	slack.Send(slack.DirectMessage("U0ANA", "", "What is the answer?"))
	progress := slack.Await("Queries so far: 1")
	assert.Contains(t, get(t, first.opsURL()+"/metrics"), "analyst_slack_connected 1")
	first.stop(syscall.SIGKILL)
	close(proceed)
	// It may have died in a step, whose lease the test need not sit out.
	testenv.Exec(t, sh.setting("DATABASE_URL"), "UPDATE analyst.slack_questions SET next_at = now()")

	second := sh.start("slack")
	assert.Equal(t, progress.Timestamp, slack.Await("It is 42 [untraced].").Timestamp)
	assert.Len(t, slack.Messages(), 1)

	sh.run(0, "slack", "unlink", "U0ANA")
	slack.Send(slack.DirectMessage("U0ANA", "", "And now?"))
	slack.Await("analyst slack link U0ANA")
	assert.Zero(t, second.stop(syscall.SIGTERM))
	assert.NotRegexp(t, "xoxb|xapp|What is the answer", first.stderr.String()+second.stderr.String())
}

func (s shell) setting(name string) (value string) {
	for _, variable := range s.env {
		if found, ok := strings.CutPrefix(variable, name+"="); ok {
			value = found
		}
	}
	return value
}

func TestSlackNamesASettingThatIsWrong(t *testing.T) {
	t.Parallel()
	sh, _, _ := newDeployment(t, "")
	sh = sh.inSlack(slacktest.Start(t))
	for setting, says := range map[string]string{
		"ANALYST_SLACK_APP_TOKEN=":           "analyst slack manifest",
		"ANALYST_SLACK_APP_TOKEN=xoxb-other": "ANALYST_SLACK_APP_TOKEN is not an app-level token",
		"ANALYST_SLACK_APP_TOKEN=xapp-other": "ANALYST_SLACK_APP_TOKEN: .*invalid_auth",
		"ANALYST_SLACK_BOT_TOKEN=xoxb-other": "invalid_auth; check ANALYST_SLACK_BOT_TOKEN",
		"ANALYST_SLACK_API_URL=127.0.0.1":    "ANALYST_SLACK_API_URL must be a URL",
	} {
		_, complaint := sh.with(setting).run(1, "slack")
		assert.Regexp(t, says, complaint)
	}
	_, complaint := sh.run(1, "slack", "link", "@ana", "--team", "growth", "--user", "ana")
	assert.Contains(t, complaint, "Copy member ID")
}

func TestAScheduledRunReachesSlackThroughA429(t *testing.T) {
	t.Parallel()
	slack := slacktest.Start(t, "C0SALES")
	slack.Fail("chat.postMessage", slacktest.Fault{Status: http.StatusTooManyRequests, RetryAfter: 1})
	sh, _, _ := newDeployment(t, "")
	sh = sh.inSlack(slack).with("ANALYST_PUBLIC_URL=https://analyst.example.com")
	_, url := sh.startAPI()
	sh.startWorker()
	sh.run(0, "destinations", "create", "sales", "--slack", "C0SALES")

	ana := sh.newUser(url, "growth", "ana")
	schedule := ana.Schedule(analyst.Ask{SQL: "SELECT '<!channel>' AS name, 1234.5 AS total"}, "sales")
	run := ana.RunNow(schedule.ID)
	assert.Equal(t, analyst.DeliveryDelivered, ana.AwaitDeliveries(schedule.ID)[0].Status)

	require.Len(t, slack.Messages(), 1)
	posted := slack.Messages()[0]
	assert.Contains(t, posted.Text(), "name | total\n<!channel> | 1,234.5")
	assert.Empty(t, posted.Live())
	link := posted.Button("Open in analyst").Get("url").Str
	assert.Equal(t, "https://analyst.example.com/sessions/"+run.SessionID, link)
	assert.Equal(t, 2, slack.Calls("chat.postMessage"))
}

func TestDevAnswersAndAlertsInSlackWithNoModel(t *testing.T) {
	t.Parallel()
	slack := slacktest.Start(t, "C0SALES")
	slack.AddUser("U0ANA", "")
	sh := newShell(t).inSlack(slack)
	dev := sh.start("dev")
	dev.await("connected to Slack")
	sh.run(0, "keys", "create", "--team", "local", "--user", "analyst")
	sh.run(0, "slack", "link", "U0ANA", "--team", "local", "--user", "analyst")

	slack.Send(slack.DirectMessage("U0ANA", "", demoQuestion))
	answer := slack.Await("reviewed query")
	assert.Len(t, answer.Images(), 1)

	sh.run(0, "destinations", "create", "sales", "--slack", "C0SALES")
	owner := stacktest.NewUser(t, client.Client{URL: dev.await(`API +(\S+)`)})
	var monitor analyst.Ask
	monitor.Scan = &analyst.Scan{Metric: "paid_conversion_rate"}
	owner.RunNow(owner.Schedule(monitor, "sales").ID)
	alert := slack.Await("Numbers")
	assert.Contains(t, strings.ToLower(alert.Text()), "mobile")
	assert.Len(t, alert.Images(), 1)

	assert.Empty(t, slack.Refusals())
	assert.Zero(t, dev.stop(syscall.SIGINT))
}

func TestDoctorChecksSlackAndMail(t *testing.T) {
	t.Parallel()
	sh := newShell(t).inSlack(slacktest.Start(t))
	found, _ := sh.run(0, "doctor")
	assert.Regexp(t, `ok +Slack bot token.*\nok +Slack app token`, found)

	found, _ = sh.with("ANALYST_SLACK_BOT_TOKEN=xoxb-other", "ANALYST_SLACK_APP_TOKEN=xapp-other",
		"ANALYST_SMTP_URL=smtp://"+testenv.FreeAddress(t), "ANALYST_SMTP_FROM=analyst@example.com").run(1, "doctor")
	assert.Regexp(t, `FAIL +mail: .*connection refused`, found)
	assert.Regexp(t, `FAIL +Slack bot token: .*invalid_auth`, found)
	assert.Regexp(t, `FAIL +Slack app token: .*invalid_auth\n +ANALYST_SLACK_APP_TOKEN`, found)
}
