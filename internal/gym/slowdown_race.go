//go:build race

package gym

// slowdown is what the race detector costs SQLite, which is written in Go.
const slowdown = 20
