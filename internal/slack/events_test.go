package slack

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAQuestionIsReadAsItWasTyped(t *testing.T) {
	for sent, typed := range map[string]string{
		"<@UME>, is a &lt; b &amp;&amp; c &gt; d?":          "is a < b && c > d?",
		"Count <http://orders.id|orders.id> <@UME>":         "Count orders.id",
		"Visits to <https://example.com/a?b=1&amp;c=2>":     "Visits to https://example.com/a?b=1&c=2",
		"Who is <mailto:a@example.com|a@example.com>?":      "Who is a@example.com?",
		"<@UME> for <@UYOU> in <#C1|sales>, <!here>":        "for @UYOU in #sales, @here",
		"What is &amp;lt; in <!subteam^S1|@growth>'s rows?": "What is &lt; in @growth's rows?",
		"<@UME|analyst>": "",
	} {
		assert.Equal(t, typed, asTyped(sent, "UME"))
	}
}
