package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"analyst/internal/testing/testenv"
)

var buildDir string

func TestMain(m *testing.M) {
	buildDir = must(os.MkdirTemp("", "analyst-e2e-"))
	defer os.RemoveAll(buildDir)
	testenv.Main(m)
}

// program builds the command once, with the race detector if the tests have it.
var program = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "analyst")
	args := []string{"build", "-buildvcs=false", "-o", path}
	if testenv.HasRaceDetector() {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "../cmd/analyst")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, touchSources()
})

// touchSources reads the folders that these tests do not import, so that go test notices a change in them.
func touchSources() error {
	visit := func(_ string, _ fs.DirEntry, err error) error { return err }
	return errors.Join(filepath.WalkDir("../cmd", visit), filepath.WalkDir("../internal", visit))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
