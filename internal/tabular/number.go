package tabular

import (
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// convention is a way to write numbers.
type convention int

const (
	decimalPoint convention = iota // 1,234.5
	decimalComma                   // 1.234,5
	conventions
)

const (
	longestNumber = 80
	// largestExponent is within what a double holds.
	largestExponent = 300
	groupDigits     = 3
	// phoneDigits is the least that an international phone number has after its plus.
	phoneDigits = 8
)

// number is exact. Its whole part has no leading zeros, and its fraction no trailing ones.
type number struct {
	isNegative      bool
	whole, fraction string
	// unit is a currency, a measure or %.
	unit      string
	isGrouped bool
	// isCode is set for digits that would lose something as a number, such as 007 or +4930123456.
	isCode bool
}

func (n number) String() string {
	text := n.whole
	if text == "" {
		text = "0"
	}
	if n.fraction != "" {
		text += "." + n.fraction
	}
	if n.isNegative && text != "0" {
		return "-" + text
	}
	return text
}

func (n number) float() float64 {
	value, _ := strconv.ParseFloat(n.String(), 64) // One that is too large matches no total.
	return value
}

// shift multiplies by a power of ten.
func (n *number) shift(exponent int) {
	digits, point := n.whole+n.fraction, len(n.whole)+exponent
	if point < 0 {
		digits, point = strings.Repeat("0", -point)+digits, 0
	}
	digits += strings.Repeat("0", max(0, point-len(digits)))
	n.whole, n.fraction = digits[:point], digits[point:]
}

const currencyWords = "$ € £ ¥ ₹ ₩ ₽ ₺ ₪ ₫ ฿ 円 元 R$ US$ A$ C$ kr kr. zł Kč Ft Fr. Rs Rs. " +
	"USD EUR GBP JPY CHF CAD AUD NZD INR CNY BRL MXN SEK NOK DKK PLN CZK HUF ZAR SGD HKD AED"

var (
	currencies = setOf(currencyWords)
	// units may stand beside a number. Those that multiply it, such as k and m, are not among them.
	units = setOf(currencyWords + " % kg g mg lb lbs oz km cm mm mi ft ml kWh °C °F ms sec min hrs hours days pcs")
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(rune(text[i])) {
			return false
		}
	}
	return true
}

// numbers reads a cell by each convention.
func (c cell) numbers() (read [conventions]number, fits [conventions]bool) {
	if c.Text == "" || len(c.Text) > longestNumber {
		return read, fits
	}
	outer, digits, ok := splitNumber(width.Fold.String(c.Text))
	if !ok {
		return read, fits
	}
	outer.unit += c.Currency
	read[decimalPoint], fits[decimalPoint] = outer.withDigits(digits, ".", ",")
	if c.IsNumber || !strings.ContainsAny(digits, ".,") {
		read[decimalComma], fits[decimalComma] = read[decimalPoint], fits[decimalPoint]
	} else {
		read[decimalComma], fits[decimalComma] = outer.withDigits(digits, ",", ".")
	}
	return read, fits
}

var plainSigns = strings.NewReplacer(" ", "", "−", "-", "–", "-")

// splitNumber reads what stands around the digits: a sign or brackets, and a unit.
func splitNumber(text string) (outer number, digits string, ok bool) {
	start, end := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)+1
	if start < 0 {
		// Excel's accounting format shows zero as a dash beside the currency.
		outer.unit = strings.Trim(text, "- ")
		return outer, "0", strings.Count(text, "-") == 1 && currencies[outer.unit]
	}
	const signs = "()+-−– "
	if start > 0 && (text[start-1] == '.' || text[start-1] == ',') && !units[strings.Trim(text[:start], signs)] {
		start--
	}
	before, digits, after := text[:start], text[start:end], text[end:]
	if before == "" && after == "" {
		return outer, digits, true
	}

	unitBefore, unitAfter := strings.Trim(before, signs), strings.Trim(after, signs)
	outer.unit = unitBefore + unitAfter
	if outer.unit != "" && (!units[outer.unit] || unitBefore != "" && unitAfter != "") {
		return outer, "", false
	}
	before, after = strings.Replace(before, unitBefore, "", 1), strings.Replace(after, unitAfter, "", 1)
	switch plainSigns.Replace(before + "0" + after) {
	case "-0", "0-", "(0)":
		outer.isNegative = true
	case "+0":
		outer.isCode = outer.unit == "" && len(digits) >= phoneDigits && !strings.ContainsAny(digits, ".,")
	case "0":
	default:
		return outer, "", false
	}
	return outer, digits, true
}

func (n number) withDigits(text, decimalMark, groupMark string) (number, bool) {
	text, exponent, ok := cutExponent(text)
	if !ok {
		return n, false
	}
	whole, fraction, hasFraction := strings.Cut(text, decimalMark)
	if !isDigits(fraction) {
		return n, false
	}
	if !isDigits(whole) {
		if whole, n.isGrouped = ungroup(whole, groupMark); !n.isGrouped || exponent != 0 {
			return n, false
		}
	}
	isPadded := len(whole) > 1 && whole[0] == '0'
	n.isCode = n.isCode || isPadded && !hasFraction && !n.isNegative && n.unit == ""

	n.whole, n.fraction = whole, fraction
	if n.unit == "%" {
		exponent -= 2
	}
	if exponent != 0 {
		n.shift(exponent)
	}
	n.whole, n.fraction = strings.TrimLeft(n.whole, "0"), strings.TrimRight(n.fraction, "0")
	return n, true
}

func cutExponent(text string) (mantissa string, exponent int, ok bool) {
	at := strings.IndexAny(text, "eE")
	if at < 0 {
		return text, 0, true
	}
	exponent, err := strconv.Atoi(text[at+1:])
	isCode := isDigits(text[:at]) && isDigits(text[at+1:]) && (text[at] == 'E' || at > 1) // Such as 12E3.
	return text[:at], exponent, err == nil && !isCode && max(exponent, -exponent) <= largestExponent
}

// ungroup joins groups of three digits, or India's of two and three.
func ungroup(text, groupMark string) (digits string, ok bool) {
	for _, mark := range []string{groupMark, " ", "'", "’", "\u2009"} {
		if !strings.Contains(text, mark) {
			continue
		}
		groups := strings.Split(text, mark)
		first, last := groups[0], groups[len(groups)-1]
		ok = first != "" && first[0] != '0' && len(first) <= groupDigits && len(last) == groupDigits
		for _, group := range groups[1 : len(groups)-1] {
			isIndian := mark == "," && len(group) == 2 && len(first) <= 2
			ok = ok && len(group) == len(groups[1]) && (len(group) == groupDigits || isIndian)
		}
		digits = strings.Join(groups, "")
		return digits, ok && isDigits(digits)
	}
	return "", false
}
