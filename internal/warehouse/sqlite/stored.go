package sqlite

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"analyst"
	"analyst/internal/check/personal"
	"analyst/internal/warehouse"
)

// timeEncoding is a way of storing a time as a number. The ranges do not overlap, and cover 1973 to 2100 at least.
type timeEncoding struct {
	name        string
	least, most float64
	// read is the SQL that makes ISO text of a column.
	read string
	// perSecond is set for those that count from 1970.
	perSecond float64
}

var timeEncodings = []timeEncoding{
	{"Julian days", 2.3e6, 2.5e6, "datetime(%s)", 0},
	{"YYYYMMDD", 1900_01_01, 2100_12_31, "", 0},
	{"Unix seconds", 1e8, 4.2e9, "datetime(%s, 'unixepoch')", 1},
	{"Unix milliseconds", 1e11, 4.2e12, "datetime(%s / 1000, 'unixepoch')", 1e3},
	{"Unix microseconds", 1e14, 4.2e15, "datetime(%s / 1000000, 'unixepoch')", 1e6},
	{"Unix nanoseconds", 1e17, 4.2e18, "datetime(%s / 1000000000, 'unixepoch')", 1e9},
}

var (
	timeName = regexp.MustCompile(
		`(?i:(^|_)(at|on|ts|date|time|datetime|timestamp|created|updated|modified)$)|[a-z](At|Date|Time)$`)
	timeType = regexp.MustCompile(`date|timestamp`)
)

// describeStored says what a column holds, where its type or name would mislead: SQLite stores any value anywhere.
func describeStored(table *analyst.Table, column *analyst.TableColumn, seen columnValues) string {
	texts := warehouse.CommonestFirst(seen.texts)
	mayQuote := !personal.Holds(table.Name, column.Name, texts)
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	isTime := timeType.MatchString(column.Type)

	if len(seen.numbers) > 0 && (isTime || timeName.MatchString(column.Name)) {
		// The median passes over a 0 that stands for "never".
		slices.Sort(seen.numbers)
		typical := seen.numbers[len(seen.numbers)/2]
		if encoding := encodingOf(typical); encoding != nil || isTime {
			stored := describeNumbers(column, encoding, typical, len(texts) > 0, mayQuote)
			if mayQuote && encoding != nil {
				stored += encoding.describeRange(seen.numbers)
			}
			return stored
		}
	}

	var stored string
	switch {
	case len(texts) == 0:
		return ""
	case isTime && !slices.ContainsFunc(texts, startsWithISODate):
		stored = "text that is not an ISO date"
	case column.Kind == analyst.KindNumber && len(seen.numbers) > 0:
		stored = "text among its numbers"
	case column.Kind == analyst.KindNumber:
		stored = "text, not numbers"
	default:
		return ""
	}
	if mayQuote {
		stored += fmt.Sprintf(", such as %q", texts[0])
	}
	return stored
}

func encodingOf(number float64) *timeEncoding {
	for i, encoding := range timeEncodings {
		if encoding.least <= math.Abs(number) && math.Abs(number) <= encoding.most {
			return &timeEncodings[i]
		}
	}
	return nil
}

// describeRange takes sorted numbers, of which one at least is in this encoding.
func (e *timeEncoding) describeRange(numbers []float64) string {
	if e.perSecond == 0 {
		return ""
	}
	numbers = slices.DeleteFunc(numbers, func(number float64) bool { return encodingOf(number) != e })
	day := func(number float64) string {
		return time.Unix(int64(number/e.perSecond), 0).UTC().Format(time.DateOnly)
	}
	ends := slices.Compact([]string{day(numbers[0]), day(numbers[len(numbers)-1])})
	return ", seen " + strings.Join(ends, " to ")
}

func describeNumbers(column *analyst.TableColumn, encoding *timeEncoding, typical float64, mixed, mayQuote bool) string {
	stored := "numbers, not ISO text"
	if mixed {
		stored = "both text and numbers"
	}
	if mayQuote {
		stored += ", such as " + strconv.FormatFloat(typical, 'f', -1, 64)
	}

	switch {
	case encoding == nil:
		return stored
	case encoding.read == "":
		return stored + " (" + encoding.name + ")"
	}
	read := fmt.Sprintf(encoding.read, column.SQLName)
	if mixed {
		read = fmt.Sprintf("iif(typeof(%s) = 'text', %[1]s, %s)", column.SQLName, read)
	}
	return fmt.Sprintf("%s (%s: compare %s)", stored, encoding.name, read)
}

func startsWithISODate(text string) bool {
	_, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	return err == nil
}
