package figures

import "unicode"

// maxNumerals is more than any answer has that a person would read.
const maxNumerals = 5000

// Checkable returns as much of an answer as Check can account for in bounded time.
func Checkable(answer string) string {
	numerals, inNumeral := 0, false
	for i, r := range answer {
		isDigit := unicode.IsDigit(r)
		if isDigit && !inNumeral {
			numerals++
		}
		if numerals > maxNumerals {
			return answer[:i]
		}
		goesOn := inNumeral && (r == '.' || r == ',')
		inNumeral = isDigit || goesOn
	}
	return answer
}
