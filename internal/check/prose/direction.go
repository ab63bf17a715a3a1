package prose

import (
	"slices"
	"strings"
)

// Hedge is how a figure owns up to being rounded.
type Hedge int

// The hedges, as in "5", "about 5", "over 5" and "nearly 5".
const (
	Unhedged Hedge = iota
	About
	Over
	Under
)

var (
	// AboutCue stands before a rounded figure.
	AboutCue = NewCue(`about around roughly approximately approx some ca circa etwa rund environ unos около 约 約`)
	overCue  = NewCue(`over above uber more_than at_least mehr_als plus_de mas_de`)
	underCue = NewCue(`under below nearly almost knapp fast less_than fewer_than pres_de presque casi moins_de`)
)

// reachOfCue is how many bytes before or after a figure may hold its hedge or direction.
const reachOfCue = 40

func lastWords(lead string) []Word { return WordsIn(lead[max(0, len(lead)-reachOfCue):]) }

func hedgeOf(lead string) Hedge {
	lead = strings.TrimRight(lead, " *_(")
	switch words := TextOf(lastWords(lead)); {
	case strings.HasSuffix(lead, "~"), strings.HasSuffix(lead, "≈"), AboutCue.Ends(words):
		return About
	case overCue.Ends(words):
		return Over
	case underCue.Ends(words):
		return Under
	}
	return Unhedged
}

var (
	fallCue = NewCue(`fell dropped declined decreased dipped shrank slipped down drop_of fall_of decline_of decrease_of
		sank sanken fiel ruckgang_von ruckgang
		baisse_de recul_de recule_de reculent_de
		cayo bajo caida_del descenso_del`)
	riseCue = NewCue(`rose grew increased climbed jumped gained up rise_of increase_of gain_of
		stieg stiegen wuchs anstieg_von anstieg
		hausse_de progresse_de progressent_de
		subio crecio aumento_del`)
	// LessCue follows a fall, as in "5% lower".
	LessCue = NewCue(`lower less fewer drop fall decline decrease below weniger niedriger menos`)
	// MoreCue follows a rise.
	MoreCue = NewCue(`higher more rise increase above mehr hoher mas`)
	makeUp  = NewCue(`make_up makes_up made_up making_up`)
	// fillers may stand between such a word and its figure.
	fillers = slices.Concat(AboutCue, NewCue(`by nearly almost only just um un`))
)

// directionOf tells a fall, as -1, or a rise, as 1, from a figure that may be either or neither.
func directionOf(lead, tail string) float64 {
	before := TextOf(slices.DeleteFunc(lastWords(lead[strings.LastIndexAny(lead, ",;:|.")+1:]), fillers.Has))
	tail = strings.TrimLeft(tail[:min(len(tail), reachOfCue)], " *_$€")
	var next Word
	if words := WordsIn(tail); len(words) > 0 && words[0].Start == 0 {
		next = words[0]
	}
	switch {
	case fallCue.Ends(before), LessCue.Has(next):
		return -1
	case riseCue.Ends(before) && !makeUp.Ends(before), MoreCue.Has(next):
		return 1
	}
	return 0
}
