package figures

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

// number is a numeral in a text, with its sign, currency and unit.
type number struct {
	span
	readings []reading
	percent  bool
	points   bool
	isMoney  bool
	// sign is 1 or -1 if one is written. direction is set by that, and also by words such as "fell by".
	sign, direction float64
	// bare is set for digits with no sign, separator or unit.
	bare bool
}

func (n number) fits(value float64) bool {
	return slices.ContainsFunc(n.readings, func(r reading) bool { return r.fits(value) })
}

// equals allows for no rounding.
func (n number) equals(value float64) bool {
	return slices.ContainsFunc(n.readings, func(r reading) bool { return isSame(r.value, math.Abs(value)) })
}

// states holds for 5% too, if the value is 0.05.
func (n number) states(value float64) bool {
	if n.percent && n.equals(100*value) {
		return true
	}
	return n.equals(value)
}

// isSame allows for the dust of binary arithmetic.
func isSame(a, b float64) bool { return math.Abs(a-b) <= math.Abs(a)*1e-12 }

func isWithin(numbers []number, position int) bool {
	i := sort.Search(len(numbers), func(i int) bool { return numbers[i].end > position })
	return i < len(numbers) && numbers[i].holds(position)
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

// scan finds the numbers in a text of plain runes. prose is the same text, with what states no quantity blanked out.
func scan(ctx context.Context, plain, prose string) (numbers []number) {
	scanned := 0
	isEnglish := sync.OnceValue(func() bool { return usesDecimalPoint(prose) })
	for _, at := range numeral.FindAllStringIndex(prose, -1) {
		if ctx.Err() != nil {
			return nil
		}
		digits := span{at[0], at[1]}
		if digits.start < scanned {
			continue
		}
		start, isFigure := startOfNumber(prose, digits.start, scanned)
		if !isFigure {
			continue
		}
		n := readNumber(plain, prose, start, digits)
		if len(n.readings) > 1 && !n.readings[0].comma && isEnglish() {
			n.readings = slices.DeleteFunc(n.readings, func(r reading) bool { return r.comma })
		}
		if len(n.readings) > 0 {
			numbers, scanned = append(numbers, n), n.end
		}
	}
	return numbers
}

// startOfNumber takes in a sign and a currency. Digits within a name, such as q1 or X-500, are no number.
func startOfNumber(prose string, digits, scanned int) (start int, isFigure bool) {
	start = digits - len(prefix.FindString(prose[max(scanned, digits-longestPrefix):digits]))
	previous, _ := utf8.DecodeLastRuneInString(prose[:start])
	isDashOfRange := 0 < start && prose[start] == '-' && (start == scanned || unicode.IsDigit(previous))
	if isDashOfRange {
		return start + 1, true
	}
	isInSnakeCase := previous == '_' && start > 1 && prose[start-2] > ' '
	return start, !isInSnakeCase && !isSpacedLetter(previous)
}

func readNumber(plain, prose string, start int, at span) number {
	digits, own := plain[at.start:at.end], unitAt(prose[at.end:])
	end := at.end + own.bytes
	rest := myriads.FindStringSubmatchIndex(prose[at.end:])
	if rest != nil && !strings.ContainsAny(digits, ".,") {
		low := strings.ReplaceAll(prose[at.end+rest[2]:at.end+rest[3]], ",", "")
		digits, own, end = digits+"0000"[len(low):]+low, unit{scale: 1}, at.end+rest[3] // 123万4568
	}
	lead, signs := plain[max(0, start-reachOfCue):start], plain[start:at.start]
	lead = lead[strings.LastIndexByte(lead, '\n')+1:]
	n := number{
		span:     span{start, end},
		readings: read(digits, own.scale, hedgeOf(lead)),
		percent:  own.percent || strings.Contains(signs, "%"), // Turkish puts the sign first.
		points:   own.points,
		isMoney:  currency.MatchString(signs) || currencyAfter.MatchString(plain[end:]),
		bare:     strings.Trim(plain[start:end], "0123456789") == "",
	}
	switch {
	case strings.ContainsAny(signs, "-−"):
		n.sign = -1
	case strings.Contains(signs, "+"):
		n.sign = 1
	}
	n.direction = cmp.Or(n.sign, directionOf(lead, plain[end:]))
	if own.bytes > 0 {
		return n
	}

	// In "1.2-2.3 million", the unit is that of both.
	if shared := unitAt(prose[end+len(rangeTo.FindString(prose[end:])):]); shared.bytes > 0 {
		n.readings = append(n.readings, read(digits, shared.scale, unhedged)...)
		n.percent = shared.percent
	}
	if above, ok := unitOfColumn(plain[:start]); ok {
		n.readings = append(n.readings, read(digits, above.scale, unhedged)...)
		n.percent = n.percent || above.percent
		n.points = above.points
	}
	return n
}

var (
	english     = regexp.MustCompile(`(?i)\b(the|and|with|from|is|was|were|has|had)\b`)
	continental = regexp.MustCompile(`(?i)\b(der|die|das|und|het|een|van|de|la|le|el)\b|\d,\d\d?\b`)
)

// usesDecimalPoint holds for English, in which 474,602 is never 474.602.
func usesDecimalPoint(prose string) bool {
	return english.MatchString(prose) && !continental.MatchString(prose)
}

// plainRune folds every script's digits, separators and spaces into ASCII, one code point for one.
func plainRune(r rune) rune {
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

// valuesIn returns every reading of every numeral, in SQL, in an array or in prose.
func valuesIn(text string) (values []float64) {
	if strings.ContainsAny(text, "{[(") {
		text += " " + strings.ReplaceAll(text, ",", ", ")
	}
	for _, at := range numeral.FindAllStringIndex(text, -1) {
		for _, r := range read(text[at[0]:at[1]], unitAt(text[at[1]:]).scale, unhedged) {
			values = append(values, r.value)
		}
	}
	return values
}
