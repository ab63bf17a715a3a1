// Package personal tells which columns hold personal data or credentials. Their values reach a model only through a
// query that asks for them, never as samples. It errs on the side of withholding, which costs one look-up at most.
package personal

import (
	"regexp"
	"slices"
	"strings"
)

// Holds judges a column by its own name and its table's, and by the shape of some of its values.
func Holds(table, column string, values []string) bool {
	return IsNamed(table, column) || slices.ContainsFunc(values, isShaped)
}

// IsNamed judges a column by its own name and its table's alone.
func IsNamed(table, column string) bool {
	name := words(column)
	switch {
	case credential.MatchString(name):
		return true
	case classification.MatchString(name):
		return false
	case bareName.MatchString(name):
		return people.MatchString(words(table))
	}
	return contact.MatchString(name) || identity.MatchString(name) || personsName.MatchString(name)
}

// ListsPeople judges by a table's name whether its rows may be people. It takes in more than IsNamed does, for a caller
// that would show every row.
func ListsPeople(table string) bool { return anyPeople.MatchString(words(table)) }

var (
	wordBreak = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\pL)(\d)`)
	nonWord   = regexp.MustCompile(`[^\pL\d]+`)
)

// words gives "home_phone_2" for HomePhone2.
func words(name string) string {
	spaced := wordBreak.ReplaceAllString(name, "${1}${3}_${2}${4}")
	return strings.Trim(nonWord.ReplaceAllString(strings.ToLower(spaced), "_"), "_")
}

// word matches any of some patterns as a whole word of a name.
func word(patterns ...string) string { return `(^|_)(` + strings.Join(patterns, "|") + `)s?(_|$)` }

const person = `employee|staff|person|people|user|customer|client|patient|student|member|contact|candidate|applicant|` +
	`manager|owner|author|driver|guest|passenger|recipient|salesperson|rep|doctor|cardholder|mitarbeiter|kunde|kunden`

var (
	credential = regexp.MustCompile(
		`pass_?(word|wd|phrase|code)|pwd|secret|token|credential|(api|access|private)_?key|(^|_)(hash|salt)$`)

	// classification is for a column that only sorts such data, as address_type and email_status do.
	classification = regexp.MustCompile(
		`(^|_)(type|kind|status|state|country|city|region|domain|provider|channel|verified|consent|campaign|os|model|brand)$`)

	contact = regexp.MustCompile(`e_?mail|phone|telefon|teléfono|téléphone|adresse|direcci[oó]n|endere[cç]o|stra(ss|ß)e|` +
		`address|anschrift|邮箱|电话|手机|地址|住所|電話|メール|почта|телефон|адрес|^(mobile|cell)$|` +
		word(`mail`, `tel`, `fax`, `(mobile|cell)_(no|number)`, `msisdn`, `correo`, `addr`, `street`,
			`zip(code)?`, `post(al)?_?code`, `plz`, `ip`))

	identity = regexp.MustCompile(`birth|geburt|passport|生日|身份证|` +
		word(`dob`, `ssn`, `social_security`, `national_id`, `tax_(id|no|number)`, `iban`, `cvv`, `cpf`,
			`(card|account|licen[cs]e)_(no|num|number)`, `credit_card`, `bank_account`))

	personsName = regexp.MustCompile(`姓名|氏名|фамилия|` + word(`(first|last|middle|given|family|maiden|sur|fore|nick)_?name`,
		`(`+person+`)_?(full_?)?name`, `[fl]name`, `vorname`, `nachname`, `pr[eé]nom`, `apellido`))

	// A bare name is a person's only in a table of people.
	bareName = regexp.MustCompile(`^((full|display|legal)_?)?(name|nom|nombre|login)$`)
	people   = regexp.MustCompile(`(^|_)(` + person + `)s?$`)

	anyPeople = regexp.MustCompile(`(^|_)(` + person + `|agent|teacher|instructor|professor|physician|nurse|worker|` +
		`technician|engineer|player|subscriber|volunteer|donor|resident|tenant|lead|admin|personnel|roster)s?$`)
)

var shapes = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`[\pL\d._%+-]+@[\pL\d-]+(\.[\pL\d-]+)+`,           // An email address.
	`^\+\d[\d ()./-]{6,}\d$`,                          // A phone number with its country,
	`(\(\d{2,4}\) ?|\b\d{3}[ .-])\d{3,4}[ .-]\d{4}\b`, // as America writes one,
	`^0\d{1,4}([ ./-]\d{2,8}){1,4}\d\d$`,              // or as Europe does.
	`^0\d([ .]\d\d){4}$`,
	`^\d{10,19}$|^(\d{4}[ -]){3}\d{1,7}$`,                // Digits alone, as of a phone or a card.
	`^\d{3}-\d\d-\d{4}$`,                                 // A social security number.
	`^[a-z]{2}\d\d( ?[a-z\d]{4}){3,7}( ?[a-z\d]{1,3})?$`, // An IBAN.
	`^(\d{1,3}\.){3}\d{1,3}$`,                            // An IP address.
	`^\d+[a-z]?,? .*\b(street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|way|court|place|parkway|rue)\b`,
	`(stra(ss|ß)e|str\.|weg|gasse|allee|platz|straat|gatan) \d+`,
}, "|"))

// dayFirst is a date that would pass for a phone number.
var dayFirst = regexp.MustCompile(`^\d\d[./-]\d\d[./-](\d\d)?\d\d$|^\d\d[./-](19|20)\d\d$`)

func isShaped(value string) bool {
	value = strings.TrimSpace(value)
	return shapes.MatchString(value) && !dayFirst.MatchString(value)
}
