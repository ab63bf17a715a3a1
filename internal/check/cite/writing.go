package cite

import (
	"regexp"
	"strings"
)

// writeText holds trailing white space back, since a citation or a table may yet take its place.
func (x *Expander) writeText(text string) {
	body := strings.Trim(text, whiteSpace)
	if body == "" {
		x.space += text
		return
	}
	start := strings.Index(text, body)
	x.space += text[:start]
	x.writeSpace(strings.HasPrefix(body, "|"))
	x.text.WriteString(body)
	x.space = text[start+len(body):]
}

const whiteSpace = " \t\r\n"

// writeSpace ends a table, unless the model adds a row of its own, such as a total.
func (x *Expander) writeSpace(beforeRow bool) {
	switch {
	case x.after == afterTable && beforeRow && strings.Count(x.space, "\n") <= 1:
		x.text.WriteString("\n")
	case x.after != afterText:
		x.startBlock()
	default:
		x.text.WriteString(x.space)
	}
	x.space, x.after = "", afterText
}

func (x *Expander) startBlock() {
	if x.text.Len() > 0 {
		x.text.WriteString("\n\n")
	}
	x.space = ""
}

// leaveOut takes a chart's line out of the text. Charts are shown beside the answer.
func (x *Expander) leaveOut() {
	if x.text.Len() == 0 || strings.Contains(x.space, "\n") {
		x.after = afterChart
	}
	x.space = ""
}

var (
	// endsInFigure allows for a unit and the end of emphasis: "5", "**12.3 %**", "2 million".
	endsInFigure = regexp.MustCompile(`\pN ?(?:[%％\p{Sc}kKMBx×]|pp|bn|million|billion|points?)?[*_]*$`)
	// endsInWord is for a citation that is stuck to what it cites: "5 orders", "Ann".
	endsInWord = regexp.MustCompile(`(?:[\pL\pN%％)"”]|[^\s*_(][.\p{Sc}]|\pN \p{Sc})[*_]*$`)
)

func (x *Expander) end() string {
	const reach = 24
	text := x.text.String()
	return text[max(0, len(text)-reach):]
}

// touchesFigure holds right after one, where any braces are a citation, even if they name no result.
func (x *Expander) touchesFigure() bool {
	return x.after == afterText && x.space == "" && endsInFigure.MatchString(x.end())
}

// followsFigure reports whether the model has written the value itself.
func (x *Expander) followsFigure() bool {
	end := x.end()
	if x.after != afterText || strings.Contains(x.space, "\n") {
		return false
	}
	touchesWord := x.space == "" && endsInWord.MatchString(end)
	return touchesWord || endsInFigure.MatchString(end)
}

// placeCitation writes the value of one that stands alone, as in "Revenue was {{q1.revenue}}".
func (x *Expander) placeCitation(notation string) error {
	formula, example := notation, ""
	if pieces := splitOutside(notation, ':'); len(pieces) == 2 {
		formula, example = pieces[0], strings.TrimSpace(pieces[1])
	}
	value, err := x.scope.evaluate(formula)
	if x.followsFigure() {
		citation := Citation{Start: x.text.Len(), End: x.text.Len(), Value: value}
		if err != nil {
			citation.Fault = err.Error()
		}
		x.space = ""
		x.answer.Citations = append(x.answer.Citations, citation)
		return nil
	}
	x.writeSpace(false)
	if err != nil {
		x.writeCell(nil, example)
		return err
	}
	x.writeCell(&value, example)
	return nil
}
