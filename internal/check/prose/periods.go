package prose

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Period is some days of a year. A year of 0 is any, and the zero period is none.
type Period struct {
	Year        int
	First, Last Date
}

// Date is a month and a day as one number, such as 531 for 31 May.
type Date int

// The lengths of the calendar.
const (
	MonthsInYear    = 12
	MonthsInQuarter = 3
	longestMonth    = 31
)

func dateOf(month, day int) Date { return Date(100*month + day) }

// Month counts from 1.
func (d Date) Month() int { return int(d) / 100 }

// Day is that of the month.
func (d Date) Day() int { return int(d) % 100 }

// Months returns the period from the start of one month to the end of another.
func Months(year, first, last int) Period {
	return Period{year, dateOf(first, 1), dateOf(last, longestMonth)}
}

// nthOf is a quarter for a length of 3, and a half for 6.
func nthOf(year, nth, length int) Period { return Months(year, (nth-1)*length+1, nth*length) }

// Exists holds for all but the zero period.
func (p Period) Exists() bool { return p.First > 0 }

// IsMonth holds for one whole month.
func (p Period) IsMonth() bool { return p == Months(p.Year, p.First.Month(), p.First.Month()) }

// Overlaps reports whether two periods share a day.
func (p Period) Overlaps(other Period) bool {
	isSameYear := p.Year == other.Year || p.Year == 0 || other.Year == 0
	return p.Exists() && other.Exists() && isSameYear && p.First <= other.Last && other.First <= p.Last
}

// Compare orders periods by their first days.
func (p Period) Compare(other Period) int {
	return cmp.Or(cmp.Compare(p.Year, other.Year), cmp.Compare(p.First, other.First))
}

// Bounds returns the first day and the one after the last. Without a year, February has 28 days.
func (p Period) Bounds() (start, end time.Time) {
	day := func(month, day int) time.Time {
		return time.Date(cmp.Or(p.Year, 1), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	}
	start, end = day(p.First.Month(), p.First.Day()), day(p.Last.Month(), p.Last.Day()+1)
	if p.Last.Day() == longestMonth {
		end = day(p.Last.Month()+1, 1)
	}
	return start, end
}

// Days is the period's length.
func (p Period) Days() float64 { return DaysBetween(p.Bounds()) }

// DaysBetween leaves out the day that begins at the end.
func DaysBetween(start, end time.Time) float64 {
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

// MonthOf is 0 for a word that names no month.
func MonthOf(w Word) int {
	if w.Text == "may" && !w.IsCapital {
		return 0
	}
	return monthNames[w.Text]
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
	dateFillers = NewCue(`st nd rd th er of de`)
)

// NamedPeriod is a period as a text names it.
type NamedPeriod struct {
	Span
	Period
}

// periodReader reads dates from words. isDate tells the numerals that may be part of one.
type periodReader struct {
	words  []Word
	text   string
	isDate func(Word) bool
}

// PeriodsIn finds the periods among the words of a text. isDate tells the numerals that may be part of one.
func PeriodsIn(words []Word, text string, isDate func(Word) bool) (periods []NamedPeriod) {
	r := periodReader{slices.DeleteFunc(slices.Clone(words), dateFillers.Has), text, isDate}
	for i := 0; i < len(r.words); i++ {
		if found, length := r.periodAt(i); length > 0 {
			periods = append(periods, NamedPeriod{Span{r.words[i].Start, r.words[i+length-1].End}, found})
			i += length - 1
		}
	}
	return periods
}

// periodAt returns the period that starts at a word, and its length in words.
func (r periodReader) periodAt(i int) (found Period, length int) {
	if found, length = r.numericAt(i); length > 0 {
		return found, length
	}
	if found, length = r.partOfYearAt(i); length == 0 {
		found, length = r.daysAt(i)
	}
	year := r.yearAt(i + length)
	switch {
	case length > 0 && year > 0 && r.follows(i+length):
		found.Year = year
		return found, length + 1
	case length > 0 || year == 0:
		return found, length
	}
	if found, length = r.partOfYearAt(i + 1); length > 0 && r.follows(i+1) {
		found.Year = year // 2022-Q2
		return found, length + 1
	}
	return Months(year, 1, MonthsInYear), 1
}

var numericDates = []*regexp.Regexp{
	regexp.MustCompile(`^(?P<year>\d{4})[-/ 年](?P<month>[01]?\d)(?:[-/ 月](?P<day>[0-3]?\d))?(?:\D|$)`),
	regexp.MustCompile(`^(?:(?P<day>[0-3]?\d)\.)?(?P<month>[01]?\d)[./](?P<year>\d{4})`),
	regexp.MustCompile(`^(?P<month>[01]?\d)月`),
}

func (r periodReader) numericAt(i int) (found Period, length int) {
	if _, isNumber := r.words[i].Number(); !isNumber || !r.isDate(r.words[i]) {
		return Period{}, 0
	}
	for _, pattern := range numericDates {
		match := pattern.FindStringSubmatch(r.text[r.words[i].Start:])
		part := func(name string) (value int) {
			if place := pattern.SubexpIndex(name); match != nil && place > 0 {
				value, _ = strconv.Atoi(match[place]) // One that is left out is 0.
			}
			return value
		}
		month, day := part("month"), part("day")
		if month < 1 || month > MonthsInYear {
			continue
		}
		found = Months(part("year"), month, month)
		if day > 0 {
			found.First, found.Last = dateOf(month, day), dateOf(month, day)
		}
		return found, len(StartingIn(r.words, Span{r.words[i].Start, r.words[i].Start + len(match[0]) - 1}))
	}
	return Period{}, 0
}

// partOfYearAt reads "Q2", "H1" and "second quarter".
func (r periodReader) partOfYearAt(i int) (found Period, length int) {
	if i+1 >= len(r.words) || !r.follows(i+1) {
		return Period{}, 0
	}
	first, second := r.words[i], r.words[i+1]
	nth, size := ordinals[first.Text], lengths[second.Text]
	if len(second.Text) == 1 {
		nth, size = ordinals[second.Text], lengths[first.Text]
		isApart := len(first.Text) == 1 && first.End < second.Start
		if !first.IsCapital || isApart {
			return Period{}, 0
		}
	}
	if nth*size == 0 || nth*size > MonthsInYear {
		return Period{}, 0
	}
	return nthOf(0, nth, size), 2
}

// daysAt reads "May", "3 May", "3–9 May", "May 3" and "May 3–9".
func (r periodReader) daysAt(i int) (found Period, length int) {
	first, last, length := r.rangeOfDaysAt(i)
	isCutOff := length > 0 && !r.follows(i+length)
	if i+length >= len(r.words) || isCutOff {
		return Period{}, 0
	}
	month := MonthOf(r.words[i+length])
	if month == 0 {
		return Period{}, 0
	}
	if length == 0 && r.follows(i+1) {
		first, last, length = r.rangeOfDaysAt(i + 1)
	}
	if length == 0 {
		return Months(0, month, month), 1
	}
	return Period{0, dateOf(month, first), dateOf(month, last)}, length + 1
}

func (r periodReader) rangeOfDaysAt(i int) (first, last, length int) {
	if first = r.numberAt(i, 1, longestMonth); first == 0 {
		return 0, 0, 0
	}
	for _, next := range []int{i + 1, i + 2} {
		isJoined := r.follows(next) && (next == i+1 || UntilCue.Has(r.words[i+1]))
		if last = r.numberAt(next, first+1, longestMonth); last > 0 && isJoined {
			return first, last, next - i + 1
		}
	}
	return first, first, 1
}

// A number outside these is no year.
const (
	FirstYear = 1900
	LastYear  = 2099
)

func (r periodReader) yearAt(i int) int { return r.numberAt(i, FirstYear, LastYear) }

// numberAt is 0 unless the word is part of a date, and within bounds.
func (r periodReader) numberAt(i, least, most int) int {
	if i >= len(r.words) {
		return 0
	}
	if number, ok := r.words[i].Number(); ok && least <= number && number <= most && r.isDate(r.words[i]) {
		return number
	}
	return 0
}

var withinDate = regexp.MustCompile(`^[a-z]{0,2}[.,]? ?[-–/]? ?(?:of |de )?$`)

// follows reports whether a word goes on with the date of the one before it.
func (r periodReader) follows(i int) bool {
	return i < len(r.words) && withinDate.MatchString(r.text[r.words[i-1].End:r.words[i].Start])
}
