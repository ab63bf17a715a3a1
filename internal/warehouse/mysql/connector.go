package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net"
	"sync"
	"sync/atomic"
	"syscall"

	client "github.com/go-sql-driver/mysql"

	"analyst/internal/warehouse/remote"
)

// connector makes connections whose replies are bounded. The client reads a whole row before it hands any of it on,
// and a row may have gigabytes.
type connector struct {
	driver.Connector
	// wires has the *wire of each open driver.Conn.
	wires sync.Map
}

type wireKey struct{}

func newConnector(config *client.Config) (*connector, error) {
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		dialled := ctx.Value(wireKey{}).(*wire)
		if dialled.Conn, err = new(net.Dialer).DialContext(ctx, network, address); err != nil {
			return nil, err
		}
		return dialled, nil
	}
	inner, err := client.NewConnector(config)
	return &connector{Connector: inner}, err
}

// Connect also bounds the handshake, for which a server of another kind would keep the client waiting.
func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, remote.ConnectTimeout)
	defer cancel()
	dialled := &wire{}
	conn, err := c.Connector.Connect(context.WithValue(ctx, wireKey{}, dialled))
	if err != nil {
		return nil, err
	}

	c.wires.Range(func(other, its any) bool {
		if its.(*wire).closed.Load() {
			c.wires.Delete(other)
		}
		return true
	})
	c.wires.Store(conn, dialled)
	return conn, nil
}

func (c *connector) wireOf(conn *sql.Conn) (*wire, error) {
	var found any
	err := conn.Raw(func(inner any) error {
		if found, _ = c.wires.Load(inner); found == nil {
			return driver.ErrBadConn
		}
		return nil
	})
	its, _ := found.(*wire)
	return its, err
}

// wire is a network connection that counts the bytes of a reply.
type wire struct {
	net.Conn
	replied atomic.Int64
	closed  atomic.Bool
	// id and host name the connection on its server, once they have been asked for.
	id   int64
	host string
}

func (w *wire) overflowed() bool { return w.replied.Load() > remote.MaxReplyBytes }

func (w *wire) Read(into []byte) (int, error) {
	if w.overflowed() {
		return 0, remote.ErrTooLarge
	}
	n, err := w.Conn.Read(into)
	w.replied.Add(int64(n))
	return n, err
}

func (w *wire) Write(request []byte) (int, error) {
	if !w.overflowed() {
		w.replied.Store(0)
	}
	return w.Conn.Write(request)
}

func (w *wire) Close() error {
	w.closed.Store(true)
	return w.Conn.Close()
}

// SyscallConn lets the client see that an idle connection has been closed by the server.
func (w *wire) SyscallConn() (syscall.RawConn, error) { return w.Conn.(syscall.Conn).SyscallConn() }
