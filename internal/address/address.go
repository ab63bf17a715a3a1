// Package address says where things are found: in the REST API, and on NATS.
package address

import (
	"fmt"
	"strings"

	"analyst"
)

// The first tokens of the subjects that subscribers may listen to.
const (
	ResultsPrefix = "analyst.results"
	EventsPrefix  = "analyst.events"
)

// Investigation is an investigation's path in the REST API.
func Investigation(id string) string { return "/v1/investigations/" + id }

// Chart is the path of an investigation's chart. Charts are numbered from 1.
func Chart(investigationID string, number int, format string) string {
	return fmt.Sprintf("%s/charts/%d/%s", Investigation(investigationID), number, format)
}

// ResultSubject is where the ending of an investigation is published.
func ResultSubject(owner analyst.Identity, investigationID string) string {
	return subject(ResultsPrefix, owner, investigationID)
}

// EventSubject is where the progress of an investigation is published.
func EventSubject(owner analyst.Identity, investigationID string) string {
	return subject(EventsPrefix, owner, investigationID)
}

func subject(prefix string, owner analyst.Identity, id string) string {
	tokens := []string{prefix, token(owner.Team), token(owner.User), token(owner.Warehouse), id}
	return strings.Join(tokens, ".")
}

// token percent-encodes a name, so that its dots and wildcards cannot reach into another user's subjects.
func token(name string) string {
	var encoded strings.Builder
	for _, b := range []byte(name) {
		switch {
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9', b == '_', b == '-':
			encoded.WriteByte(b)
		default:
			fmt.Fprintf(&encoded, "%%%02X", b)
		}
	}
	return encoded.String()
}
