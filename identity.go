package analyst

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DefaultWarehouse names the warehouse of WAREHOUSE_URL.
const DefaultWarehouse = "default"

const maxNameBytes = 128

var warehouseName = regexp.MustCompile(`^[a-z0-9_]{1,64}$`)

// Identity owns sessions, investigations and memories. It comes from a key or a token, never from a request's body.
type Identity struct {
	Team      string `json:"team"`
	User      string `json:"user"`
	Warehouse string `json:"warehouse"`
}

// Validate checks that the identity can be stored and can form a NATS subject.
func (i Identity) Validate() error {
	for _, part := range [][2]string{{"team", i.Team}, {"user", i.User}} {
		name := part[1]
		if name == "" || len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return Errorf(CodeInvalid, "the %s must be 1 to %d bytes of text without control characters", part[0], maxNameBytes)
		}
	}
	return ValidateWarehouseName(i.Warehouse)
}

// ValidateWarehouseName checks that a name could come from a WAREHOUSE_URL_<NAME> setting.
func ValidateWarehouseName(name string) error {
	if !warehouseName.MatchString(name) {
		return Errorf(CodeInvalid, "a warehouse's name must be 1 to 64 lower-case letters, digits or underscores")
	}
	return nil
}

// Person is the same for one user on every warehouse. Fair shares and limits go by it.
func (i Identity) Person() string { return i.Team + "\x00" + i.User }
