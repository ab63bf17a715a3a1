package app

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"syscall"

	"analyst/api"
)

// AnyLoopbackPort is an address that is always free.
const AnyLoopbackPort = "127.0.0.1:0"

// onUsualPort listens where it was told to. If it was not told, it takes the usual port, or any if that is busy.
func onUsualPort(chosen, usual string, listen func(address string) error) error {
	err := listen(cmp.Or(chosen, usual))
	if chosen == "" && errors.Is(err, syscall.EADDRINUSE) {
		return listen(AnyLoopbackPort)
	}
	return err
}

// LoopbackOnly gives an address without a host the loopback one, and refuses any other.
func LoopbackOnly(setting string, address *string) error {
	if *address == "" {
		return nil
	}
	host, port, err := net.SplitHostPort(*address)
	if err != nil {
		return fmt.Errorf("%s is %q; it must be like 127.0.0.1:8000", setting, *address)
	}
	host = cmp.Or(host, "127.0.0.1")
	if !api.IsLoopback(host) {
		return fmt.Errorf("%s is %q, but dev listens on loopback only; "+
			"to serve others, run `analyst api` and `analyst worker`", setting, *address)
	}
	*address = net.JoinHostPort(host, port)
	return nil
}
