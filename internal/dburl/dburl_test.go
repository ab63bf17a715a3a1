package dburl_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst/internal/dburl"
)

func TestURLsAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		" 'JDBC:PostgreSQL://h/db?user=a@b'\r\n":    "postgresql://h/db?user=a%40b",
		`psql "postgresql+asyncpg://u:p@h:1/db"`:    "postgresql://u:p@h:1/db",
		"postgres://u:p@s#s@h/db":                   "postgres://u:p%40s%23s@h/db",
		"postgres://u:12/s?a b@h/db":                "postgres://u:12%2Fs%3Fa%20b@h/db",
		"postgres://u:12?a=b@h/db":                  "postgres://u:12%3Fa%3Db@h/db",
		"postgres://u:p@s/s@h/db":                   "postgres://u:p%40s%2Fs@h/db",
		"postgres://u:100%+@h":                      "postgres://u:100%25%2B@h/",
		"postgres://u:a%40b@h/my%20db":              "postgres://u:a%40b@h/my%20db",
		"postgres://u@server:p@h/db":                "postgres://u%40server:p@h/db",
		"postgres://u:p@[::1]:1,b:2/db?a=b@c/d&":    "postgres://u:p@[::1]:1,b:2/db?a=b%40c%2Fd",
		"postgres://u@/db?host=/run&options=-c a=b": "postgres://u:@/db?host=%2Frun&options=-c%20a%3Db",
	} {
		parsed, err := dburl.Parse(dburl.Tidy(written))
		require.NoError(t, err, written)
		assert.Equal(t, want, parsed.Encoded(), written)
	}
}

func TestAnUnclearURLIsNeverGuessedAt(t *testing.T) {
	for written, says := range map[string]string{
		"postgres://u:swordfish@h/my@db":      "where the URL's password ends",
		"postgres://u:p@swordfish?a=b@h/db":   "where the URL's password ends",
		"postgres://h/my@db":                  "where the URL's password ends",
		"postgres://u:swordfish@h:port/db":    "a number for the port",
		"postgres://u:swordfish/db":           "HOST:PORT",
		"postgres://u:swordfish@h/db?sslmode": "NAME=VALUE",
		"postgres://u:swordfish@h\n/db":       "line break",
	} {
		_, err := dburl.Parse(written)
		require.ErrorContains(t, err, says, written)
		assert.NotContains(t, err.Error(), "swordfish")
	}
}

// Without an = a password cannot spell a parameter, and without a % no escape.
func TestAPasswordIsReadWhetherOrNotItIsEncoded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringOfN(rapid.RuneFrom([]rune(`a1@:/?#[]&,+ é'"\`)), 1, 12, -1).Draw(t, "password")
		want := dburl.URL{Scheme: "postgres", User: "me", Password: password, Hosts: "h:5432", Database: "db"}
		for _, login := range []string{"me:" + password, url.UserPassword("me", password).String()} {
			parsed, err := dburl.Parse(dburl.Tidy("postgres://" + login + "@h:5432/db"))
			require.NoError(t, err)
			require.Equal(t, want, parsed)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("jdbc:postgresql://u:p@s#%@[::1]:1,b/db?a=b&c=%41")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := dburl.Parse(dburl.Tidy("postgres://" + text))
		if err != nil {
			return
		}
		again, err := dburl.Parse(parsed.Encoded())
		require.NoError(t, err)
		require.Equal(t, parsed, again)
	})
}
