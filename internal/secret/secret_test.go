package secret_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst/internal/secret"
)

func TestAPasswordIsFoundInEveryKindOfConnectionString(t *testing.T) {
	for _, value := range []string{
		"postgresql+psycopg2://me:p@ss#w/rd@db/x\n", "jdbc:postgresql://db/x?password=p%40ss%23w%2Frd",
		"snowflake://me@account/x?token=p%40ss%23w%2Frd", "snowflake://me@account/x?private_key_file_pwd=p%40ss%23w%2Frd",
		"host=db password='p@ss#w/rd' user=me", "nats://a:4222, nats://me:p%40ss%23w%2Frd@b:4222",
	} {
		assert.Equal(t, "it is [secret].", secret.NewScrubber(value).Scrub("it is p@ss#w/rd."), value)
	}
}

func TestScrub(t *testing.T) {
	scrubber := secret.NewScrubber("sk-0123456789", "postgres://me:p%40ssw0rd!@db/x", "postgres://db/x?password=swordfish", "http://localhost:8000", "x")
	for text, want := range map[string]string{
		"key sk-0123456789, p@ssw0rd! or swordfish":      "key [secret], [secret] or [secret]",
		"parse nats://token@a:4222, nats://u:p@ss@b":     "parse nats://[secret]@a:4222, nats://[secret]@b",
		"connect to `user=me database=x`":                "connect to `user=[secret] database=x`",
		`{"error":"failed for user \"me\" (28P01)"}`:     `{"error":"failed for user \"[secret]\" (28P01)"}`,
		"ak_abcdefghij_ABCDEFGHIJKLMNOP eyJhbG.eyJzd.sg": "[secret] [secret]",
		"write postgres://USER:PASSWORD@HOST":            "write postgres://USER:PASSWORD@HOST",
		"http://localhost:8000 is x":                     "http://localhost:8000 is x",
	} {
		assert.Equal(t, want, scrubber.Scrub(text))
	}
}
