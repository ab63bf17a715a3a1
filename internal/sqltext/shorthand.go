package sqltext

import (
	"fmt"
	"slices"
	"strings"
)

var (
	aggregates = strings.Fields("count count_star count_if countif sum fsum product avg mean min max median mode " +
		"any_value arbitrary first last arg_min arg_max argmin argmax min_by max_by list array_agg string_agg " +
		"listagg group_concat bool_and bool_or stddev stddev_pop stddev_samp variance var_pop var_samp corr " +
		"covar_samp quantile quantile_cont quantile_disc percentile_cont percentile_disc approx_count_distinct " +
		"covar_pop approx_quantile histogram regr_slope regr_intercept geomean weighted_avg mad")
	// afterSelect are the words that end a list of columns.
	afterSelect = append([]string{"from"}, afterFrom...)
)

// Longhand spells out the shorthands of newer engines, which PostgreSQL's parser does not know: GROUP BY ALL,
// ORDER BY ALL, a FROM that comes first, and a comma after the last item. What is not clear it leaves as it is.
func (ts Tokens) Longhand() (spelt Tokens) {
	ts = ts.selectFirst()
	selectAt := -1
	for i := 0; i < len(ts); i++ {
		token := ts[i]
		switch {
		case token.Kind == Group:
			token.Inside = token.Inside.Longhand()
		case token.Is("select"):
			selectAt = i
		case token.Is(",") && (i == len(ts)-1 || ts[i+1].Is(afterSelect...)):
			continue
		case token.Is("all") && ts.At(i-1).Is("by") && ts.At(i-2).Is("order"):
			token = madeWord("1")
		case token.Is("all") && ts.At(i-1).Is("by") && ts.At(i-2).Is("group") && selectAt >= 0:
			if places, isClear := groupedPlaces(ts[selectAt+1:]); isClear && len(places) == 0 {
				token = madeWord("()")
			} else if isClear {
				token = madeWord(strings.Join(places, ", "))
			}
		}
		spelt = append(spelt, token)
	}
	return spelt
}

func madeWord(text string) Token { return Token{Kind: Word, Space: " ", Text: text} }

// upTo returns the tokens before the first of some words.
func (ts Tokens) upTo(words []string) Tokens {
	for i, token := range ts {
		if token.Is(words...) && !ts.At(i-1).Is(".", "distinct", "within") {
			return ts[:i]
		}
	}
	return ts
}

func (ts Tokens) selectFirst() Tokens {
	_, body, ok := cutWith(ts)
	if !ok || !body.StartWith("from") {
		return ts
	}
	with, from := ts[:len(ts)-len(body)], slices.Clone(body.upTo(afterFrom))
	from[0].Space += " "
	columns, rest := Tokens{madeWord("select"), madeWord("*")}, body[len(from):]
	if rest.StartWith("select") {
		columns = append(Tokens{madeWord("select")}, rest[1:].upTo(afterFrom)...)
		rest = rest[len(columns):]
	}
	return slices.Concat(with, columns, from, rest)
}

// groupedPlaces numbers the columns that have no aggregate.
func groupedPlaces(afterSelectWord Tokens) (places []string, isClear bool) {
	for i, column := range afterSelectWord.upTo(afterSelect).Split(",") {
		switch {
		case len(column) == 0:
		case column[len(column)-1].Is("*"), column.Index("over") >= 0 && !column.aggregate():
			return nil, false
		case !column.aggregate():
			places = append(places, fmt.Sprint(i+1))
		}
	}
	return places, true
}

func (ts Tokens) aggregate() bool {
	for i, token := range ts {
		isCall := token.Is(aggregates...) && ts.At(i+1).InParentheses()
		if isCall || !token.Inside.At(0).Is("select", "with") && token.Inside.aggregate() {
			return true
		}
	}
	return false
}
