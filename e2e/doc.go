// Package e2e tests the built program as a whole: its commands, chaos, Kubernetes and the benchmarks.
package e2e
