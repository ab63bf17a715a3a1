//go:build engines

package enginetest

import (
	_ "embed"
	"net"
	"os/exec"
	"testing"
)

//go:embed emulator.py
var emulator string

var sharedSnowflake shared[string]

// Snowflake returns the address of the package's fakesnow. It takes any login, and makes the database that one names.
func Snowflake(t testing.TB) string {
	return *sharedSnowflake.get(t, func() *string {
		address := freeAddress()
		_, port, _ := net.SplitHostPort(address)
		start(t, exec.Command(installed(t, "snowflake/bin/python"), "-c", emulator, port), func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		})
		return &address
	})
}
