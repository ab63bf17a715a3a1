package tabular

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

const (
	// maxSpellings is the most values that a column of labels is taken to have.
	maxSpellings = 500
	maxMarkers   = 8
	// Excel's day numbers for the years 1968 to 2064.
	firstSerial, lastSerial = 25_000, 60_000
)

// example is the first cell of some sort.
type example struct {
	line int
	text string
}

func (e *example) keep(line int, text string) {
	if e.line == 0 {
		*e = example{line, text}
	}
}

func (e example) exists() bool { return e.line > 0 }

// profile is what the cells of a column allow it to be.
type profile struct {
	// values counts the cells that are neither empty nor marked as missing.
	values, booleans, zeros int
	// markers are the words that stood for a missing value.
	markers    []string
	errors     int
	firstError example

	numbers [conventions]numberProfile
	// twoNumbers is a cell that each convention reads in its own way, and oneNumber a cell that only one can read.
	twoNumbers, oneNumber example
	// These hint that 1,234 is grouped: a cell such as 987, and one such as 1,200.
	hasBare, hasTrailingZero bool
	// dotted is a cell such as 2025.10, which may be a code. shortened is one such as 5.55123E+12.
	dotted, shortened example
	// decimals has a bit for each number of digits that is written after a point.
	decimals uint64

	dates    [orders]dateProfile
	twoDates example

	// spellings maps each value, without its case, to how it was first written.
	spellings map[string]string
	respelt   [2]string
}

type numberProfile struct {
	fits         int
	misfit, code example
	// rewritten is a cell that is not written as SQL would write it.
	rewritten example
	Digits
	units                []string
	withUnit, serials    int
	sum, least, greatest float64
}

type dateProfile struct {
	fits, zoned                int
	misfit, rewritten, ordered example
	shortYear, openCentury     example
	hasTime, hasDots           bool
	// hasLateDay is set once a date that needs no order has a day that could not be a month.
	hasLateDay bool
	// years and days have a bit for each that a date with a short year has, the years from 63 on as one.
	years, days uint64
	unordered   int
	// shortYears is as years, but also has those of dates that name their month.
	shortYears uint64
}

func (p *profile) add(line int, c cell) {
	if !c.isFilled() {
		return
	}
	numbers, isNumber := c.numbers()
	isNumeric := isNumber[decimalPoint] || isNumber[decimalComma]
	if !isNumeric && c.isMissing() {
		p.addMissing(line, c)
		return
	}
	p.values++
	if c.Text == "0" {
		p.zeros++
	}
	p.addNumbers(line, c, numbers, isNumber)

	var moments [orders]moment
	var isDate [orders]bool
	if !isNumeric {
		moments, isDate = readMoments(c.Text)
	}
	for i := range orders {
		p.dates[i].add(line, c, moments[i], isDate[i])
	}
	if isDate[dayFirst] && isDate[monthFirst] && moments[dayFirst] != moments[monthFirst] {
		p.twoDates.keep(line, c.Text)
	}
	if !isNumeric && !isDate[dayFirst] && !isDate[monthFirst] {
		p.addWords(c.Text)
	}
}

func (p *profile) addMissing(line int, c cell) {
	switch {
	case c.isError():
		p.errors++
		p.firstError.keep(line, c.Text)
	case len(p.markers) < maxMarkers && !slices.Contains(p.markers, c.Text):
		p.markers = append(p.markers, c.Text)
	}
}

var (
	dottedCode       = regexp.MustCompile(`^\d+\.\d*[1-9]\d*0$`)
	shortenedByExcel = regexp.MustCompile(`^\d[.,]\d{1,5}E\+1[1-9]$`)
)

func (p *profile) addNumbers(line int, c cell, read [conventions]number, fits [conventions]bool) {
	for i := range conventions {
		p.numbers[i].add(line, c, read[i], fits[i])
	}
	if _, fraction, hasPoint := strings.Cut(c.Text, "."); hasPoint {
		p.decimals |= 1 << len(fraction)
	}
	if !p.dotted.exists() && strings.HasSuffix(c.Text, "0") && dottedCode.MatchString(c.Text) {
		p.dotted.keep(line, c.Text)
	}
	if strings.Contains(c.Text, "E+") && shortenedByExcel.MatchString(c.Text) {
		p.shortened.keep(line, c.Text)
	}
	switch {
	case fits[decimalPoint] != fits[decimalComma]:
		p.oneNumber.keep(line, c.Text)
	case !fits[decimalPoint]:
	case read[decimalPoint] != read[decimalComma]:
		p.twoNumbers.keep(line, c.Text)
		grouped := max(len(read[decimalPoint].whole), len(read[decimalComma].whole))
		ungrouped := min(len(read[decimalPoint].whole), len(read[decimalComma].whole))
		decimals := len(read[decimalPoint].fraction) + len(read[decimalComma].fraction)
		p.hasTrailingZero = p.hasTrailingZero || decimals < grouped-ungrouped
	case !c.IsNumber && read[decimalPoint].whole != "":
		p.hasBare = true
	}
}

func (p *numberProfile) add(line int, c cell, n number, fits bool) {
	if !fits {
		p.misfit.keep(line, c.Text)
		return
	}
	value := n.float()
	if p.fits == 0 {
		p.least, p.greatest = value, value
	}
	p.fits++
	p.sum, p.least, p.greatest = p.sum+value, min(p.least, value), max(p.greatest, value)
	p.Add(n.whole, n.fraction)
	if n.isCode {
		p.code.keep(line, c.Text)
	}
	if !p.rewritten.exists() && !isPlainNumber(c.Text, n) {
		p.rewritten.keep(line, c.Text)
	}
	if n.unit != "" {
		p.withUnit++
		if len(p.units) < 2 && !slices.Contains(p.units, n.unit) {
			p.units = append(p.units, n.unit)
		}
	}
	if day := whole(n.whole); firstSerial <= day && day <= lastSerial && !n.isNegative && n.unit == "" {
		p.serials++
	}
}

func isPlainNumber(text string, n number) bool {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text == n.String()
}

func (p *dateProfile) add(line int, c cell, m moment, fits bool) {
	if !fits {
		p.misfit.keep(line, c.Text)
		return
	}
	p.fits++
	p.hasTime, p.hasDots = p.hasTime || m.hasTime(), p.hasDots || m.hasDots
	if m.zone != "" {
		p.zoned++
	}
	if isISO := len(c.Text) >= len("2006-01-02") && c.Text[4] == '-' && c.Text[7] == '-'; !isISO {
		p.rewritten.keep(line, c.Text)
	}
	if m.hasShortYear {
		p.shortYears |= 1 << min(m.wall.Year()%100, 63)
	}
	if m.hasOpenCentury() {
		p.openCentury.keep(line, c.Text)
	}
	if !m.isOrdered {
		p.unordered++
		p.hasLateDay = p.hasLateDay || m.wall.Day() > monthsAYear
		return
	}
	p.ordered.keep(line, c.Text)
	if m.hasShortYear {
		p.shortYear.keep(line, c.Text)
		p.years |= 1 << min(m.wall.Year()%100, 63)
		p.days |= 1 << m.wall.Day()
	}
}

func (p *profile) addWords(text string) {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		p.booleans++
	}
	if len(p.spellings) >= maxSpellings || p.respelt[0] != "" {
		return
	}
	if p.spellings == nil {
		p.spellings = map[string]string{}
	}
	key := strings.ToLower(strings.TrimSuffix(width.Fold.String(text), "."))
	switch first, isKnown := p.spellings[key]; {
	case !isKnown:
		p.spellings[strings.Clone(key)] = strings.Clone(text)
	case first != text:
		p.respelt = [2]string{first, text}
	}
}

func (p *profile) numberCount() int {
	return max(p.numbers[decimalPoint].fits, p.numbers[decimalComma].fits)
}

func (p *profile) dateCount() int { return max(p.dates[dayFirst].fits, p.dates[monthFirst].fits) }

// isTyped reports whether most of the values are numbers, or dates.
func (p *profile) isTyped() bool { return 2*max(p.numberCount(), p.dateCount()) > p.values }
