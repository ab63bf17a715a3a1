package slack_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/notify"
	"analyst/internal/notify/slack"
	"analyst/internal/slack/webapi"
	"analyst/internal/testing/slacktest"
	"analyst/internal/testing/testenv"
)

var ops = notify.Destination{Kind: notify.Slack, Address: "C0OPS"}

func senderTo(url string) slack.Sender {
	return slack.Sender{Client: webapi.New(webapi.Config{URL: url, BotToken: slacktest.BotToken, Log: zap.NewNop()})}
}

func start(t *testing.T) (*slacktest.Server, slack.Sender) {
	t.Parallel()
	server := slacktest.Start(t, ops.Address)
	return server, senderTo(server.URL)
}

func run(charts int) notify.Message {
	return notify.Message{
		ID: "d1", ScheduleName: "Conversion", URL: "https://analyst.example.com/sessions/1",
		Answer: analyst.Excerpt{
			Status: analyst.StatusSucceeded, Charts: make([]analyst.Chart, charts),
			Outcome: analyst.Outcome{
				Answer:  "It fell by 7.\n\n| day |\n| - |\n| Monday |",
				Figures: []analyst.Figure{{Text: "7", Offset: 11, Status: analyst.FigureUntraced}},
			},
		},
		PNG: func(context.Context, analyst.Chart) ([]byte, error) { return []byte("a picture"), nil },
	}
}

func failureOf(t *testing.T, err error) (failure *notify.Failure) {
	require.ErrorAs(t, err, &failure)
	return failure
}

func TestADeliveryIsOneMessageWithItsChart(t *testing.T) {
	server, sender := start(t)
	require.NoError(t, sender.Send(t.Context(), ops, run(1)))

	require.Len(t, server.Messages(), 1)
	posted := server.Messages()[0]
	assert.Equal(t, "Conversion. It fell by 7 [untraced].", posted.Preview)
	assert.Contains(t, posted.Text(), "It fell by 7 [untraced].\nday\nMonday")
	assert.Equal(t, "a picture", string(server.File(posted.Images()[0])))
	assert.Equal(t, run(0).URL, posted.Button("Open in analyst").Get("url").Str)
}

func TestAPauseAndItsCauseAreShown(t *testing.T) {
	server, sender := start(t)
	failed := notify.Message{ScheduleName: "Conversion", Paused: "It failed five times in a row."}
	failed.Answer.Status = analyst.StatusFailed
	failed.Answer.Error = analyst.Errorf(analyst.CodeQueryFailed, "there is no table orders")
	require.NoError(t, sender.Send(t.Context(), ops, failed))

	assert.Equal(t, "Paused: Conversion\nIt failed five times in a row.\nFailed: there is no table orders",
		server.Messages()[0].Text())
}

func TestA429IsPassedOnAndObeyed(t *testing.T) {
	server, sender := start(t)
	server.Fail("chat.postMessage", slacktest.Fault{Status: http.StatusTooManyRequests, RetryAfter: 600})

	failure := failureOf(t, sender.Send(t.Context(), ops, run(1)))
	assert.False(t, failure.Permanent)
	assert.Equal(t, 10*time.Minute, failure.RetryAfter)

	assert.Positive(t, failureOf(t, sender.Send(t.Context(), ops, run(1))).RetryAfter)
	assert.Equal(t, 1, server.Calls("chat.postMessage"))
	assert.Equal(t, 1, server.Calls("files.getUploadURLExternal"), "the chart is uploaded once")
}

func TestWorkersThatPassTheChannelsRateTogetherLoseNothing(t *testing.T) {
	server, _ := start(t)
	const workers = 5
	var sending sync.WaitGroup
	for i := range workers {
		sending.Go(func() {
			sender, message := senderTo(server.URL), run(0)
			message.ID = fmt.Sprint(i)
			for {
				err := sender.Send(t.Context(), ops, message)
				if err == nil || !assert.Contains(t, err.Error(), "rate limit") {
					return
				}
			}
		})
	}
	sending.Wait()
	assert.Len(t, server.Messages(), workers)
	assert.Len(t, server.Refusals(), server.Calls("chat.postMessage")-workers)
}

func TestFailuresAreSortedByWhetherWaitingHelps(t *testing.T) {
	server, sender := start(t)
	elsewhere := failureOf(t, sender.Send(t.Context(), notify.Destination{Address: "C0OTHER"}, run(0)))
	assert.False(t, elsewhere.Permanent)
	assert.Contains(t, elsewhere.Reason, "invite the app")
	server.Fail("chat.postMessage", slacktest.Fault{Code: "msg_too_long"})
	assert.True(t, failureOf(t, sender.Send(t.Context(), ops, run(0))).Permanent)

	passing := []slacktest.Fault{
		{Status: 503}, {Status: 429}, {Code: "internal_error"}, {Code: "invalid_auth"},
		{Code: "not_in_channel"}, {Code: "is_archived"},
	}
	for _, fault := range passing {
		server.Fail("chat.postMessage", fault)
		assert.False(t, failureOf(t, senderTo(server.URL).Send(t.Context(), ops, run(0))).Permanent, fault)
	}

	down := failureOf(t, senderTo("http://"+testenv.FreeAddress(t)).Send(t.Context(), ops, run(0)))
	assert.Equal(t, &notify.Failure{Reason: "Slack could not be reached: connection refused"}, down)
}

func TestTheAnswerArrivesWithoutAChartThatCannotBeUploaded(t *testing.T) {
	server, sender := start(t)
	server.Fail("files.getUploadURLExternal", slacktest.Fault{Code: "file_uploads_disabled"})
	require.NoError(t, sender.Send(t.Context(), ops, run(1)))
	assert.Contains(t, server.Messages()[0].Text(), "Charts that are only in analyst: 1.")
}

func TestATableThatSlackRefusesArrivesAsText(t *testing.T) {
	server, sender := start(t)
	server.Fail("chat.postMessage", slacktest.Fault{Code: "invalid_blocks"})
	require.NoError(t, sender.Send(t.Context(), ops, run(0)))

	posted := server.Messages()[0]
	assert.False(t, posted.Blocks.Get(`#(type=="table")`).Exists())
	assert.Contains(t, posted.Text(), "Monday")
}
