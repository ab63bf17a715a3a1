package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"analyst"
	"analyst/internal/userfile"
)

var memoryID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// entry is a Record as a file has it, with its time not yet parsed.
type entry struct {
	Record
	CreatedAt string `json:"created_at"`
}

// ParseRecords reads a memories.json: an array of {id, note, scope, user_id, created_at}, to which an export adds
// team, warehouse and status. Parts of override that are set replace the file's, and fallback fills what is left.
func ParseRecords(text []byte, override, fallback analyst.Identity) ([]Record, error) {
	var entries []entry
	if err := userfile.DecodeJSON(text, &entries); err != nil {
		return nil, err
	}
	records := make([]Record, len(entries))
	seen := map[[3]string]int{}
	for i, e := range entries {
		e.trim()
		e.Team = cmp.Or(override.Team, e.Team, fallback.Team)
		e.User = cmp.Or(override.User, e.User, fallback.User)
		e.Warehouse = cmp.Or(override.Warehouse, e.Warehouse, fallback.Warehouse)
		r, err := e.record()
		if err != nil {
			return nil, fmt.Errorf("memory %d: %w", i+1, err)
		}
		key := [3]string{r.Team, r.Warehouse, r.ID}
		if first, again := seen[key]; again && records[first].Note != r.Note {
			return nil, fmt.Errorf("memory %d: it has the id of memory %d but another note", i+1, first+1)
		}
		records[i], seen[key] = r, i
	}
	return records, nil
}

// trim removes the space around all but the note. With it, a name would be nobody's.
func (e *entry) trim() {
	for _, field := range []*string{
		&e.ID, &e.User, &e.Team, &e.Warehouse, &e.Replaces, &e.CreatedAt, (*string)(&e.Scope), (*string)(&e.Status),
	} {
		*field = strings.TrimSpace(*field)
	}
}

func (e entry) record() (r Record, err error) {
	r = e.Record
	r.Scope, r.Status = cmp.Or(r.Scope, analyst.ScopePersonal), cmp.Or(r.Status, analyst.MemoryActive)
	if r.ID == "" {
		// Made from the content, so that importing the file again adds nothing.
		sum := sha256.Sum256([]byte(r.User + "\x00" + string(r.Scope) + "\x00" + r.Note))
		r.ID = hex.EncodeToString(sum[:16])
	}
	switch {
	case r.Team == "":
		return r, errors.New("it names no team; give one with --team")
	case r.User == "":
		return r, errors.New("it has no user_id; give one with --user")
	case !memoryID.MatchString(r.ID) || r.Replaces != "" && (r.Replaces == r.ID || !memoryID.MatchString(r.Replaces)):
		return r, errors.New("an id must be 1 to 64 letters, digits, - or _, and a memory cannot replace itself")
	case r.Status != analyst.MemoryActive && r.Status != analyst.MemoryProposed:
		return r, errors.New(`the status must be "active" or "proposed"`)
	}
	if r.CreatedAt, err = parseTime(e.CreatedAt); err != nil {
		return r, err
	}
	return r, cmp.Or(
		analyst.Identity{Team: r.Team, User: r.User, Warehouse: r.Warehouse}.Validate(),
		analyst.Memory{Note: r.Note, Scope: r.Scope}.Validate(),
	)
}

// parseTime reads ISO 8601, taking a time without a zone as UTC.
func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Now(), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", time.DateOnly} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("created_at %q is not a time like 2025-03-31T14:00:00Z", text)
}
