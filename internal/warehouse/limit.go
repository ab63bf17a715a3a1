package warehouse

import (
	"context"
	"time"
)

type limitKey struct{}

// WithStatementLimit lowers the timeout of the statements that run under the context that it returns. Unlike a
// deadline, the limit starts only once a statement has its connection.
func WithStatementLimit(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, limitKey{}, max(limit, time.Millisecond)) // A server takes zero for no limit.
}

// For returns the configuration with the timeout that holds under ctx.
func (c Config) For(ctx context.Context) Config {
	if limit, ok := ctx.Value(limitKey{}).(time.Duration); ok {
		c.Timeout = min(c.Timeout, limit)
	}
	return c
}
