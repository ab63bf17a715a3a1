package webhook

import (
	"bytes"
	"time"

	"analyst"
	"analyst/internal/export"
	"analyst/internal/notify"
)

// maxWholeBytes is the most text that large results may bring. Beyond it they stay abridged, and the body says so.
const maxWholeBytes = 2 << 20

// envelope is what a body has beside the fields of an excerpt.
type envelope struct {
	ID       string `json:"id"`
	Schedule struct {
		ID     string `json:"id"`
		Name   string `json:"name"`
		Paused string `json:"paused,omitempty"`
	} `json:"schedule"`
	// Text is for a receiver that only shows it. It has the marks and notes that others would read from the fields.
	Text         string            `json:"text"`
	NewAnomalies []analyst.Anomaly `json:"new_anomalies,omitempty"`
	Abridged     bool              `json:"abridged,omitempty"`
	URL          string            `json:"url,omitempty"`
	EndedAt      time.Time         `json:"ended_at"`
}

func encode(m notify.Message) ([]byte, error) {
	around := envelope{ID: m.InvestigationID, Text: m.Text(), NewAnomalies: m.NewAnomalies, URL: m.URL, EndedAt: m.EndedAt}
	around.Schedule.ID, around.Schedule.Name, around.Schedule.Paused = m.ScheduleID, m.ScheduleName, m.Paused

	wholeBytes := 0
	for _, query := range m.Answer.Queries {
		wholeBytes += query.AbridgedFrom
	}
	if wholeBytes > maxWholeBytes {
		around.Abridged, m.Rows = true, nil
	}

	var body bytes.Buffer
	if err := export.JSON(&body, around); err != nil {
		return nil, err
	}
	// The two objects become one: the first loses its closing brace, and the second's opening one turns into a comma.
	seam := body.Len() - len("}")
	body.Truncate(seam)
	if err := export.ExcerptJSON(&body, m.Answer, m.Rows); err != nil {
		return nil, err
	}
	body.Bytes()[seam] = ','
	return body.Bytes(), nil
}
