package analyst_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listPackages gives each of our packages, and their tests, with what a template makes of it.
func listPackages(t *testing.T, template string) map[string][]string {
	// Reading the folders makes go test run this again when a file in them changes.
	for _, folder := range []string{"agent", "api", "charts", "cmd", "e2e", "internal", "memory", "worker"} {
		require.NoError(t, filepath.WalkDir(folder, func(_ string, entry os.DirEntry, err error) error {
			if err == nil && entry.Name() == "node_modules" {
				return filepath.SkipDir
			}
			return err
		}))
	}
	output, err := exec.Command("go", "list", "-f", "{{.ImportPath}} "+template, "./...").Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	return packages
}

func isWithin(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

func TestWhatAPackageMustDoWithout(t *testing.T) {
	dependencies := listPackages(t, `{{join .Deps " "}}`)
	for root, forbidden := range map[string][]string{
		"analyst/api":   {"analyst/agent", "analyst/worker", "analyst/internal/warehouse"},
		"analyst/agent": {"github.com/nats-io", "github.com/jackc"},
	} {
		require.NotEmpty(t, dependencies[root])
		for path, all := range dependencies {
			for _, dependency := range all {
				isForbidden := slices.ContainsFunc(forbidden, func(other string) bool { return isWithin(dependency, other) })
				assert.False(t, isWithin(path, root) && isForbidden, "%s depends on %s", path, dependency)
			}
		}
	}
	for _, dependency := range dependencies["analyst"] {
		assert.False(t, isWithin(dependency, "analyst"), "the root package depends on %s", dependency)
	}
}

func TestOnlyAppImportsADriver(t *testing.T) {
	const contract = "analyst/internal/warehouse/"
	// driverOf gives the name of the driver that a package is, or is part of.
	driverOf := func(path string) string {
		below, ok := strings.CutPrefix(path, contract)
		if name, _, _ := strings.Cut(below, "/"); ok && name != "warehousetest" && name != "remote" {
			return name
		}
		return ""
	}
	imports := listPackages(t, `{{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}`)
	for path, all := range imports {
		for _, imported := range all {
			if driver := driverOf(imported); driver != "" && driver != driverOf(path) {
				assert.Equal(t, "analyst/internal/app", path, "it imports %s", imported)
			}
		}
		if driver := driverOf(path); path == contract+driver {
			assert.Contains(t, imports["analyst/internal/app"], path, "a driver must be registered")
			assert.Contains(t, all, contract+"warehousetest", "%s must pass the suite", driver)
		}
	}
}
