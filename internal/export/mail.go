package export

import (
	"cmp"
	"html/template"
	"io"
	"slices"

	"analyst"
)

// mailRows of each result keep a letter under the 100 kB at which Gmail cuts one short.
const mailRows = 25

// Letter is what mail has beside the answer. Notice and URL may be empty.
type Letter struct {
	Title, Notice, URL string
	// Images has an address for each of the answer's charts.
	Images []string
}

// Mail writes the HTML report as the body of a letter.
func Mail(to io.Writer, answer analyst.Excerpt, letter Letter) error {
	var figures []htmlFigure
	for i, chart := range answer.Charts {
		figures = append(figures, htmlFigure{Title: chart.Title, Wide: template.URL(letter.Images[i])})
	}
	fields := answerFields(answer, figures)
	fields["Title"], fields["Letter"] = letter.Title, letter

	err := reportTemplate.ExecuteTemplate(to, "answer", fields)
	for _, query := range answer.Queries {
		rows := query.Rows[:min(mailRows, len(query.Rows))]
		err = cmp.Or(err, writeQuery(to, query, slices.Values(rows), len(rows)))
	}
	return cmp.Or(err, reportTemplate.ExecuteTemplate(to, "end", nil))
}
