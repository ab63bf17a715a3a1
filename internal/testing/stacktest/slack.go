package stacktest

import (
	"context"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/api"
	"analyst/internal/app"
	"analyst/internal/testing/slacktest"
)

// StartSlack starts one more `analyst slack`. The function that it returns is its SIGTERM, and waits for it to stop.
func (s *Stack) StartSlack(server *slacktest.Server) (stop func()) {
	answer, err := s.open().NewSlackBot(s.t.Context(), app.SlackBotSettings{
		SlackSettings:    app.SlackSettings{SlackAPIURL: server.URL, SlackBotToken: slacktest.BotToken},
		SlackAppSettings: app.SlackAppSettings{SlackAppToken: slacktest.AppToken},
		PublicURL:        s.URL, MaxQueued: api.DefaultMaxQueued,
	})
	require.NoError(s.t, err)

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(s.t, answer(ctx)) })
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return stop
}
