//go:build answers

package figures_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/check/figures"
	"analyst/internal/check/results"
)

// recorded is a line of the file that ANSWERS names: a model's first answer, with its notation.
type recorded struct {
	Reply    string
	Evidence figures.Evidence
}

// rate counts what happened among what could have.
type rate struct{ hits, of int }

type measurement struct {
	*testing.T
	*rand.Rand
	rates map[string]*rate
}

func (m measurement) count(name string, isHit bool) {
	if m.rates[name] == nil {
		m.rates[name] = &rate{}
	}
	if m.rates[name].of++; isHit {
		m.rates[name].hits++
	}
}

func (m measurement) share(name string) float64 {
	require.Contains(m, m.rates, name)
	return float64(m.rates[name].hits) / float64(m.rates[name].of)
}

// TestRealAnswers takes every answer for right, so read what it logs as flagged.
func TestRealAnswers(t *testing.T) {
	file, err := os.Open(os.Getenv("ANSWERS"))
	require.NoError(t, err)
	defer file.Close()
	m := measurement{t, rand.New(rand.NewPCG(1, 2)), map[string]*rate{}}
	for decoder := json.NewDecoder(file); decoder.More(); {
		var r recorded
		require.NoError(t, decoder.Decode(&r))
		cited := cite.Expand(t.Context(), r.Reply, results.Of(r.Evidence.Queries))
		assert.Empty(t, cited.Faults)
		m.measure("cited", cited, cited, r.Evidence)
		m.measure("stripped", cite.Answer{Text: cited.Text}, cited, r.Evidence)
	}
	for _, name := range slices.Sorted(maps.Keys(m.rates)) {
		t.Logf("%-50s %5d of %5d  %5.1f%%", name, m.rates[name].hits, m.rates[name].of, 100*m.share(name))
	}
	assert.LessOrEqual(t, m.share("cited: flagged"), 0.005)
	assert.LessOrEqual(t, m.share("stripped: flagged"), 0.02)
	for name, least := range map[string]float64{
		"cited: long": 0.995, "cited: short": 0.98, "cited: wrong row": 0.95,
		"stripped: long": 0.97, "stripped: short": 0.8, "stripped: wrong row": 0.7,
	} {
		assert.GreaterOrEqual(t, m.share(name), least, name)
	}
}

func (m measurement) measure(kind string, answer, cited cite.Answer, evidence figures.Evidence) {
	isSentBack := false
	for _, f := range figures.CheckCited(m.Context(), answer, evidence) {
		isFlagged := f.Status == analyst.FigureUntraced
		start := len(string([]rune(answer.Text)[:f.Offset]))
		m.tally(kind+": flagged", answer.Text, start, isFlagged)
		if isSentBack = isSentBack || isFlagged; isFlagged {
			m.Logf("FLAGGED %s: %s (%s)", kind, excerpt(answer.Text, start, start+len(f.Text)), f.Why)
		}
	}
	m.count(kind+": answers sent back", isSentBack)

	for _, at := range numeralsIn(answer.Text, evidence) {
		isWritten := func(c cite.Citation) bool { return c.Start <= at[0] && at[0] < c.End }
		if slices.ContainsFunc(answer.Citations, isWritten) {
			continue // Code does not mistype.
		}
		digits := answer.Text[at[0]:at[1]]
		length := ": short"
		if len(strings.TrimLeft(nonDigit.ReplaceAllString(digits, ""), "0")) > 2 {
			length = ": long"
		}
		m.try(kind+length, replace(answer, at[0], at[1], m.mistype(digits)), at[0], evidence)
	}
	for i := range cited.Citations {
		m.takeFromAnotherRow(kind, answer, cited, i, evidence)
	}
}

// tally also counts prose apart, since the many cells of tables are easier.
func (m measurement) tally(name, text string, start int, isHit bool) {
	m.count(name, isHit)
	if line := text[strings.LastIndexByte(text[:start], '\n')+1:]; !strings.HasPrefix(line, "|") {
		m.count(name+", in prose", isHit)
	}
}

// try counts a corrupted figure as caught only if it is listed as untraced.
func (m measurement) try(name string, answer cite.Answer, start int, evidence figures.Evidence) {
	offset := utf8.RuneCountInString(answer.Text[:start])
	var found analyst.Figure
	for _, f := range figures.CheckCited(m.Context(), answer, evidence) {
		if f.Offset <= offset && offset < f.Offset+utf8.RuneCountInString(f.Text) {
			found = f.Figure
		}
	}
	isCaught := found.Status == analyst.FigureUntraced
	m.tally(name, answer.Text, start, isCaught)
	if !isCaught {
		where := excerpt(answer.Text, start, start+1)
		m.Logf("MISSED %s: %s (%s %s %s)", name, where, found.Status, found.QueryID, found.Formula)
	}
}

var (
	nonDigit   = regexp.MustCompile(`\D`)
	anyNumeral = regexp.MustCompile(`\d+(?:[.,\p{Zs}]\d{3}\b)*(?:[.,]\d+)?`)
	month      = `(?:J[au]n|F[eé]|f[eé]v|[Mm][aä][ryi]|[Aa][pvb]r|[Jj]u[inl]|jan|` +
		`[Aa](?:ug|oû)|[Ss]ep|[Oo][ck]t|[Nn]ov|[Dd][eé][cz])\pL{0,6}`
	day  = `\d\d?(?:\.|er|st|nd|rd|th)?`
	days = day + `(?: ?(?:–|-|to|and|bis|au|al|et|und) ?` + day + `)*`
	// isNoQuantity is dates, times, years, list markers, code, and digits that are stuck to a name.
	isNoQuantity = regexp.MustCompile(`(?m)\b(?:19|20)\d\d(?:-\d\d){0,2}\b|\d\d?:\d\d(?::\d\d)?|\d\d\.\d\d\.\d{4}|` +
		`\b` + days + ` (?:de )?` + month + `|` + month + ` ` + days + `\b|\d\. Quartal|` +
		`^\d+\. |` + "`[^`]*`" + `|\pL[-_]?\d+|\d+(?:st|nd|rd|th|er?)\b`)
)

// numeralsIn goes by rules of its own, so that a numeral which the checker skips counts as a miss.
func numeralsIn(text string, evidence figures.Evidence) [][]int {
	blank := func(found string) string { return strings.Repeat("_", len(found)) }
	for _, query := range evidence.Queries {
		for _, row := range query.Rows {
			for _, cell := range row {
				if cell != nil && strings.ContainsFunc(*cell, unicode.IsLetter) && len(*cell) > 2 {
					text = strings.ReplaceAll(text, *cell, blank(*cell))
				}
			}
		}
	}
	return anyNumeral.FindAllStringIndex(isNoQuantity.ReplaceAllStringFunc(text, blank), -1)
}

// mistype changes one digit.
func (m measurement) mistype(digits string) string {
	for {
		changed := []byte(digits)
		place := m.IntN(len(changed))
		changed[place] = byte('0' + m.IntN(10))
		isDigit := !nonDigit.MatchString(digits[place : place+1])
		gainsLeadingZero := changed[0] == '0' && digits[0] != '0'
		if isDigit && string(changed) != digits && !gainsLeadingZero {
			return string(changed)
		}
	}
}

func replace(answer cite.Answer, start, end int, text string) cite.Answer {
	changed := cite.Answer{Text: answer.Text[:start] + text + answer.Text[end:]}
	changed.Citations = slices.Clone(answer.Citations)
	for i, citation := range changed.Citations {
		if citation.Start >= end {
			changed.Citations[i].Start += len(text) - (end - start)
			changed.Citations[i].End += len(text) - (end - start)
		}
	}
	return changed
}

// takeFromAnotherRow replaces a cited cell's figure with that of another row in its column.
func (m measurement) takeFromAnotherRow(kind string, answer, cited cite.Answer, place int, evidence figures.Evidence) {
	citation := cited.Citations[place]
	isPlainNumber := citation.Fault == "" && citation.Formula == "" && !citation.IsText
	isWrittenByCode := citation.IsWritten() && answer.Citations != nil
	if !isPlainNumber || isWrittenByCode {
		return
	}
	numerals := anyNumeral.FindAllStringIndex(cited.Text[:citation.End], -1)
	if len(numerals) == 0 {
		return
	}
	at, cell := numerals[len(numerals)-1], citation.Cells[0]
	digits := cited.Text[at[0]:at[1]]
	example := digits
	if strings.HasPrefix(strings.TrimSpace(cited.Text[at[1]:]), "%") {
		example += "%"
	}
	for _, row := range m.Perm(len(cell.Result.Rows)) {
		notation := fmt.Sprintf(`{{%s."%s"[%d]:%s}}`, cell.Result.ID, cell.Header().Name, row+1, example)
		other := cite.Expand(m.Context(), notation, results.Of(evidence.Queries))
		text := anyNumeral.FindString(other.Text)
		if text == "" || text == digits || row == cell.Row {
			continue
		}
		changed := replace(answer, at[0], at[1], text)
		m.try(kind+": wrong row", changed, at[0], evidence)
		if answer.Citations != nil {
			changed.Citations[place].Value = other.Citations[0].Value
			m.try(kind+": wrong row, and cited so", changed, at[0], evidence)
		}
		return
	}
}

func excerpt(text string, start, end int) string {
	const reach = 110
	before := text[max(strings.LastIndexByte(text[:start], '\n')+1, start-reach):start]
	after, _, _ := strings.Cut(text[end:min(len(text), end+reach/2)], "\n")
	return strings.ToValidUTF8(before+"«"+text[start:end]+"»"+after, "")
}
