package figures

import (
	"slices"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/check/prose"
	"analyst/internal/check/results"
)

// figure is a number that is being accounted for. Its Status is empty until then.
type figure struct {
	prose.Number
	Checked
	place
	citation *cite.Citation
	// isKey is set for the number in a name, as in "Store 1".
	isKey bool
	// isOfAnotherRow is set if it stands in a result, but not where its words say.
	isOfAnotherRow bool
	// before and after are its neighbours within the sentence, keys aside.
	before, after *figure
	// said are the words that tell what it is: its sentence, or its header and the labels of its row.
	said string
	// around are the few on either side of it.
	around string
	views  map[*sheet]*view
	// truth is its value without rounding, once it is accounted for. A percentage is kept as a fraction.
	truth float64
	// cell is where it was found, if it was.
	cell *results.Cell
}

func (c *checker) newFigure(n prose.Number) *figure {
	f := &figure{Number: n, place: c.placeOf(n.Span), views: map[*sheet]*view{}}
	f.Offset, f.Text = c.original(n.Span)
	const reach = 3
	f.said = c.saidOf(f.place)
	f.around = c.wordsBefore(f.place, f.Start, reach) + prose.TextOf(c.wordsAfter(f.place, f.End, reach))
	f.isKey = slices.ContainsFunc(c.sheets, func(s *sheet) bool {
		_, isNamed := s.mentionAt(n.End - 1)
		return isNamed
	})
	return f
}

func (c *checker) linkNeighbours() {
	var last *figure
	for _, f := range c.figures {
		if last != nil && last.sentence == f.sentence {
			f.before = last
		}
		if f.isKey {
			continue
		}
		if f.before != nil {
			f.before.after = f
		}
		last = f
	}
}

// figuresIn returns those that start within a span.
func (c *checker) figuresIn(within prose.Span) []*figure { return prose.StartingIn(c.figures, within) }

func (f *figure) isOpen() bool { return f.Status == "" }

func (f *figure) isAccounted() bool { return !f.isOpen() && f.Status != analyst.FigureUntraced }

func (f *figure) hasUnitOf(other *figure) bool {
	return f.Percent == other.Percent && f.IsMoney == other.IsMoney
}

func (f *figure) refuse(why string) {
	f.Figure = analyst.Figure{Text: f.Text, Offset: f.Offset, Status: analyst.FigureUntraced}
	f.Why = why
}

func (f *figure) traceTo(cell results.Cell, truth float64) {
	f.Status, f.QueryID, f.Row, f.Column = analyst.FigureTraced, cell.Result.ID, &cell.Row, &cell.Column
	f.truth, f.cell, f.Why = truth, &cell, ""
}

func (f *figure) deriveBy(queryID, formula string, truth float64) {
	f.Status, f.QueryID, f.Formula = analyst.FigureDerived, queryID, formula
	f.truth, f.Why = truth, ""
}

// isShort holds for one or two digits, which match much by chance.
func (f *figure) isShort() bool { return f.Readings[0].Digits <= 2 }

func (f *figure) isSmallCount() bool { return f.isCount() && f.isShort() && f.Readings[0].Value < 100 }

// says reports whether the figure's words hold any of some cues.
func (f *figure) says(cues ...prose.Cue) bool {
	return slices.ContainsFunc(cues, func(c prose.Cue) bool { return c.IsIn(f.said) })
}

// nextWord is empty where punctuation follows.
func (c *checker) nextWord(f *figure) prose.Word {
	if words := c.wordsAfter(f.place, f.End, 1); len(words) > 0 {
		return words[0]
	}
	return prose.Word{}
}
