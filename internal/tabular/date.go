package tabular

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// order is a way to read a date such as 01/02/2024.
type order int

const (
	dayFirst order = iota
	monthFirst
	orders
)

const (
	shortestDate = len("1/2/24")
	longestDate  = 60
	// A year of two digits below centuryTurn is in our century, as Excel has it. Other programs turn at laterTurn.
	centuryTurn, laterTurn = 30, 50
	monthsAYear            = 12
)

// moment is a date, perhaps with a time.
type moment struct {
	// wall is what a calendar and a clock show.
	wall time.Time
	// zone is an offset such as +01:00, if there is one.
	zone string
	// isOrdered is set if the day and the month are told apart only by their places.
	isOrdered, hasDots, hasShortYear bool
}

func (m moment) hasTime() bool {
	hour, minute, second := m.wall.Clock()
	return hour+minute+second+m.wall.Nanosecond() > 0
}

// hasOpenCentury reports whether programs differ on it.
func (m moment) hasOpenCentury() bool {
	year := m.wall.Year() % 100
	return m.hasShortYear && centuryTurn <= year && year < laterTurn
}

const timestampLayout = "2006-01-02 15:04:05.999999999"

func (m moment) String() string {
	if !m.hasTime() && m.zone == "" {
		return m.wall.Format(time.DateOnly)
	}
	return m.wall.Format(timestampLayout) + m.zone
}

var (
	clockPattern = regexp.MustCompile(`(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? *([ap]m)?` +
		` *(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)
	digitsPattern = regexp.MustCompile(`^(\d{4}|\d\d?) ?([-/.年]) ?(\d\d?) ?[-/.月] ?(\d{4}|\d\d?)[.日]?$`)
	// Both allow a weekday before the date.
	dayMonthPattern = regexp.MustCompile(
		`^(?:\pL+,? )?(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?(?:de )?(\pL{3,})\.?,?[ /-]?(?:de )?(\d{4}|\d\d)$`)
	monthDayPattern = regexp.MustCompile(`^(?:\pL+,? )?(\pL{3,})\.?[ /-](\d\d?)(?:st|nd|rd|th)?,?[ /-](\d{4})$`)
)

// months has their names in English, German, French, Spanish, Italian, Portuguese and Dutch.
var months = func() map[string]int {
	numbers := map[string]int{}
	for i, names := range []string{
		"jan january januar janv janvier ene enero gen gennaio janeiro januari",
		"feb february februar févr février febrero febbraio fev fevereiro februari",
		"mar march mär mrz märz mars marzo março mrt maart",
		"apr april avr avril abr abril aprile",
		"may mai mayo mag maggio maio mei",
		"jun june juni juin junio giu giugno junho",
		"jul july juli juil juillet julio lug luglio julho",
		"aug august août ago agosto augustus",
		"sep sept september septembre septiembre set settembre setembro",
		"oct october okt oktober octobre octubre ott ottobre out outubro",
		"nov november novembre noviembre novembro",
		"dec december dez dezember déc décembre dic diciembre dicembre dezembro",
	} {
		for name := range strings.FieldsSeq(names) {
			numbers[name] = i + 1
		}
	}
	return numbers
}()

// readMoments reads a text in each order.
func readMoments(text string) (read [orders]moment, fits [orders]bool) {
	if len(text) < shortestDate || len(text) > longestDate || !hasDateDigits(text) {
		return read, fits
	}
	if m, ok := readISO(text); ok {
		return [orders]moment{m, m}, [orders]bool{true, true}
	}
	date, clock, zone, ok := cutClock(text)
	if !ok {
		return read, fits
	}
	m := moment{zone: zone}
	year, month, day := m.split(date)
	if m.hasShortYear = len(year) == 2; m.hasShortYear {
		year = fullYear(year)
	}

	read = [orders]moment{m, m}
	read[dayFirst].wall, fits[dayFirst] = dateOf(whole(year), month, day, clock)
	if m.isOrdered {
		month, day = day, month
	}
	read[monthFirst].wall, fits[monthFirst] = dateOf(whole(year), month, day, clock)
	return read, fits
}

// hasDateDigits spares most texts the patterns: a date has a day and a year, with something between them.
func hasDateDigits(text string) bool {
	start, end := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)
	return start >= 0 && !isDigits(text[start:end])
}

func readISO(text string) (moment, bool) {
	layout := time.DateOnly
	if len(text) == len(time.DateTime) {
		layout = time.DateTime
	}
	if len(text) != len(layout) {
		return moment{}, false
	}
	wall, err := time.Parse(layout, text)
	return moment{wall: wall}, err == nil && wall.Year() > 0
}

// split takes the day to come first where that is open. The year is empty if the text is no date.
func (m *moment) split(date string) (year string, month, day int) {
	if parts := digitsPattern.FindStringSubmatch(date); parts != nil {
		first, mark, second, third := parts[1], parts[2], parts[3], parts[4]
		if len(first) > 2 {
			return first, whole(second), whole(third)
		}
		m.isOrdered, m.hasDots = true, mark == "."
		isVersion := m.hasDots && len(date) < len("01.02.24")
		if len(third) == 1 || isVersion {
			return "", 0, 0
		}
		return third, whole(second), whole(first)
	}
	if parts := dayMonthPattern.FindStringSubmatch(date); parts != nil {
		return parts[3], months[strings.ToLower(parts[2])], whole(parts[1])
	}
	if parts := monthDayPattern.FindStringSubmatch(date); parts != nil {
		return parts[3], months[strings.ToLower(parts[1])], whole(parts[2])
	}
	return "", 0, 0
}

func fullYear(year string) string {
	if whole(year) < centuryTurn {
		return "20" + year
	}
	return "19" + year
}

// whole reads digits that a pattern has matched. None are zero.
func whole(digits string) int {
	value, _ := strconv.Atoi(digits)
	return value
}

func dateOf(year, month, day int, clock time.Duration) (time.Time, bool) {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date.Add(clock), year > 0 && int(date.Month()) == month && date.Day() == day
}

func cutClock(text string) (date string, clock time.Duration, zone string, ok bool) {
	if !strings.Contains(text, ":") {
		return text, 0, "", true
	}
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", 0, "", false
	}
	hour, minute, second := whole(parts[1]), whole(parts[2]), whole(parts[3])
	nanoseconds := whole((parts[4] + "000000000")[:9])
	switch strings.ToLower(parts[5]) {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	if zone = parts[6]; zone != "" && zone[0] != '+' && zone[0] != '-' {
		zone = "+00"
	}
	clock = time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanoseconds)
	return strings.TrimSuffix(text, parts[0]), clock, zone, hour < 24 && minute < 60 && second < 60
}
