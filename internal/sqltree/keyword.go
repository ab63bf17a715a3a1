package sqltree

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// IsKeyword reports whether a word means something to PostgreSQL's grammar, so that it is safer quoted as a name.
func IsKeyword(word string) bool {
	if strings.Contains(word, "__") {
		return false // These are most of the names that are asked about, and scanning is slow beside this.
	}
	scanned, err := pg.Scan(word)
	return err != nil || len(scanned.GetTokens()) != 1 || scanned.GetTokens()[0].GetKeywordKind() != pg.KeywordKind_NO_KEYWORD
}
