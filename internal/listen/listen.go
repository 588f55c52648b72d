// Package listen holds the one rule for every listener: on loopback it needs no credentials, and anywhere else it
// does not start without them.
package listen

import (
	"fmt"
	"net"
	"strings"
)

// Listener describes a listener before it opens.
type Listener struct {
	// Flag is where the user gave the address, such as --rtmp-listen.
	Flag string
	// Address is HOST:PORT, :PORT for every interface, or PORT alone for loopback. Port 0 takes a free one.
	Address string
	// Locked says that the listener will ask for credentials.
	Locked bool
	// Remedy tells the user how to set credentials.
	Remedy string
}

// Resolve applies the rule, and gives the address to bind. Bind that one, since a name may resolve differently later.
func (l Listener) Resolve() (*net.TCPAddr, error) {
	address := l.Address
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	// Nothing of the address is quoted, since it may be a URL with a password.
	if err != nil || strings.HasSuffix(address, ":") {
		return nil, fmt.Errorf("%s takes HOST:PORT, such as 127.0.0.1:8000, where HOST is an address of this machine", l.Flag)
	}
	if !Loopback(resolved) && !l.Locked {
		return nil, fmt.Errorf("%s %s is open to the network, so it needs credentials: %s; or listen on 127.0.0.1", l.Flag, l.Address, l.Remedy)
	}
	return resolved, nil
}

// Open applies the rule and listens.
func (l Listener) Open() (net.Listener, error) {
	address, err := l.Resolve()
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.Flag, err)
	}
	return listener, nil
}

// Loopback reports whether only this machine can reach an address.
func Loopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}
