package tabular

import (
	"cmp"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The types that a column can get, beside DECIMAL.
const (
	textType      = "VARCHAR"
	booleanType   = "BOOLEAN"
	wholeType     = "BIGINT"
	doubleType    = "DOUBLE"
	dateType      = "DATE"
	timestampType = "TIMESTAMP"
	zonedType     = "TIMESTAMPTZ"
)

// format is how a column is read.
type format struct {
	sqlType string
	// convert is given only cells that hold a value. It is nil for text.
	convert func(cell) string
	// isRewritten is set if some cell is not written as SQL would write it.
	isRewritten bool
	remarks     remarks
}

func (f format) literal(c cell) string {
	switch {
	case f.convert == nil:
		return c.Currency + c.Text
	case !c.isFilled() || c.isMissing():
		return ""
	}
	return f.convert(c)
}

// habits are the conventions that a table's columns settle by themselves, and so suggest for the others.
type habits struct {
	source
	conventions [conventions]bool
	orders      [orders]bool
	// dottedDates are written where numbers have a decimal comma.
	dottedDates bool
}

func habitsOf(s source, profiles []profile) habits {
	h := habits{source: s}
	for i := range profiles {
		p := &profiles[i]
		for c := range conventions {
			h.conventions[c] = h.conventions[c] || p.oneNumber.exists() && p.numbers[c].fits == p.values
		}
		for o := range orders {
			isOnlyOne := p.dates[o].fits == p.values && p.dates[1-o].fits < p.values
			h.orders[o] = h.orders[o] || isOnlyOne
		}
		h.dottedDates = h.dottedDates || p.dates[dayFirst].hasDots && p.dateCount() == p.values
	}
	return h
}

func (h habits) show(e example) string { return quote(e.text) + " in " + h.places(e.line) }

func (h habits) formatOf(name string, p *profile) format {
	var f format
	switch {
	case p.values == 0:
	case p.booleans == p.values:
		f = format{sqlType: booleanType, convert: func(c cell) string { return strings.ToLower(c.Text) }}
	case p.numberCount() == p.values:
		f = h.numberFormat(name, p)
	case p.dateCount() == p.values:
		f = h.dateFormat(p)
	default:
		f.remarks = h.whyText(p)
	}

	if p.errors > 0 && (f.convert != nil || p.values == 0) {
		f.remarks.doubt("has a spreadsheet error and no value in %d of its cells, first %s",
			p.errors, h.show(p.firstError))
	}
	if f.convert == nil {
		f.sqlType = textType
	} else if len(p.markers) > 0 {
		f.remarks.say("has NULL for %s", quote(strings.Join(p.markers, " ")))
	}
	return f
}

// whyText warns of a column that looks as if it could be summed or grouped, and cannot.
func (h habits) whyText(p *profile) (why remarks) {
	const mend = "Mend the file, or convert the cells in SQL and say which were left out"
	numbers := slices.MaxFunc(p.numbers[:], func(a, b numberProfile) int { return a.fits - b.fits })
	dates := slices.MaxFunc(p.dates[:], func(a, b dateProfile) int { return a.fits - b.fits })
	switch {
	case 2*numbers.fits >= p.values && !numbers.code.exists():
		why.doubt("stays text, since %s is not a number like the others. %s", h.show(numbers.misfit), mend)
	case 2*dates.fits >= p.values:
		why.doubt("stays text, since %s is not a date like the others. %s", h.show(dates.misfit), mend)
	case p.respelt[0] != "" && len(p.spellings) < maxSpellings:
		why.doubt("has both %s and %s, which count as two values", quote(p.respelt[0]), quote(p.respelt[1]))
	}
	return why
}

// namesADate matches order_date, OrderDate, day and created_at, but not "update", "sales to date" or "per day".
var (
	namesADate = regexp.MustCompile(`(?i:(^|[^a-z])(date|fecha)|datum)($|[^a-z])|[a-z]Date$|` +
		`(?i:^(day|tag|jour|datetime|timestamp)$|ed[ _]?(at|on)$)`)
	namesASum = regexp.MustCompile(`(?i)to.?date|id$|key$`)
)

// namesACode matches a column in which 2025.1 and 2025.10 are two things.
var namesACode = regexp.MustCompile(`(?i)(^|[ _])(period|version|release|section|gl|code)$`)

func (h habits) numberFormat(name string, p *profile) (f format) {
	chosen, isKnown := h.conventionOf(p, &f.remarks)
	numbers := p.numbers[chosen]
	if bits.OnesCount64(p.decimals) > 1 && namesACode.MatchString(name) {
		numbers.code = cmp.Or(numbers.code, p.dotted)
	}
	switch isPercent := slices.Contains(numbers.units, "%"); {
	case numbers.code.exists():
		f.remarks = nil
		f.remarks.say("is text, to keep codes such as %s", quote(numbers.code.text))
		return f
	case !isKnown:
		f.remarks.doubt("stays text, since the mark in %s may set off either thousands or decimals. "+
			"Once that is known, SQL can convert it; or save it without thousands separators", h.show(p.twoNumbers))
		return f
	case len(numbers.units) > 1:
		f.remarks.doubt("stays text, since it mixes %s and %s", numbers.units[0], numbers.units[1])
		return f
	case isPercent && numbers.withUnit < p.values-p.zeros:
		f.remarks.doubt("stays text, since only some of its numbers have a percent sign")
		return f
	case numbers.serials == p.values && namesADate.MatchString(name) && !namesASum.MatchString(name):
		return serialFormat(chosen, numbers)
	}

	if f.sqlType = numbers.Type(); f.sqlType == textType {
		f.remarks.say("is text, since it has more digits than a number holds")
		return f
	}
	f.convert = func(c cell) string {
		read, _ := c.numbers()
		return read[chosen].String()
	}
	if p.shortened.exists() {
		f.remarks.doubt("has %s, as Excel saves a long number without its last digits", h.show(p.shortened))
	}
	shown := numbers.rewritten
	if p.twoNumbers.exists() && chosen == decimalComma {
		shown = p.twoNumbers
	}
	if f.isRewritten = shown.exists(); f.isRewritten {
		f.remarks.say("has %s for %s", f.convert(cell{Text: shown.text}), quote(shown.text))
	}
	return f
}

// conventionOf takes the column's own evidence first, and then that of the file.
func (h habits) conventionOf(p *profile, notes *remarks) (chosen convention, isKnown bool) {
	switch {
	case p.numbers[decimalPoint].fits < p.values:
		return decimalComma, true
	case p.numbers[decimalComma].fits < p.values, !p.twoNumbers.exists():
		return decimalPoint, true
	}
	// asGroups is the convention by which the doubtful mark sets off thousands.
	asGroups := decimalComma
	if strings.Contains(p.twoNumbers.text, ",") {
		asGroups = decimalPoint
	}
	points, commas := h.conventions[decimalPoint], h.conventions[decimalComma]
	hasPointCurrency := strings.ContainsAny(p.twoNumbers.text, "$£¥₹") && !strings.Contains(p.twoNumbers.text, "R$")
	mayBeContinental := commas || h.dottedDates || h.separator == ';'

	switch {
	case points && !commas:
		return decimalPoint, true
	case commas && !points && h.separator != ',':
		return decimalComma, true
	case hasPointCurrency && !mayBeContinental, h.separator == ',' && !mayBeContinental:
		return decimalPoint, true
	case p.hasBare && p.hasTrailingZero:
		// Whoever writes 987 without decimals would not write 1.2 as 1.200.
		notes.doubt("has %s, in which the mark is taken to set off thousands", h.show(p.twoNumbers))
		return asGroups, true
	case asGroups == decimalComma && !mayBeContinental:
		notes.doubt("has %s, in which the point is taken for a decimal point", h.show(p.twoNumbers))
		return decimalPoint, true
	}
	return decimalPoint, false
}

func serialFormat(chosen convention, numbers numberProfile) format {
	f := format{sqlType: dateType, isRewritten: true}
	if numbers.scale > 0 {
		f.sqlType = timestampType
	}
	f.convert = func(c cell) string {
		read, _ := c.numbers()
		return serialDate(read[chosen].float(), false)
	}
	f.remarks.doubt("has numbers that are taken for Excel's dates: 45658 is 2025-01-01")
	return f
}

// serialDate writes one of Excel's day numbers, to the millisecond.
func serialDate(serial float64, from1904 bool) string {
	const firstTrueSerial = 61 // Excel has a 29 February 1900.
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < firstTrueSerial {
		epoch = epoch.AddDate(0, 0, 1)
	}
	days := int(serial)
	clock := time.Duration((serial - float64(days)) * float64(24*time.Hour))
	return moment{wall: epoch.AddDate(0, 0, days).Add(clock.Round(time.Millisecond))}.String()
}

func (h habits) dateFormat(p *profile) (f format) {
	chosen, isKnown := h.orderOf(p)
	dates := p.dates[chosen]
	switch {
	case !isKnown:
		f.remarks.doubt("stays text, since in %s either the day or the month may come first. "+
			"Once that is known, strptime converts it; or save the dates as 2025-01-31", h.show(p.twoDates))
		return f
	case dates.yearsLookLikeDays():
		f.remarks.doubt("stays text, since in %s the year may come first or last. "+
			"Once that is known, strptime converts it; or save the dates as 2025-01-31", h.show(dates.shortYear))
		return f
	case dates.zoned > 0 && dates.zoned < p.values:
		f.remarks.doubt("stays text, since only some of its times have a time zone")
		return f
	case dates.zoned > 0:
		f.sqlType = zonedType
	case dates.hasTime:
		f.sqlType = timestampType
	default:
		f.sqlType = dateType
	}
	f.convert = func(c cell) string {
		read, _ := readMoments(c.Text)
		m := read[chosen]
		if m.hasOpenCentury() && dates.yearsRunOn() {
			m.wall = m.wall.AddDate(100, 0, 0)
		}
		return m.String()
	}
	if dates.openCentury.exists() {
		century := 1900
		if dates.yearsRunOn() {
			century = 2000
		}
		f.remarks.doubt("has years with no century, as %s; %d to %d are taken for %d to %d", h.show(dates.openCentury),
			centuryTurn, laterTurn-1, century+centuryTurn, century+laterTurn-1)
	}

	shown := cmp.Or(p.twoDates, dates.rewritten)
	if f.isRewritten = shown.exists(); f.isRewritten {
		f.remarks.say("has %s for %s", f.convert(cell{Text: shown.text}), quote(shown.text))
	}
	if dates.ordered.exists() && dates.unordered > 0 && !dates.hasLateDay {
		f.remarks.doubt("mixes dates with text such as %s, so a spreadsheet may have swapped the others' day and month",
			h.show(dates.ordered))
	}
	return f
}

// yearsRunOn holds if short years go on from our century, as 28, 29 and 31 do, and none is surely of the last.
func (p dateProfile) yearsRunOn() bool {
	const longestStep = 5
	lastBefore := bits.Len64(p.shortYears&(1<<centuryTurn-1)) - 1
	firstAfter := centuryTurn + bits.TrailingZeros64(p.shortYears>>centuryTurn)
	return p.shortYears>>laterTurn == 0 && firstAfter-lastBefore <= longestStep
}

// yearsLookLikeDays holds if the last parts of dates such as 24/01/31 could all be days, and vary as days do.
func (p dateProfile) yearsLookLikeDays() bool {
	const lastDay, usualYears = 31, 10
	first, last := bits.TrailingZeros64(p.years), bits.Len64(p.years)-1
	varyAsDays := last-first > usualYears && bits.OnesCount64(p.years) > bits.OnesCount64(p.days)
	return first > 0 && last <= lastDay && varyAsDays
}

func (h habits) orderOf(p *profile) (chosen order, isKnown bool) {
	switch days, months := h.orders[dayFirst], h.orders[monthFirst]; {
	case p.dates[dayFirst].fits < p.values:
		return monthFirst, true
	case p.dates[monthFirst].fits < p.values, !p.twoDates.exists(), p.dates[dayFirst].hasDots:
		return dayFirst, true
	case months:
		return monthFirst, !days
	default:
		// No country that writes a decimal comma puts the month first.
		return dayFirst, days || h.conventions[decimalComma] && h.separator != ','
	}
}
