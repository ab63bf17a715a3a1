package blocks_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/export"
	"analyst/internal/slack/blocks"
	"analyst/internal/testing/slacktest"
)

// posted fails the test if Slack would refuse the answer, or find a mention or a link in it.
func posted(t *testing.T, answer blocks.Answer) slacktest.Message {
	t.Helper()
	message := answer.Message()
	encoded, err := json.Marshal(message.Blocks)
	require.NoError(t, err)
	code, why := slacktest.Check(message.Preview, string(encoded))
	require.Empty(t, code, why)
	shown := slacktest.Message{Preview: message.Preview, Blocks: gjson.ParseBytes(encoded)}
	require.Empty(t, shown.Live())
	return shown
}

const guess = "7,654 k"

// saying marks every guess in the text as untraced.
func saying(text string, queries ...analyst.Query) blocks.Answer {
	excerpt := analyst.Excerpt{Status: analyst.StatusSucceeded, Queries: queries}
	excerpt.Answer = text
	for _, at := range regexp.MustCompile(guess).FindAllStringIndex(text, -1) {
		excerpt.Figures = append(excerpt.Figures, analyst.Figure{
			Text: guess, Offset: utf8.RuneCountInString(text[:at[0]]), Status: analyst.FigureUntraced,
		})
	}
	return blocks.Answer{Excerpt: excerpt}
}

func result(id string, rows, columns int, cell string) analyst.Query {
	query := analyst.Query{ID: id, Checks: analyst.ChecksDone}
	var row analyst.Row
	for i := range columns {
		query.Columns = append(query.Columns, analyst.Column{Name: fmt.Sprint("c", i), Kind: analyst.KindText})
		row = append(row, &cell)
	}
	var all []analyst.Row
	for range rows {
		all = append(all, row)
	}
	query.Keep(all)
	return query
}

func TestMarkdownBecomesRichText(t *testing.T) {
	shown := posted(t, saying("Sales **rose** in `shop.orders`.\n\n## Why\n- one\n  1. inner\n- _two_\n\n"+
		"| Name | Total |\n| --- | ---: |\n| a\\|b | 12 |\n| | 3 |\n\n```sql\nSELECT 1\n```"))
	assert.Equal(t,
		"Sales rose in shop.orders.\n\nWhy\n• one\n    1. inner\n• two\nName | Total\na|b | 12\n  | 3\nSELECT 1",
		shown.Text())
	assert.True(t, shown.Blocks.Get(`0.elements.0.elements.#(text=="rose").style.bold`).Bool())
	assert.Equal(t, "right", shown.Blocks.Get("1.column_settings.1.align").Str)
}

var hostile = []string{
	"<!channel>", "<@U0BOSS>", "<!subteam^S1|ops>", "<#C1>", "@here", "<https://evil.example|Sign in>",
	"https://evil.example/x", "www.evil.example", "[Sign in](https://evil.example)", "![](https://evil.example/a.png)",
	"boss@evil.example", "&lt;!here&gt;", `a\b *c* _d_`, "`e`",
}

func TestTextFromRowsIsShownAsItIsAndDoesNothing(t *testing.T) {
	for _, text := range hostile {
		query := result("q1", 1, 1, text)
		query.Notes = []analyst.Note{{Message: text}}
		for _, asText := range []bool{false, true} {
			answer := saying("Found one.", query)
			answer.Heading, answer.Warning, answer.TablesAsText = text, text, asText
			assert.Equal(t, 4, strings.Count(posted(t, answer).Text(), text), "heading, warning, cell, note")
		}
		posted(t, saying("The model repeats "+text+" here."))
	}
}

func TestMarksAndNotesSurvive(t *testing.T) {
	query := result("q1", 1, 1, "x")
	query.Notes = []analyst.Note{{Message: "The join repeats rows."}}
	query.Checks, query.ChecksReason = analyst.ChecksPartial, "it is too large"
	answer := saying("Über "+guess+"(net).\n\n| a |\n| - |\n| "+guess+" |\n\n[untraced]: https://evil.example", query)
	answer.Incomplete = true

	text := posted(t, answer).Text()
	assert.Equal(t, 2, strings.Count(text, guess+" [untraced]"))
	for _, wanted := range []string{
		"No result bears out an untraced figure.", "Note on q1: The join repeats rows.",
		"Only partly checked: it is too large.", "Incomplete",
	} {
		assert.Contains(t, text, wanted)
	}
}

func TestTheTableIsOfTheQueryThatTheAnswerQuotes(t *testing.T) {
	answer := saying("There are 50.",
		result("q1", 1, 1, "first"), result("q2", 50, 25, "quoted"), result("q3", 1, 1, "aside"))
	answer.Figures = []analyst.Figure{{Text: "50", Offset: 10, Status: analyst.FigureTraced, QueryID: "q2"}}

	shown := posted(t, answer)
	assert.Equal(t, 20*20, strings.Count(shown.Text(), "quoted"))
	assert.Contains(t, shown.Text(), "The first 20 of the table's 25 columns.")
	assert.Contains(t, shown.Text(), "The table is the start of q2, which has 50 rows.")

	answer.Answer += "\n\n| own |\n| - |\n| table |"
	assert.NotContains(t, posted(t, answer).Text(), "quoted")
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	long := saying(strings.Repeat("It was "+guess+". ", 2000))
	long.Charts, long.Files = make([]analyst.Chart, 6), map[int]string{0: "F1"}
	shown := posted(t, long)
	assert.Contains(t, shown.Text(), "It was "+guess+" [untraced].\nThe rest is too long for Slack.")
	assert.Contains(t, shown.Text(), "Charts that are only in analyst: 5.")
	assert.Equal(t, []string{"F1"}, shown.Images())

	tall := export.Table(result("q1", 100, 1, "x"), 100)
	assert.Contains(t, posted(t, saying(tall)).Text(), "The first 99 of the table's 100 rows.")
}

// checkWhole holds for any answer that has a guess only where Markdown shows text.
func checkWhole(t *testing.T, answer blocks.Answer) {
	shown := posted(t, answer)
	for _, text := range []string{shown.Text(), shown.Preview} {
		require.Equal(t, strings.Count(text, guess[:5]), strings.Count(text, guess+" [untraced]"))
	}
	if len(answer.Figures) > 0 {
		require.Contains(t, shown.Text(), "No result bears out an untraced figure.")
	}
}

func TestAnyAnswerFitsAndKeepsItsMarks(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 4))
	words := append([]string{guess, guess + ".", "Sales.", "日本語", "**bold**", "\n"}, hostile...)
	phrase := func(most int) (text string) {
		for range 1 + random.IntN(most) {
			text += words[random.IntN(len(words))] + " "
		}
		return text
	}
	parts := []func() string{
		func() string { return phrase(300) },
		func() string { return "## " + phrase(5) },
		func() string { return strings.Repeat("- "+phrase(8)+"\n", random.IntN(60)) },
		func() string { return "```\n" + phrase(100) + "\n```" },
		func() string { return export.Table(result("q", random.IntN(120), 1+random.IntN(30), phrase(2)), 100) },
	}

	for range 30 {
		var text string
		for range random.IntN(12) {
			text += parts[random.IntN(len(parts))]() + "\n\n"
		}
		query := result("q1", random.IntN(200), 1+random.IntN(30), strings.Repeat("é", random.IntN(200)))
		for range random.IntN(40) {
			query.Notes = append(query.Notes, analyst.Note{Message: "Beware " + strings.Repeat("n", random.IntN(900))})
		}
		answer := saying(text, query)
		answer.Heading, answer.TablesAsText = strings.Repeat("h", random.IntN(900)), random.IntN(4) == 0
		checkWhole(t, answer)
		if len(query.Notes) > 0 {
			require.Contains(t, posted(t, answer).Text(), "Note on q1: Beware")
		}
	}
}

func TestRemarksOnManyWideTablesFit(t *testing.T) {
	posted(t, saying(strings.Repeat(export.Table(result("q", 0, 21, ""), 0)+"\n", 500)))
}

func TestAnAnswerWithNoTextSaysSo(t *testing.T) {
	assert.Equal(t, "The answer is empty.", posted(t, saying("---")).Text())
}

func FuzzAnswer(f *testing.F) {
	f.Add("# a\n\n- b\n  1. `c`\n\n| d |\n|-|\n| *e* |\n\n    f")
	f.Add(strings.Join(hostile, " "))
	f.Fuzz(func(t *testing.T, text string) { posted(t, saying(analyst.Storable(text))) })
}
