package charts

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
)

// box is the room that a text takes.
type box struct{ left, top, right, bottom float64 }

func (s *scene) boxOf(t text) box {
	length := s.measure(t.words, t.size)
	if t.turned {
		return box{t.x - t.size/2, t.y - (1-t.anchor)*length, t.x + t.size/2, t.y + t.anchor*length}
	}
	return box{t.x - t.anchor*length, t.y - t.size/2, t.x + (1-t.anchor)*length, t.y + t.size/2}
}

// requireLegible checks that every text is on the page, and clear of every other.
func requireLegible(t require.TestingT, s *scene) {
	var boxes []box
	for _, text := range s.texts {
		a := s.boxOf(text)
		onPage := a.left >= 0 && a.top >= 0 && a.right <= s.width && a.bottom <= s.height
		require.True(t, onPage, "%q is off the page", text.words)

		for i, b := range boxes {
			if a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom {
				require.Failf(t, "labels overlap", "%q and %q", text.words, s.texts[i].words)
			}
		}
		boxes = append(boxes, a)
	}
}

var anyWords = rapid.StringMatching(`[Wi订я ]{0,40}`)

// anyXs returns a kind of column, and different values of it.
func anyXs(t *rapid.T) (kind string, xs []string) {
	stride := rapid.SampledFrom([]int{1, 3, 7, 400, 3600, 86400, 2_000_000}).Draw(t, "stride")
	style := rapid.SampledFrom([]string{"text", "number", "date", "month end", "timestamp"}).Draw(t, "style")
	longestSkip := rapid.SampledFrom([]int{1, 1, 3, 50}).Draw(t, "longest skip")

	n := 0
	for range rapid.IntRange(1, 30).Draw(t, "rows") {
		n += rapid.IntRange(1, longestSkip).Draw(t, "skip")
		switch style {
		case "text":
			xs = append(xs, fmt.Sprint(anyWords.Draw(t, "label"), n, "."))
		case "number":
			xs = append(xs, fmt.Sprint(n*stride))
		case "date":
			xs = append(xs, dayNumber(n*(1+(stride-1)%1000)))
		case "month end":
			xs = append(xs, dayInMonth(2024*12+n*(1+(stride-1)%12), 31).Format(time.DateOnly))
		default:
			xs = append(xs, inBerlin(autumn.Add(time.Duration((n-5)*stride)*time.Second)))
		}
	}
	return strings.Replace(style, "month end", "date", 1), xs
}

func TestNoLabelIsDroppedOrOverlaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom(analyst.ChartKinds).Draw(t, "kind")
		xKind, xs := anyXs(t)
		groups := rapid.SliceOfNDistinct(anyWords, 1, 4, analyst.OneLine).Draw(t, "series")
		size := math.Pow10(rapid.IntRange(-9, 20).Draw(t, "size"))
		rightSize := math.Pow10(rapid.IntRange(-9, 20).Draw(t, "right size"))
		value := rapid.IntRange(-3, 100)

		var rows []string
		for _, x := range xs {
			right := rightSize * float64(value.Draw(t, "y2"))
			for _, group := range groups {
				rows = append(rows, fmt.Sprintf("%s|%g|%s|%g", x, size*float64(value.Draw(t, "y")), group, right))
			}
		}
		name := rapid.StringMatching(`[W_]{0,30}`).Draw(t, "column")
		e := of(kind, fmt.Sprintf("x%s:%s y s%[1]s z", name, xKind), rows...)
		e.narrow = rapid.Bool().Draw(t, "narrow")
		isBars := kind == kindBar || kind == kindStackedBar
		switch {
		case kind == kindPie:
			e.Series = ""
		case kind == kindHeatmap && rapid.Bool().Draw(t, "x down"):
			e.X, e.Series = e.Series, e.X
		case (isBars || kind == kindLine) && rapid.Bool().Draw(t, "right axis"):
			e = e.withRight("z")
			e.YLabel, e.Y2Label = anyWords.Draw(t, "unit"), anyWords.Draw(t, "right unit")
		}
		if kind == kindPie && Check(e.ChartSpec, e.query) != nil {
			return
		}

		s := e.scene(t)
		requireLegible(t, s)
		if kind != kindPie {
			requireWritten(t, s, groups)
		}
		if xKind == "text" && (isBars || kind == kindHeatmap) {
			requireWritten(t, s, xs)
		}
	})
}

// requireWritten looks for labels, however they are wrapped.
func requireWritten(t *rapid.T, s *scene, labels []string) {
	var all strings.Builder
	for _, text := range s.texts {
		all.WriteString(strings.ReplaceAll(text.words, " ", ""))
	}
	for _, label := range labels {
		require.Contains(t, all.String(), strings.ReplaceAll(label, " ", ""))
	}
}
