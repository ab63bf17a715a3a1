package analyst

import "time"

// Scope says who sees a memory.
type Scope string

// The scopes of a memory. Each holds on one warehouse only.
const (
	ScopePersonal Scope = "personal"
	ScopeTeam     Scope = "team"
	// ScopeWarehouse is for every team. Only an admin adds such a memory.
	ScopeWarehouse Scope = "warehouse"
)

// MemoryStatus says whether a memory is in use.
type MemoryStatus string

// A proposed memory is seen by its author alone, and is unused until they confirm it.
const (
	MemoryActive   MemoryStatus = "active"
	MemoryProposed MemoryStatus = "proposed"
)

// Memory is a correction that a user asked to keep.
type Memory struct {
	ID          string       `json:"id"`
	Note        string       `json:"note"`
	Scope       Scope        `json:"scope" enum:"personal,team,warehouse"`
	Status      MemoryStatus `json:"status" enum:"active,proposed"`
	Author      string       `json:"author"`
	Replaces    string       `json:"replaces,omitempty" doc:"The memory that is deleted when this one is confirmed."`
	CreatedAt   time.Time    `json:"created_at"`
	Team        string       `json:"team,omitempty" doc:"The author's."`
	AuthorEmail string       `json:"author_email,omitempty" db:"-" doc:"In a list, if the issuer has verified one."`
}

// Validate checks the note and the scope.
func (m Memory) Validate() error {
	if m.Scope != ScopePersonal && m.Scope != ScopeTeam && m.Scope != ScopeWarehouse {
		return Errorf(CodeInvalid, `the scope must be "personal", "team" or "warehouse"`)
	}
	return ValidateText("note", m.Note, MaxNoteBytes)
}
