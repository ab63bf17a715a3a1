package eval

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// number is one that an answer states. The answer's language is unknown, so 1.234 has two readings. Signs are left
// out, since "fell 12%" has none.
type number struct {
	text     string
	at       int
	readings []reading
	percent  bool
	// mayBeScaled says that a word follows, which in some language may be "million".
	mayBeScaled bool
}

// reading is a value, and the unit of its last digit.
type reading struct{ value, unit float64 }

var (
	numeral = regexp.MustCompile(`\d{1,3}(?:[ '’]\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?|\B\.\d+`)
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(_\d{2,3})*_\d{3}$`)
	// myriads is as in 6万7416.
	myriads     = regexp.MustCompile(`(?:(\d{1,4})[億亿억] ?)?(\d{1,4})[万萬만] ?(\d,\d{3}|\d{1,4})?`)
	percentSign = regexp.MustCompile(
		`(?i)^[*_]* ?(%|per ?cent|pct|pp\b|prozent|pour ?cent|por ?cie?nto|процент|パーセント)`)
	wordFollows = regexp.MustCompile(`^[*_]* ?\pL`)

	scales = []float64{1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e12}
)

// mostNumbers bounds the work on a long answer.
const mostNumbers = 5_000

func numbersIn(text string) (numbers []number) {
	for _, place := range numeral.FindAllStringIndex(text, mostNumbers) {
		written, rest := text[place[0]:place[1]], text[place[1]:]
		n := number{text: written, at: place[0], percent: percentSign.MatchString(rest)}
		n.mayBeScaled = !n.percent && wordFollows.MatchString(rest)
		n.readings = readingsOf(strings.NewReplacer(" ", "", "'", "", "’", "").Replace(written))
		if parts := strings.Fields(written); len(parts) > 1 { // They may be neighbours, as in "store 1 326".
			for _, part := range parts {
				n.readings = append(n.readings, readingsOf(part)...)
			}
		}
		numbers = append(numbers, n)
	}
	for _, place := range myriads.FindAllStringIndex(text, mostNumbers) {
		numbers = append(numbers, readMyriads(text[place[0]:place[1]], place[0]))
	}
	return numbers
}

func readMyriads(written string, at int) number {
	parts := myriads.FindStringSubmatch(written)
	read := reading{unit: 1}
	for i, scale := range []float64{1e8, 1e4, 1} {
		if value, err := strconv.ParseFloat(strings.ReplaceAll(parts[i+1], ",", ""), 64); err == nil {
			read = reading{read.value + value*scale, scale}
		}
	}
	return number{text: written, at: at, readings: []reading{read}}
}

func readingsOf(written string) (readings []reading) {
	for _, marks := range [][2]string{{".", ","}, {",", "."}} {
		whole, fraction, _ := strings.Cut(written, marks[0])
		whole = strings.ReplaceAll(whole, marks[1], "_")
		if strings.Contains(whole, "_") && !grouped.MatchString(whole) {
			continue
		}
		digits := strings.ReplaceAll(whole, "_", "")
		if fraction != "" {
			digits += "." + fraction
		}
		if value, err := strconv.ParseFloat(digits, 64); err == nil {
			decimals, exponent, _ := strings.Cut(strings.ToLower(fraction), "e")
			power, _ := strconv.Atoi(exponent) // Without one it is 0.
			readings = append(readings, reading{value, math.Pow10(power - len(decimals))})
		}
	}
	return slices.Compact(readings)
}

// is reports whether the number is a value, rounded to the digits that it is written with.
func (n number) is(value float64) bool {
	return slices.ContainsFunc(n.readings, func(r reading) bool {
		return r.rounds(value) || n.percent && r.rounds(100*value)
	})
}

// isAbout also takes "1,200" and "1.2 thousand" for 1,234.
func (n number) isAbout(value float64) bool {
	return n.is(value) || slices.ContainsFunc(n.readings, func(r reading) bool {
		if n.mayBeScaled && slices.ContainsFunc(scales, func(scale float64) bool { return r.rounds(value / scale) }) {
			return true
		}
		return r.unit == 1 && r.withoutZeros().rounds(value)
	})
}

// unitFactors turn cents, grams and spans of time into one another.
var unitFactors = []float64{7, 12, 24, 60, 100, 1000, 3600, 86400}

func (n number) isInOtherUnit(value float64) bool {
	return slices.ContainsFunc(unitFactors, func(factor float64) bool { return n.is(value*factor) || n.is(value/factor) })
}

// withoutZeros takes closing zeros for rounding, but keeps two digits: 600 is not 584.
func (r reading) withoutZeros() reading {
	for r.value >= 100*r.unit && math.Mod(r.value, 10*r.unit) == 0 {
		r.unit *= 10
	}
	return r
}

func (r reading) rounds(value float64) bool {
	// Rounding that moves a value by more than this share leaves too little of it: 2 is not 2.4.
	const coarsest = 0.1
	value = math.Abs(value)
	apart := math.Abs(r.value - value)
	if r.unit < 1 && r.value != 0 {
		return apart <= r.unit*halfUnit
	}
	return apart <= r.unit*halfUnit && apart <= coarsest*value
}

// numberWords are the small numbers that prose spells out, each list from zero.
var numberWords = func() map[string]float64 {
	words := map[string]float64{}
	for _, list := range []string{
		"zero/no/none/nobody/nothing/never/not one/single/once two/both/twice three four five six seven eight nine ten " +
			"eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty",
		"null/kein/keine/keinen ein/eine/einen zwei drei vier funf sechs sieben acht neun zehn elf zwolf",
		"aucun/aucune un/une deux trois quatre cinq six sept huit neuf dix onze douze",
		"cero/ningun/ninguno/ninguna uno/una dos tres cuatro cinco seis siete ocho nueve diez",
		"零 一 二/两 三 四 五 六 七 八 九 十",
	} {
		for value, spellings := range strings.Fields(list) {
			for word := range strings.SplitSeq(spellings, "/") {
				words[word] = float64(value)
			}
		}
	}
	return words
}()

// largestSpelt is the largest number that an answer is likely to write as a word.
const largestSpelt = 20
