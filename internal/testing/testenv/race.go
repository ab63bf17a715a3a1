package testenv

import (
	"runtime/debug"
	"slices"
)

// HasRaceDetector reports whether the tests were built with it.
func HasRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
