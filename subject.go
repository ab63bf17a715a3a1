package analyst

import (
	"fmt"
	"strings"
)

// The first tokens of the subjects that subscribers may listen to.
const (
	ResultsPrefix = "analyst.results"
	EventsPrefix  = "analyst.events"
)

// ResultSubject is where the ending of an investigation is published.
func (i Identity) ResultSubject(investigationID string) string {
	return i.subject(ResultsPrefix, investigationID)
}

// EventSubject is where the progress of an investigation is published.
func (i Identity) EventSubject(investigationID string) string {
	return i.subject(EventsPrefix, investigationID)
}

func (i Identity) subject(prefix, id string) string {
	return strings.Join([]string{prefix, subjectToken(i.Team), subjectToken(i.User), subjectToken(i.Warehouse), id}, ".")
}

// subjectToken percent-encodes a name, so that its dots and wildcards cannot reach into another user's subjects.
func subjectToken(name string) string {
	var token strings.Builder
	for _, b := range []byte(name) {
		switch {
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9', b == '_', b == '-':
			token.WriteByte(b)
		default:
			fmt.Fprintf(&token, "%%%02X", b)
		}
	}
	return token.String()
}
