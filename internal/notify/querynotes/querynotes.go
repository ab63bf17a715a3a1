// Package querynotes words the warnings on a query alike for webhooks, mail and Slack.
package querynotes

import "analyst"

// On returns a line of plain text for each warning. A query that failed has none, since no answer rests on it.
func On(query analyst.Query) (notes []string) {
	if query.Error != nil {
		return nil
	}
	add := func(text string) { notes = append(notes, "Note on "+query.ID+": "+analyst.OneLine(text)) }
	for _, note := range query.Notes {
		add(note.Message)
	}
	if query.Departure != nil {
		// The answer ends by saying so, but its end may not fit.
		add("It departs from the governed metric " + query.Departure.Metric + ".")
	}
	if warning := query.ChecksWarning(); warning != "" {
		add(warning)
	}
	return notes
}
