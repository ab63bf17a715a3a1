package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADollarInDotEnvIsACharacter(t *testing.T) {
	variables, err := parseDotEnv([]byte("HOST=db\nURL=postgres://me:pa$$WORD1@${HOST}/x # mine\nQUOTED = \"a$B\"\nEMPTY=\n"))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"HOST": "db", "URL": "postgres://me:pa$$WORD1@db/x", "QUOTED": "a$B", "EMPTY": ""}, variables)
}

func TestACommentInDotEnvEndsAtAnyLineBreak(t *testing.T) {
	for _, lineBreak := range []string{"\n", "\r\n", "\r"} {
		variables, err := parseDotEnv([]byte("# Mine" + lineBreak + "A=1" + lineBreak + "B=2"))
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"A": "1", "B": "2"}, variables, "%q", lineBreak)
	}
}

func TestAMalformedDotEnvNamesItsLineAndNoSecret(t *testing.T) {
	for _, text := range []string{"A=1\nnot-a-setting\nKEY=secret", "A=1\nKEY=\"secret\nB=2", "A=1\nsecret"} {
		_, err := parseDotEnv([]byte(text))
		assert.EqualError(t, err, "line 2 is not NAME=value, or has an unclosed quote", text)
	}
}

func TestOurSettingsLoseTheSpaceAroundThem(t *testing.T) {
	t.Setenv("NATS_URL", " nats://a\r\n")
	t.Setenv("PGPASSWORD", " kept ")
	require.NoError(t, loadDotEnv(filepath.Join(t.TempDir(), ".env")))
	assert.Equal(t, []string{"nats://a", " kept "}, []string{os.Getenv("NATS_URL"), os.Getenv("PGPASSWORD")})
}
