package figures

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// number is a numeral in a text, with its currency sign and unit.
type number struct {
	// start and end count code points.
	start, end int
	// lead and tail are its line, before and after it.
	lead, tail string
	readings   []reading
	percent    bool
	points     bool
	// plus is set by the sign itself, and direction, to 1 or -1, also by words such as "fell by".
	plus      bool
	direction float64
	// bare is set for digits with no sign, separator or unit.
	bare bool
}

func (n number) line() string { return n.lead + "\x00" + n.tail }

var (
	numeral = regexp.MustCompile(`\d{1,3}(?:[ '’]\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*(?:[eE][-+]?\d\d?\b)?|\.\d+`)
	prefix  = regexp.MustCompile(`[-−+]?(?:%|[A-Z]{0,2}\p{Sc}|\b(?:USD|EUR|GBP|CHF|INR|JPY|CNY|Rp|Rs|kr))?[-−]?$`)
	rangeTo = regexp.MustCompile(`^ ?(?:-|–|to) ?\p{Sc}?[\d.,]+`)
	myriads = regexp.MustCompile(`^[万萬만] ?(\d,\d{3}|\d{1,4})(?:$|[^\d万萬만千])`)
)

// scan finds the numbers in a text of plain runes, passing over those within any of the labels.
func scan(ctx context.Context, plain string, labels []string) (numbers []number) {
	prose := string(blankOut(plain, labels))
	position, counted, pointOnly := 0, 0, sync.OnceValue(func() bool { return usesDecimalPoint(prose) })
	for _, at := range numeral.FindAllStringIndex(prose, -1) {
		if ctx.Err() != nil {
			return nil
		}
		if at[0] < counted {
			continue
		}
		start := at[0] - len(prefix.FindString(prose[max(counted, at[0]-8):at[0]]))
		previous, _ := utf8.DecodeLastRuneInString(prose[:start])
		if start < at[0] && prose[start] == '-' && (start == counted || unicode.IsDigit(previous)) && start > 0 {
			start++ // The dash of a range.
		} else if previous == '_' && start > 1 && prose[start-2] > ' ' || isSpacedLetter(previous) {
			continue // Part of a name, such as q1 or X-500.
		}
		digits, u := plain[at[0]:at[1]], unitAt(prose[at[1]:])
		end := at[1] + u.bytes
		if rest := myriads.FindStringSubmatchIndex(prose[at[1]:]); rest != nil && !strings.ContainsAny(digits, ".,") {
			low := strings.ReplaceAll(prose[at[1]+rest[2]:at[1]+rest[3]], ",", "")
			digits, u, end = digits+"0000"[len(low):]+low, unit{scale: 1}, at[1]+rest[3] // 123万4568
		}
		n := number{lead: plain[strings.LastIndexByte(plain[:start], '\n')+1 : start], points: u.points, plus: prose[start] == '+'}
		n.percent = u.percent || strings.Contains(prose[start:at[0]], "%") // Turkish puts the sign first.
		n.tail, _, _ = strings.Cut(plain[end:], "\n")
		n.bare, n.direction = strings.Trim(plain[start:end], "0123456789") == "", directionOf(n.lead, plain[start:at[0]], n.tail)
		n.readings = read(digits, u.scale, hedgeOf(n.lead))
		// In "1.2-2.3 million", the unit is that of both.
		if shared := unitAt(prose[end+len(rangeTo.FindString(prose[end:])):]); u.bytes == 0 && shared.bytes > 0 {
			n.readings, n.percent = slices.Concat(n.readings, read(digits, shared.scale, unhedged)), shared.percent
		}
		if above, ok := unitOfColumn(plain[:start]); ok && u.bytes == 0 {
			n.percent = n.percent || above.percent
			n.readings = slices.Concat(n.readings, read(digits, above.scale, unhedged))
		}
		if len(n.readings) > 1 && slices.ContainsFunc(n.readings, func(r reading) bool { return !r.comma }) && pointOnly() {
			n.readings = slices.DeleteFunc(n.readings, func(r reading) bool { return r.comma })
		}
		if len(n.readings) > 0 {
			n.start = position + utf8.RuneCountInString(plain[counted:start])
			n.end = n.start + utf8.RuneCountInString(plain[start:end])
			numbers, position, counted = append(numbers, n), n.end, end
		}
	}
	return numbers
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
