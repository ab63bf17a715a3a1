//go:build engines

package enginetest

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Silenceable puts a proxy before a server. Once it is silenced, it keeps its connections open and passes nothing on.
func Silenceable(t testing.TB, server string) (address string, silence func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var silent atomic.Bool
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(unlessSilent{to, &silent}, from)
		_ = to.Close()
	}

	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if upstream, err := net.Dial("tcp", server); err == nil {
				go pass(client, upstream)
				go pass(upstream, client)
			}
		}
	}()
	return listener.Addr().String(), func() { silent.Store(true) }
}

type unlessSilent struct {
	to     io.Writer
	silent *atomic.Bool
}

func (w unlessSilent) Write(bytes []byte) (int, error) {
	if w.silent.Load() {
		return len(bytes), nil
	}
	return w.to.Write(bytes)
}
