package prose

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Number is a numeral in a text, with its sign, currency and unit.
type Number struct {
	Span
	Readings []Reading
	Percent  bool
	Points   bool
	IsMoney  bool
	// Sign is 1 or -1 if one is written. Direction is set by that, and also by words such as "fell by".
	Sign, Direction float64
	// Bare is set for digits with no sign, separator or unit.
	Bare bool
}

// Fits reports whether a value rounds to the number, whatever their signs.
func (n Number) Fits(value float64) bool {
	return slices.ContainsFunc(n.Readings, func(r Reading) bool { return r.fits(value) })
}

// Equals allows for no rounding.
func (n Number) Equals(value float64) bool {
	return slices.ContainsFunc(n.Readings, func(r Reading) bool { return isSame(r.Value, math.Abs(value)) })
}

// States holds for 5% too, if the value is 0.05.
func (n Number) States(value float64) bool {
	if n.Percent && n.Equals(100*value) {
		return true
	}
	return n.Equals(value)
}

// isSame allows for the dust of binary arithmetic.
func isSame(a, b float64) bool { return math.Abs(a-b) <= math.Abs(a)*1e-12 }

// IsWithin reports whether one of some ordered numbers covers a position.
func IsWithin(numbers []Number, position int) bool {
	i := sort.Search(len(numbers), func(i int) bool { return numbers[i].End > position })
	return i < len(numbers) && numbers[i].Holds(position)
}

var (
	numeral = regexp.MustCompile(`\d{1,3}(?:[ '’]\d{3})+\b(?:[.,]\d+)?|` + // In groups that spaces set apart.
		`\d+(?:[.,]\d+)*(?:[eE][-+]?\d\d?\b)?|\.\d+`)
	prefix        = regexp.MustCompile(`[-−+]?(?:%|[A-Z]{0,2}\p{Sc}|\b(?:` + currencyCodes + `))?[-−]?$`)
	currency      = regexp.MustCompile(`[\p{Sc}\pL]`)
	currencyAfter = regexp.MustCompile(`^ ?(?:\p{Sc}(?:\D|$)|USD|EUR)`)
	rangeTo       = regexp.MustCompile(`^ ?(?:-|–|to) ?\p{Sc}?[\d.,]+`)
	myriads       = regexp.MustCompile(`^[万萬만] ?(\d,\d{3}|\d{1,4})(?:$|[^\d万萬만千])`)
)

const currencyCodes = `USD|EUR|GBP|CHF|INR|JPY|CNY|Rp|Rs|kr`

// longestPrefix is in bytes.
const longestPrefix = 8

// Scan finds the numbers in a text of plain runes. blanked is the same text, with what states no quantity blanked out.
func Scan(ctx context.Context, plain, blanked string) (numbers []Number) {
	scanned := 0
	isEnglish := sync.OnceValue(func() bool { return usesDecimalPoint(blanked) })
	for _, at := range numeral.FindAllStringIndex(blanked, -1) {
		if ctx.Err() != nil {
			return nil
		}
		digits := Span{at[0], at[1]}
		if digits.Start < scanned {
			continue
		}
		start, isFigure := startOfNumber(blanked, digits.Start, scanned)
		if !isFigure {
			continue
		}
		n := readNumber(plain, blanked, start, digits)
		if len(n.Readings) > 1 && !n.Readings[0].comma && isEnglish() {
			n.Readings = slices.DeleteFunc(n.Readings, func(r Reading) bool { return r.comma })
		}
		if len(n.Readings) > 0 {
			numbers, scanned = append(numbers, n), n.End
		}
	}
	return numbers
}

// startOfNumber takes in a sign and a currency. Digits within a name, such as q1 or X-500, are no number.
func startOfNumber(blanked string, digits, scanned int) (start int, isFigure bool) {
	start = digits - len(prefix.FindString(blanked[max(scanned, digits-longestPrefix):digits]))
	previous, _ := utf8.DecodeLastRuneInString(blanked[:start])
	isDashOfRange := 0 < start && blanked[start] == '-' && (start == scanned || unicode.IsDigit(previous))
	if isDashOfRange {
		return start + 1, true
	}
	isInSnakeCase := previous == '_' && start > 1 && blanked[start-2] > ' '
	return start, !isInSnakeCase && !isSpacedLetter(previous)
}

func readNumber(plain, blanked string, start int, at Span) Number {
	digits, own := plain[at.Start:at.End], unitAt(blanked[at.End:])
	end := at.End + own.bytes
	rest := myriads.FindStringSubmatchIndex(blanked[at.End:])
	if rest != nil && !strings.ContainsAny(digits, ".,") {
		low := strings.ReplaceAll(blanked[at.End+rest[2]:at.End+rest[3]], ",", "")
		digits, own, end = digits+"0000"[len(low):]+low, unit{scale: 1}, at.End+rest[3] // 123万4568
	}
	lead, signs := plain[max(0, start-reachOfCue):start], plain[start:at.Start]
	lead = lead[strings.LastIndexByte(lead, '\n')+1:]
	n := Number{
		Span:     Span{start, end},
		Readings: read(digits, own.scale, hedgeOf(lead)),
		Percent:  own.percent || strings.Contains(signs, "%"), // Turkish puts the sign first.
		Points:   own.points,
		IsMoney:  currency.MatchString(signs) || currencyAfter.MatchString(plain[end:]),
		Bare:     strings.Trim(plain[start:end], "0123456789") == "",
	}
	switch {
	case strings.ContainsAny(signs, "-−"):
		n.Sign = -1
	case strings.Contains(signs, "+"):
		n.Sign = 1
	}
	n.Direction = cmp.Or(n.Sign, directionOf(lead, plain[end:]))
	if own.bytes > 0 {
		return n
	}

	// In "1.2-2.3 million", the unit is that of both.
	if shared := unitAt(blanked[end+len(rangeTo.FindString(blanked[end:])):]); shared.bytes > 0 {
		n.Readings = append(n.Readings, read(digits, shared.scale, Unhedged)...)
		n.Percent = shared.percent
	}
	if above, ok := unitOfColumn(plain[:start]); ok {
		n.Readings = append(n.Readings, read(digits, above.scale, Unhedged)...)
		n.Percent = n.Percent || above.percent
		n.Points = above.points
	}
	return n
}

var (
	english     = regexp.MustCompile(`(?i)\b(the|and|with|from|is|was|were|has|had)\b`)
	continental = regexp.MustCompile(`(?i)\b(der|die|das|und|het|een|van|de|la|le|el)\b|\d,\d\d?\b`)
)

// usesDecimalPoint holds for English, in which 474,602 is never 474.602.
func usesDecimalPoint(blanked string) bool {
	return english.MatchString(blanked) && !continental.MatchString(blanked)
}

// PlainRune folds every script's digits, separators and spaces into ASCII, one code point for one.
func PlainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
	case unicode.IsDigit(r):
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	case unicode.Is(unicode.Zs, r):
		return ' '
	case r == '٫':
		return '.'
	case r == '٬':
		return ','
	case r == '٪':
		return '%'
	}
	return r
}

// ValuesIn returns every reading of every numeral, in SQL, in an array or in prose.
func ValuesIn(text string) (values []float64) {
	if strings.ContainsAny(text, "{[(") {
		text += " " + strings.ReplaceAll(text, ",", ", ")
	}
	for _, at := range numeral.FindAllStringIndex(text, -1) {
		for _, r := range read(text[at[0]:at[1]], unitAt(text[at[1]:]).scale, Unhedged) {
			values = append(values, r.Value)
		}
	}
	return values
}
