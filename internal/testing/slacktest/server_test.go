package slacktest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/slack-go/slack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst/internal/testing/slacktest"
)

// The other tests mean something only if the server refuses what Slack would.

func table(rows, columns int, text string) slack.Block {
	block := slack.NewTableBlock("")
	for range rows {
		block.AddRow(slices.Repeat([]slack.TableCell{slack.NewTableRawTextCell(text)}, columns)...)
	}
	return block
}

func text(length int) slack.Block {
	element := slack.NewRichTextSectionTextElement(strings.Repeat("é", length), nil)
	return slack.NewRichTextBlock("", slack.NewRichTextSection(element))
}

func post(t *testing.T, server *slacktest.Server, blocks ...slack.Block) error {
	client := slack.New(slacktest.BotToken, slack.OptionAPIURL(server.URL))
	_, _, err := client.PostMessageContext(t.Context(), "C1", slack.MsgOptionBlocks(blocks...))
	return err
}

func TestEachLimitIsEnforcedAtItsEdge(t *testing.T) {
	type blocks = []slack.Block
	for name, c := range map[string]struct{ good, bad blocks }{
		"blocks":     {slices.Repeat(blocks{text(1)}, 50), slices.Repeat(blocks{text(1)}, 51)},
		"rows":       {blocks{table(100, 1, "x")}, blocks{table(101, 1, "x")}},
		"columns":    {blocks{table(1, 20, "x")}, blocks{table(1, 21, "x")}},
		"table text": {blocks{table(100, 20, "12345")}, blocks{table(100, 20, "123456")}},
		"empty cell": {blocks{table(1, 1, " ")}, blocks{table(1, 1, "")}},
		"tables":     {blocks{table(1, 1, "x")}, blocks{table(1, 1, "x"), table(1, 1, "x")}},
		"all text":   {blocks{text(6500), text(6500)}, blocks{text(6500), text(6501)}},
		"empty text": {blocks{text(1)}, blocks{text(0)}},
	} {
		server := slacktest.Start(t, "C1")
		require.NoError(t, post(t, server, c.good...), name)
		assert.ErrorContains(t, post(t, server, c.bad...), "blocks", name)
	}
}

func TestABurstOfPostsGetsA429(t *testing.T) {
	server := slacktest.Start(t, "C1")
	var err error
	for sent := 0; err == nil && sent < 100; sent++ {
		err = post(t, server, text(1))
	}
	var limited *slack.RateLimitedError
	require.ErrorAs(t, err, &limited)
	assert.Positive(t, limited.RetryAfter)
}

func TestMentionsAndLinksAreSeen(t *testing.T) {
	for _, message := range []slacktest.Message{
		{Preview: "<!channel>"},
		{Preview: "see evil.example"},
		{Blocks: gjson.Parse(`[{"type": "markdown", "text": "[a](b)"}]`)},
		{Blocks: gjson.Parse(`[{"type": "section", "text": {"type": "mrkdwn", "text": "@here"}}]`)},
		{Blocks: gjson.Parse(`[{"type": "rich_text", "elements": [{"elements": [{"type": "link"}]}]}]`)},
	} {
		assert.NotEmpty(t, message.Live())
	}
}
