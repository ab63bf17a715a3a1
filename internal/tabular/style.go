package tabular

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	// excelDigits is how many Excel shows. It stores 0.1 + 0.2 with two more, which are noise.
	excelDigits = 15
	// lastDaySerial is that of 9999-12-31.
	lastDaySerial = 2_958_465
)

// style is what a number format makes of a number.
type style struct {
	isDate, isClock bool
	// padTo is set by a format such as 00000, for codes.
	padTo    int
	currency string
}

// notCodes are the parts of a number format that are shown as they are, and its colours and locales.
var notCodes = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)

var elapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)

func styleOfFormat(code string) style {
	currency := currencyOf(code)
	code = strings.ToLower(code)
	if len(code) > 1 && strings.Trim(code, "0") == "" {
		return style{padTo: len(code)}
	}
	codes := notCodes.ReplaceAllString(code, "")
	switch {
	case strings.ContainsAny(codes, "yd"):
		return style{isDate: true}
	case strings.ContainsAny(codes, "hs"), elapsed.MatchString(code):
		return style{isClock: true}
	}
	return style{isDate: strings.Contains(codes, "mm"), currency: currency}
}

// shownText is a sign with its locale, as in [$€-407], text in quotes, or a bare sign. After _ or * one is only padding.
var shownText = regexp.MustCompile(`[_*].|\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|(\p{Sc})`)

var currencySigns = map[string]string{"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}

func currencyOf(code string) string {
	for _, shown := range shownText.FindAllStringSubmatch(code, -1) {
		if text := strings.TrimSpace(shown[1] + shown[2] + shown[3]); currencies[text] {
			return cmp.Or(currencySigns[text], text)
		}
	}
	return ""
}

// styleOfBuiltIn knows the formats that ECMA-376 numbers, East Asia's among them.
func styleOfBuiltIn(id int) style {
	within := func(first, last int) bool { return first <= id && id <= last }
	if within(18, 21) || within(45, 47) || within(32, 33) {
		return style{isClock: true}
	}
	return style{isDate: within(14, 17) || id == 22 || within(27, 36) || within(50, 58)}
}

func (w *workbook) styleOf(index int) style {
	found, isKnown := w.styles[index]
	if isKnown || w.Styles == nil || w.Styles.CellXfs == nil || index < 0 || index >= len(w.Styles.CellXfs.Xf) {
		return found
	}
	if id := w.Styles.CellXfs.Xf[index].NumFmtID; id != nil {
		found = styleOfBuiltIn(*id)
		if w.Styles.NumFmts != nil {
			for _, custom := range w.Styles.NumFmts.NumFmt {
				if custom.NumFmtID == *id {
					found = styleOfFormat(custom.FormatCode)
				}
			}
		}
	}
	w.styles[index] = found
	return found
}

// cellOf takes a number as it is stored, whatever its format hides of it.
func (w *workbook) cellOf(text string, m markedCell) cell {
	if m.kind == "b" && text != "" {
		return cell{Text: strconv.FormatBool(text != "0" && text != "false")}
	}
	value, err := strconv.ParseFloat(text, 64)
	if m.kind != "" && m.kind != "n" || err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return cell{Text: tidy(strings.ToValidUTF8(text, "\uFFFD"))}
	}

	s := w.styleOf(m.style)
	switch {
	case value < 0:
	case s.isDate && value <= lastDaySerial:
		return cell{Text: serialDate(value, w.from1904)}
	case s.isClock && value >= firstSerial && value <= lastSerial:
		return cell{Text: serialDate(value, w.from1904)}
	case s.isClock && value < firstSerial:
		seconds := int(math.Round(value * 24 * 3600))
		return cell{Text: fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)}
	case s.padTo > len(text) && isDigits(text):
		return cell{Text: strings.Repeat("0", s.padTo-len(text)) + text}
	}
	if !isDigits(strings.TrimPrefix(text, "-")) {
		text = strconv.FormatFloat(value, 'e', excelDigits-1, 64)
		read, fits := cell{Text: text}.numbers()
		if plain := read[decimalPoint].String(); fits[decimalPoint] && len(plain) <= longestNumber {
			text = plain
		}
	}
	return cell{Text: text, IsNumber: true, Currency: s.currency}
}
