package figures

import (
	"slices"
	"strings"
)

// hedge is how a figure owns up to being rounded.
type hedge int

const (
	unhedged hedge = iota
	about
	over
	under
)

var (
	aboutCue = newCue(`about around roughly approximately approx some ca circa etwa rund environ unos около 约 約`)
	overCue  = newCue(`over above uber more_than at_least mehr_als plus_de mas_de`)
	underCue = newCue(`under below nearly almost knapp fast less_than fewer_than pres_de presque casi moins_de`)
)

// reachOfCue is how many bytes before or after a figure may hold its hedge or direction.
const reachOfCue = 40

func lastWords(lead string) []word { return wordsIn(lead[max(0, len(lead)-reachOfCue):]) }

func hedgeOf(lead string) hedge {
	lead = strings.TrimRight(lead, " *_(")
	switch words := textOf(lastWords(lead)); {
	case strings.HasSuffix(lead, "~"), strings.HasSuffix(lead, "≈"), aboutCue.ends(words):
		return about
	case overCue.ends(words):
		return over
	case underCue.ends(words):
		return under
	}
	return unhedged
}

var (
	fallCue = newCue(`fell dropped declined decreased dipped shrank slipped down drop_of fall_of decline_of decrease_of
		sank sanken fiel ruckgang_von ruckgang
		baisse_de recul_de recule_de reculent_de
		cayo bajo caida_del descenso_del`)
	riseCue = newCue(`rose grew increased climbed jumped gained up rise_of increase_of gain_of
		stieg stiegen wuchs anstieg_von anstieg
		hausse_de progresse_de progressent_de
		subio crecio aumento_del`)
	lessCue = newCue(`lower less fewer drop fall decline decrease below weniger niedriger menos`)
	moreCue = newCue(`higher more rise increase above mehr hoher mas`)
	makeUp  = newCue(`make_up makes_up made_up making_up`)
	// fillers may stand between such a word and its figure.
	fillers = slices.Concat(aboutCue, newCue(`by nearly almost only just um un`))
)

// directionOf tells a fall, as -1, or a rise, as 1, from a figure that may be either or neither.
func directionOf(lead, tail string) float64 {
	before := textOf(slices.DeleteFunc(lastWords(lead[strings.LastIndexAny(lead, ",;:|.")+1:]), fillers.has))
	tail = strings.TrimLeft(tail[:min(len(tail), reachOfCue)], " *_$€")
	var next word
	if words := wordsIn(tail); len(words) > 0 && words[0].start == 0 {
		next = words[0]
	}
	switch {
	case fallCue.ends(before), lessCue.has(next):
		return -1
	case riseCue.ends(before) && !makeUp.ends(before), moreCue.has(next):
		return 1
	}
	return 0
}
