package secret_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst/internal/secret"
)

func TestScrub(t *testing.T) {
	scrubber := secret.NewScrubber("sk-0123456789", "postgres://me:p%40ssw0rd!@db/x", "postgres://db/x?password=swordfish", "http://localhost:8000", "x")
	for text, want := range map[string]string{
		"key sk-0123456789, p@ssw0rd! or swordfish":      "key [secret], [secret] or [secret]",
		"parse nats://token@a:4222, nats://u:p@ss@b":     "parse nats://[secret]@a:4222, nats://[secret]@b",
		"connect to `user=me database=x`":                "connect to `user=[secret] database=x`",
		`{"error":"failed for user \"me\" (28P01)"}`:     `{"error":"failed for user \"[secret]\" (28P01)"}`,
		"ak_abcdefghij_ABCDEFGHIJKLMNOP eyJhbG.eyJzd.sg": "[secret] [secret]",
		"http://localhost:8000 is x":                     "http://localhost:8000 is x",
	} {
		assert.Equal(t, want, scrubber.Scrub(text))
	}
}
