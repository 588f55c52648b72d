// Package listen holds the one rule for every listener: on loopback it needs no credentials, and anywhere else it
// does not start without them.
package listen

import (
	"errors"
	"fmt"
	"net"
	"strings"
)

// Listener describes a listener before it opens.
type Listener struct {
	// Name tells it from the process's others, as in "rtmp".
	Name string
	// Address is HOST:PORT, :PORT for every interface, or PORT alone for loopback. Port 0 takes a free one.
	Address string
	// Locked says that the listener will ask for credentials.
	Locked bool
}

// ErrExposed is the cause of an Error that credentials would mend.
var ErrExposed = errors.New("it is open to the network, so it needs credentials")

// Error says which listener did not open, and why.
type Error struct {
	Name  string
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("the %s listener: %v", e.Name, e.Cause) }
func (e *Error) Unwrap() error { return e.Cause }

// Resolve applies the rule, and gives the address to bind. Bind that one, since a name may resolve differently later.
func (l Listener) Resolve() (*net.TCPAddr, error) {
	address := l.Address
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	// Nothing of the address is quoted, since it may be a URL with a password.
	if err != nil || strings.HasSuffix(address, ":") {
		return nil, &Error{l.Name, errors.New("its address must be HOST:PORT, such as 127.0.0.1:8000, where HOST is an address of this machine")}
	}
	if !Loopback(resolved) && !l.Locked {
		return nil, &Error{l.Name, ErrExposed}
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
		return nil, &Error{l.Name, err}
	}
	return listener, nil
}

// Loopback reports whether only this machine can reach an address.
func Loopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}
