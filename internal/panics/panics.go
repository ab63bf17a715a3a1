// Package panics keeps a panic within the piece of work that caused it.
package panics

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"time"
)

// restartPause keeps a loop that panics at once from filling the log.
const restartPause = time.Second

// Panic is a panic that was caught.
type Panic struct {
	Value any
	Stack string
}

func (p *Panic) Error() string { return fmt.Sprint("panic: ", p.Value) }

// Reporter is told of each panic as it is caught, so that none goes unseen even if its error is dropped.
type Reporter func(*Panic)

type reporterKey struct{}

// WithReporter returns a context whose panics go to report, and not to standard error.
func WithReporter(ctx context.Context, report Reporter) context.Context {
	return context.WithValue(ctx, reporterKey{}, report)
}

// Catch runs work, and turns its panic into a *Panic. Every goroutine that handles input must run under it.
func Catch(ctx context.Context, work func() error) (err error) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		if value == http.ErrAbortHandler { //nolint:errorlint // It is panicked with as it is.
			panic(value)
		}
		caught := &Panic{Value: value, Stack: string(debug.Stack())}
		if report, ok := ctx.Value(reporterKey{}).(Reporter); ok {
			report(caught)
		} else {
			fmt.Fprintf(os.Stderr, "%v\n%s", caught, caught.Stack)
		}
		err = caught
	}()
	return work()
}

// Restart runs a background loop, and starts it again whenever it panics before ctx has ended.
func Restart(ctx context.Context, loop func(context.Context)) {
	run := func() error {
		loop(ctx)
		return nil
	}
	for Catch(ctx, run) != nil {
		select {
		case <-time.After(restartPause):
		case <-ctx.Done():
			return
		}
	}
}
