// Package quiet switches off what Snowflake's client does unasked, for which it has no setting but the environment.
//
// Go initialises packages in the order of their paths as far as their imports allow, so this one, which imports only
// os, comes before the client.
package quiet

import "os"

func init() { Enforce() }

// Enforce overrides whatever the process was started with.
func Enforce() {
	for name, value := range map[string]string{
		// At its first connection, the client would ask the metadata addresses of three clouds who and where it is.
		"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
		// It would unpack a native library and load it, to report the version.
		"SF_DISABLE_MINICORE": "true",
		// On being imported, it would make a folder in the user's cache. No login that we take stores anything there.
		"SF_TEMPORARY_CREDENTIAL_CACHE_DIR": os.TempDir(),
	} {
		_ = os.Setenv(name, value) // It fails only for a malformed name.
	}
}
