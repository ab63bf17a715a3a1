package sqlite

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAdmit(f *testing.F) {
	f.Add("/* ; */ SELECT \"a\"\"`\", ';', [b;] -- ;\n;")
	f.Fuzz(func(t *testing.T, sql string) {
		if statement, err := admit(sql); err == nil {
			require.Regexp(t, `^(select|with|values)\b`, fingerprint(statement))
		}
	})
}
