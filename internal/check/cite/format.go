package cite

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"analyst"
	"analyst/internal/check/results"
	"analyst/internal/markdown"
)

// numberFormat writes numbers like an example, such as "$1,234.50", "1.234,5 €", "+12.3%" or "1.2M".
type numberFormat struct {
	prefix, suffix string
	group, point   string
	decimals       int
	isSigned       bool
	scale          float64
}

var (
	exampleNumber = regexp.MustCompile(`^([^\d#]*)([\d#]+(?:[.,'’\p{Zs}][\d#]+)*)([^\d#]*)$`)
	separator     = regexp.MustCompile(`[^\d#]`)
	scaleWord     = regexp.MustCompile(`^\pL+`)
	scales        = map[string]float64{
		"k": 1e3, "K": 1e3, "Tsd": 1e3, "thousand": 1e3, "万": 1e4, "M": 1e6, "Mio": 1e6, "mn": 1e6, "million": 1e6,
		"亿": 1e8, "億": 1e8, "B": 1e9, "bn": 1e9, "Mrd": 1e9, "Md": 1e9, "billion": 1e9,
	}
)

const digitsInGroup = 3

func readFormat(example string) (numberFormat, bool) {
	match := exampleNumber.FindStringSubmatch(example)
	if match == nil {
		return numberFormat{}, false
	}
	format := numberFormat{
		prefix:   strings.NewReplacer("+", "", "-", "", "−", "", "±", "").Replace(match[1]),
		suffix:   match[3],
		isSigned: strings.ContainsAny(match[1], "+±"),
		scale:    cmp.Or(scales[scaleWord.FindString(strings.TrimSpace(match[3]))], 1),
	}
	signs, parts := separator.FindAllString(match[2], -1), separator.Split(match[2], -1)
	if len(signs) == 0 {
		return format, true
	}
	lastSign, lastPart := signs[len(signs)-1], parts[len(parts)-1]
	endsInGroup := len(lastPart) == digitsInGroup && lastSign == signs[0] && parts[0] != "0"
	if endsInGroup || len(signs) > 1 {
		format.group = signs[0]
	}
	if !endsInGroup {
		format.point, format.decimals = lastSign, len(lastPart)
	}
	return format, true
}

func (f numberFormat) isPercent() bool { return strings.Contains(f.prefix+f.suffix, "%") }

// write rounds halves away from zero, as people and warehouses do.
func (f numberFormat) write(exact *big.Rat) string {
	scaled := new(big.Rat).Quo(exact, new(big.Rat).SetFloat64(f.scale))
	digits := new(big.Rat).Abs(scaled).FloatString(f.decimals)
	whole, fraction, _ := strings.Cut(digits, ".")
	for at := len(whole) - digitsInGroup; at > 0; at -= digitsInGroup {
		whole = whole[:at] + f.group + whole[at:]
	}
	sign := ""
	switch {
	case strings.Trim(digits, "0.") == "":
	case scaled.Sign() < 0:
		sign = "-"
	case f.isSigned:
		sign = "+"
	}
	return sign + f.prefix + whole + f.point + fraction + f.suffix
}

// exact keeps every digit of a cell. A computed value loses the dust of binary arithmetic.
func (v Value) exact() *big.Rat {
	const floatDigits = 15
	text := strconv.FormatFloat(v.Number, 'g', floatDigits, 64)
	if v.Formula == "" && !strings.ContainsAny(v.Cells[0].Text(), "$eExXpP_") {
		text = v.Cells[0].Text()
	}
	exact, _ := new(big.Rat).SetString(text) // Either has been read as a finite number.
	return exact
}

// IsFraction reports whether the value, as a percentage, is a hundred times itself.
func (v Value) IsFraction() bool {
	if v.TimesHundred {
		return false
	}
	isOfFractions := len(v.Cells) > 0 && v.Cells[0].Meaning().IsFraction
	return v.Divides || isOfFractions
}

// write gives a value as its example shows, or plainly if the example is of no use for it.
func (v Value) write(example string) string {
	if v.IsText {
		return writeText(v.Cells[0], example)
	}
	format, ok := readFormat(example)
	if !ok {
		return v.writePlainly()
	}
	exact := v.exact()
	if format.isPercent() && v.IsFraction() {
		exact.Mul(exact, big.NewRat(100, 1))
	}
	return format.write(exact)
}

// writePlainly cuts long fractions to two decimals, or to three digits for a number below one.
func (v Value) writePlainly() string {
	decimals := 2
	if size := math.Abs(v.Number); size > 0 && size < 1 {
		decimals -= int(math.Floor(math.Log10(size)))
	}
	if v.Formula == "" {
		cell := v.Cells[0]
		_, fraction, _ := strings.Cut(cell.Text(), ".")
		if len(fraction) <= decimals || !cell.Header().IsNumeric() {
			return cell.Text()
		}
	}
	return strings.TrimSuffix(v.exact().FloatString(decimals), ".00")
}

// longestCell is in bytes.
const longestCell = 300

var (
	midnight    = regexp.MustCompile(`[ T]00:00:00(Z|[+-]\d\d(:\d\d)?)?$`)
	dateLayouts = []string{
		time.DateOnly, "2006-01", "2006", "01/2006", "01.2006", "02.01.2006",
		"Jan 2006", "January 2006", "Jan", "January",
		"Jan 2", "2 Jan", "Jan 2, 2006", "2 Jan 2006", "2 January 2006", "January 2, 2006",
		"2006年1月",
	}
)

var quarterExample = regexp.MustCompile(`^(?:(\d{4})([ -])Q[1-4]|Q[1-4]([ -])\d{4})$`)

func writeQuarter(day time.Time, example string) string {
	parts, quarter := quarterExample.FindStringSubmatch(example), (int(day.Month())+2)/3
	if parts[1] != "" {
		return fmt.Sprintf("%d%sQ%d", day.Year(), parts[2], quarter)
	}
	return fmt.Sprintf("Q%d%s%d", quarter, parts[3], day.Year())
}

func writeText(cell results.Cell, example string) string {
	text := analyst.Clip(cell.Text(), longestCell)
	if !isoDate.MatchString(text) {
		return markdown.Escape(text)
	}
	day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	if err == nil && quarterExample.MatchString(example) {
		return writeQuarter(day, example)
	}
	for _, layout := range dateLayouts {
		if _, unlike := time.Parse(layout, example); err == nil && unlike == nil {
			return day.Format(layout)
		}
	}
	return markdown.Escape(midnight.ReplaceAllString(text, ""))
}
