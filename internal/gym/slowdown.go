//go:build !race

package gym

const slowdown = 1
