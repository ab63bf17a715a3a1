package figures

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// period is some days of a year. A year of 0 is any, and the zero period is none.
type period struct {
	year        int
	first, last date
}

// date is a month and a day as one number, such as 531 for 31 May.
type date int

const (
	monthsInYear    = 12
	monthsInQuarter = 3
	longestMonth    = 31
)

func dateOf(month, day int) date { return date(100*month + day) }

func (d date) month() int { return int(d) / 100 }

func (d date) day() int { return int(d) % 100 }

func months(year, first, last int) period {
	return period{year, dateOf(first, 1), dateOf(last, longestMonth)}
}

// nthOf is a quarter for a length of 3, and a half for 6.
func nthOf(year, nth, length int) period { return months(year, (nth-1)*length+1, nth*length) }

func (p period) exists() bool { return p.first > 0 }

func (p period) isMonth() bool { return p == months(p.year, p.first.month(), p.first.month()) }

func (p period) overlaps(other period) bool {
	isSameYear := p.year == other.year || p.year == 0 || other.year == 0
	return p.exists() && other.exists() && isSameYear && p.first <= other.last && other.first <= p.last
}

func (p period) compare(other period) int {
	return cmp.Or(cmp.Compare(p.year, other.year), cmp.Compare(p.first, other.first))
}

// bounds returns the first day and the one after the last. Without a year, February has 28 days.
func (p period) bounds() (start, end time.Time) {
	day := func(month, day int) time.Time {
		return time.Date(cmp.Or(p.year, 1), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	}
	start, end = day(p.first.month(), p.first.day()), day(p.last.month(), p.last.day()+1)
	if p.last.day() == longestMonth {
		end = day(p.last.month()+1, 1)
	}
	return start, end
}

func (p period) days() float64 { return daysBetween(p.bounds()) }

func daysBetween(start, end time.Time) float64 {
	const hoursInDay = 24
	return end.Sub(start).Hours() / hoursInDay
}

var monthNames = numbered(1,
	"jan january januar janvier janv enero janeiro gennaio januari января январь",
	"feb february februar fevrier fevr fev febrero fevereiro febbraio februari февраля февраль",
	"mar march marz maerz mars marzo marco maart марта март",
	"apr april avril avr abril aprile апреля апрель",
	"may mai mayo maio maggio mei мая маи",
	"jun june juni juin junio junho giugno июня июнь",
	"jul july juli juillet juil julio julho luglio июля июль",
	"aug august aout agosto augustus августа август",
	"sep sept september septembre septiembre setembro settembre сентября сентябрь",
	"oct october okt oktober octobre octubre outubro ottobre октября октябрь",
	"nov november novembre noviembre novembro ноября ноябрь",
	"dec december dez dezember decembre diciembre dezembro dicembre декабря декабрь")

// monthOf is 0 for a word that names no month.
func monthOf(w word) int {
	if w.text == "may" && !w.isCapital {
		return 0
	}
	return monthNames[w.text]
}

var (
	ordinals = numbered(1,
		"1 first erste ersten erstes premier primer", "2 second zweite zweiten zweites deuxieme segundo",
		"3 third dritte dritten drittes troisieme tercer", "4 fourth vierte vierten viertes quatrieme cuarto")
	// lengths are in months.
	lengths = map[string]int{
		"q": 3, "t": 3, "quarter": 3, "quartal": 3, "quartals": 3, "trimestre": 3,
		"h": 6, "s": 6, "half": 6, "halbjahr": 6, "semestre": 6,
	}
	// dateFillers stand within a date, as in "1st of May" and "1 de mayo de 2022".
	dateFillers = newCue(`st nd rd th er of de`)
)

// namedPeriod is a period as a text names it.
type namedPeriod struct {
	span
	period
}

// periodReader reads dates from words. isDate tells the numerals that may be part of one.
type periodReader struct {
	words  []word
	text   string
	isDate func(word) bool
}

func periodsIn(words []word, text string, isDate func(word) bool) (periods []namedPeriod) {
	r := periodReader{slices.DeleteFunc(slices.Clone(words), dateFillers.has), text, isDate}
	for i := 0; i < len(r.words); i++ {
		if found, length := r.periodAt(i); length > 0 {
			periods = append(periods, namedPeriod{span{r.words[i].start, r.words[i+length-1].end}, found})
			i += length - 1
		}
	}
	return periods
}

// periodAt returns the period that starts at a word, and its length in words.
func (r periodReader) periodAt(i int) (found period, length int) {
	if found, length = r.numericAt(i); length > 0 {
		return found, length
	}
	if found, length = r.partOfYearAt(i); length == 0 {
		found, length = r.daysAt(i)
	}
	year := r.yearAt(i + length)
	switch {
	case length > 0 && year > 0 && r.follows(i+length):
		found.year = year
		return found, length + 1
	case length > 0 || year == 0:
		return found, length
	}
	if found, length = r.partOfYearAt(i + 1); length > 0 && r.follows(i+1) {
		found.year = year // 2022-Q2
		return found, length + 1
	}
	return months(year, 1, monthsInYear), 1
}

var numericDates = []*regexp.Regexp{
	regexp.MustCompile(`^(?P<year>\d{4})[-/ 年](?P<month>[01]?\d)(?:[-/ 月](?P<day>[0-3]?\d))?(?:\D|$)`),
	regexp.MustCompile(`^(?:(?P<day>[0-3]?\d)\.)?(?P<month>[01]?\d)[./](?P<year>\d{4})`),
	regexp.MustCompile(`^(?P<month>[01]?\d)月`),
}

func (r periodReader) numericAt(i int) (found period, length int) {
	if _, isNumber := r.words[i].number(); !isNumber || !r.isDate(r.words[i]) {
		return period{}, 0
	}
	for _, pattern := range numericDates {
		match := pattern.FindStringSubmatch(r.text[r.words[i].start:])
		part := func(name string) (value int) {
			if place := pattern.SubexpIndex(name); match != nil && place > 0 {
				value, _ = strconv.Atoi(match[place]) // One that is left out is 0.
			}
			return value
		}
		month, day := part("month"), part("day")
		if month < 1 || month > monthsInYear {
			continue
		}
		found = months(part("year"), month, month)
		if day > 0 {
			found.first, found.last = dateOf(month, day), dateOf(month, day)
		}
		return found, len(startingIn(r.words, span{r.words[i].start, r.words[i].start + len(match[0]) - 1}))
	}
	return period{}, 0
}

// partOfYearAt reads "Q2", "H1" and "second quarter".
func (r periodReader) partOfYearAt(i int) (found period, length int) {
	if i+1 >= len(r.words) || !r.follows(i+1) {
		return period{}, 0
	}
	first, second := r.words[i], r.words[i+1]
	nth, size := ordinals[first.text], lengths[second.text]
	if len(second.text) == 1 {
		nth, size = ordinals[second.text], lengths[first.text]
		isApart := len(first.text) == 1 && first.end < second.start
		if !first.isCapital || isApart {
			return period{}, 0
		}
	}
	if nth*size == 0 || nth*size > monthsInYear {
		return period{}, 0
	}
	return nthOf(0, nth, size), 2
}

// daysAt reads "May", "3 May", "3–9 May", "May 3" and "May 3–9".
func (r periodReader) daysAt(i int) (found period, length int) {
	first, last, length := r.rangeOfDaysAt(i)
	isCutOff := length > 0 && !r.follows(i+length)
	if i+length >= len(r.words) || isCutOff {
		return period{}, 0
	}
	month := monthOf(r.words[i+length])
	if month == 0 {
		return period{}, 0
	}
	if length == 0 && r.follows(i+1) {
		first, last, length = r.rangeOfDaysAt(i + 1)
	}
	if length == 0 {
		return months(0, month, month), 1
	}
	return period{0, dateOf(month, first), dateOf(month, last)}, length + 1
}

func (r periodReader) rangeOfDaysAt(i int) (first, last, length int) {
	if first = r.numberAt(i, 1, longestMonth); first == 0 {
		return 0, 0, 0
	}
	for _, next := range []int{i + 1, i + 2} {
		isJoined := r.follows(next) && (next == i+1 || untilCue.has(r.words[i+1]))
		if last = r.numberAt(next, first+1, longestMonth); last > 0 && isJoined {
			return first, last, next - i + 1
		}
	}
	return first, first, 1
}

const firstYear, lastYear = 1900, 2099

func (r periodReader) yearAt(i int) int { return r.numberAt(i, firstYear, lastYear) }

// numberAt is 0 unless the word is part of a date, and within bounds.
func (r periodReader) numberAt(i, least, most int) int {
	if i >= len(r.words) {
		return 0
	}
	if number, ok := r.words[i].number(); ok && least <= number && number <= most && r.isDate(r.words[i]) {
		return number
	}
	return 0
}

var withinDate = regexp.MustCompile(`^[a-z]{0,2}[.,]? ?[-–/]? ?(?:of |de )?$`)

// follows reports whether a word goes on with the date of the one before it.
func (r periodReader) follows(i int) bool {
	return i < len(r.words) && withinDate.MatchString(r.text[r.words[i-1].end:r.words[i].start])
}
