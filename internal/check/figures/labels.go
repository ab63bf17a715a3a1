package figures

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"analyst/internal/check/prose"
)

// label is a text that names some rows.
type label struct {
	filter
	words []prose.Word
	// inColumns has its rows in each column that holds it, as an airport is in both "from" and "to".
	inColumns map[int][]int
	// isAlias is set for one word of a longer label, such as a surname.
	isAlias bool
}

// labelMentions takes the longest label that starts at each word.
func (c *checker) labelMentions(s *sheet) (mentions []mention) {
	byFirstWord := s.labelsByFirstWord()
	var previous *label
	for i := 0; i < len(c.words); i++ {
		candidates := byFirstWord[singular(c.words[i].Text)]
		if len(candidates) == 0 || !c.effort.Spend(len(candidates)) {
			continue
		}
		if found := slices.IndexFunc(candidates, func(l *label) bool { return l.starts(c.words[i:]) }); found >= 0 {
			l := candidates[found]
			whole := prose.Between(c.words[i].Start, c.words[i+len(l.words)-1].End)
			mentions = append(mentions, mention{Span: whole, filter: l.filter, isName: true})
			if previous != nil {
				c.orderPair(mentions[len(mentions)-2:], previous, l)
			}
			previous = l
			i += len(l.words) - 1
		}
	}
	return mentions
}

var route = regexp.MustCompile(`^[* ]*(?:to|nach|vers|[-–→|])[* ]*$`)

// orderPair reads "LAX to ORD" in the order of the columns that hold both.
func (c *checker) orderPair(pair []mention, first, second *label) {
	gap := c.text(prose.Between(pair[0].End, pair[1].Start))
	if len(first.inColumns) == 0 || len(second.inColumns) == 0 || !route.MatchString(gap) {
		return
	}
	from := slices.Min(slices.Collect(maps.Keys(first.inColumns)))
	to := slices.Max(slices.Collect(maps.Keys(second.inColumns)))
	if from < to && len(intersection(first.inColumns[from], second.inColumns[to])) > 0 {
		pair[0].filter = filter{axis(from), first.inColumns[from]}
		pair[1].filter = filter{axis(to), second.inColumns[to]}
	}
}

// shortestAlias is in bytes. Shorter labels must keep their case too, so that "us" is not the US.
const shortestAlias = 4

// singular lets "weekends" name the row "Weekend".
func singular(text string) string {
	const shortest = 6
	if len(text) < shortest {
		return text
	}
	return strings.TrimSuffix(text, "s")
}

func (l *label) starts(words []prose.Word) bool {
	isSameWord := func(own, w prose.Word) bool { return singular(own.Text) == singular(w.Text) }
	if len(words) < len(l.words) || !slices.EqualFunc(l.words, words[:len(l.words)], isSameWord) {
		return false
	}
	isCode := len(l.words) == 1 && len(l.words[0].Text) < shortestAlias && l.words[0].IsCapital
	needsCapital := l.isAlias || isCode
	return words[0].IsCapital || !needsCapital
}

// afterthought is what an answer leaves out of "Paris (France)".
var afterthought = regexp.MustCompile(` \(\D+\)$`)

var isRange = regexp.MustCompile(`\d ?[-–] ?\$?\d`)

// labelsByFirstWord has the longest first. A text that stands in two columns is one label, on the first one's axis.
func (s *sheet) labelsByFirstWord() map[string][]*label {
	labels, aliases := map[string]*label{}, map[string][]*label{}
	for _, column := range s.labels {
		for row := range s.Rows {
			text := s.At(row, column).Text()
			if !mayBeLabel(text) {
				continue
			}
			words := prose.WordsIn(strings.Map(prose.PlainRune, afterthought.ReplaceAllString(text, "")))
			key := prose.TextOf(words)
			if labels[key] == nil && len(words) > 0 {
				labels[key] = &label{filter: filter{axis: axis(column)}, words: words, inColumns: map[int][]int{}}
				for _, w := range aliasesOf(words) {
					aliases[w.Text] = append(aliases[w.Text], labels[key])
				}
			}
			if l := labels[key]; l != nil {
				l.members = append(l.members, row)
				l.inColumns[column] = append(l.inColumns[column], row)
			}
		}
	}
	byFirstWord := map[string][]*label{}
	for _, l := range labels {
		slices.Sort(l.members)
		l.members = slices.Compact(l.members)
		first := singular(l.words[0].Text)
		byFirstWord[first] = append(byFirstWord[first], l)
	}
	for _, list := range byFirstWord {
		slices.SortFunc(list, func(a, b *label) int {
			return cmp.Or(len(b.words)-len(a.words), strings.Compare(prose.TextOf(a.words), prose.TextOf(b.words)))
		})
	}
	for _, text := range slices.Sorted(maps.Keys(aliases)) {
		if owners := aliases[text]; len(owners) == 1 {
			alias := &label{filter: owners[0].filter, words: []prose.Word{{Text: text}}, isAlias: true}
			byFirstWord[singular(text)] = append(byFirstWord[singular(text)], alias)
		}
	}
	return byFirstWord
}

func mayBeLabel(text string) bool {
	if len(text) > longestLabel {
		return false
	}
	return strings.ContainsFunc(text, unicode.IsLetter) || isRange.MatchString(text)
}

// aliasesOf returns the words by which a short name may go: "Kim" for "David Kim".
func aliasesOf(words []prose.Word) []prose.Word {
	const longestName, shortestWord = 3, 3
	if len(words) < 2 || len(words) > longestName {
		return nil
	}
	return where(words, func(w prose.Word) bool {
		isCommon := articles.Has(w) || totalCue.Has(w) || prose.MonthOf(w) > 0
		return w.IsCapital && len(w.Text) >= shortestWord && !isCommon
	})
}
