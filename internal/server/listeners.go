package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"

	"bushel/internal/bus"
	"bushel/internal/listen"
	"bushel/internal/server/access"
)

const (
	// How soon a change to the users' file takes effect.
	usersPoll = 500 * time.Millisecond
	// The server's own 2 s for a handshake and for a login are too few for a mobile link.
	greetingSeconds = 10
)

// ErrHalfTLS refuses a certificate without its key, or the reverse.
var ErrHalfTLS = errors.New("TLS needs both a certificate and its key")

// TLS names PEM files. With ClientCA, clients must show a certificate that it signed, besides their password.
type TLS struct{ Cert, Key, ClientCA string }

func (o Options) locked() bool { return o.UsersFile != "" || len(o.Users) > 0 }

// config gives the server's options, with the users' file as it now stands. Self is the process's own user.
func (o Options) config(self access.User) (*natsd.Options, error) {
	users, err := &access.File{}, error(nil)
	if o.UsersFile != "" {
		if users, err = access.Read(o.UsersFile); err != nil {
			return nil, err
		}
	}
	for _, user := range append(slices.Clip(o.Users), self) {
		err = errors.Join(err, users.Add(user))
	}
	// The accounts are the same without credentials, so that setting some later finds the same streams.
	config := &natsd.Options{}
	if err := errors.Join(err, config.ProcessConfigString(string(users.Config()))); err != nil {
		return nil, fmt.Errorf("set up the users: %w", err)
	}
	if !o.locked() {
		config.NoAuthUser, config.Users[0].Password = self.Name, ""
	}
	config.StoreDir, config.SyncAlways, config.DontListen = o.Folder, true, o.Listen == ""
	config.AuthTimeout, config.MQTT.AuthTimeout = greetingSeconds, greetingSeconds
	if config.Host, config.Port, err = o.address("nats", o.Listen); err != nil {
		return nil, err
	}
	if config.MQTT.Host, config.MQTT.Port, err = o.address("mqtt", o.MQTTListen); err != nil {
		return nil, err
	}
	if err := o.TLS.apply(config); err != nil || o.Configure == nil {
		return config, err
	}
	return config, o.Configure(config)
}

func (o Options) address(name, address string) (host string, port int, err error) {
	if address == "" {
		return "", 0, nil
	}
	resolved, err := listen.Listener{Name: name, Address: address, Locked: o.locked()}.Resolve()
	if err != nil {
		return "", 0, err
	}
	host, _, err = net.SplitHostPort(resolved.String())
	return cmp.Or(host, natsd.DEFAULT_HOST), cmp.Or(resolved.Port, natsd.RANDOM_PORT), err
}

func (t TLS) apply(config *natsd.Options) (err error) {
	if t == (TLS{}) {
		return nil
	} else if t.Cert == "" || t.Key == "" {
		return ErrHalfTLS
	}
	config.TLSVerify = t.ClientCA != ""
	config.TLSConfig, err = natsd.GenTLSConfig(&natsd.TLSConfigOpts{CertFile: t.Cert, KeyFile: t.Key, CaFile: t.ClientCA, Verify: config.TLSVerify})
	config.TLSTimeout, config.MQTT.TLSTimeout, config.MQTT.TLSConfig = greetingSeconds, greetingSeconds, config.TLSConfig
	return err
}

// followUsers applies changes to the users' file until the context ends. A removed user is disconnected.
func (s *Server) followUsers(ctx context.Context, options Options, self access.User, applied []byte) {
	for bus.Sleep(ctx, usersPoll) == nil {
		content, _ := os.ReadFile(options.UsersFile) // reading the users reports it
		if slices.Equal(content, applied) {
			continue
		}
		applied = content
		// NATS 2.15 makes a new account at the first reload, and connects its imports only at the second.
		if err := cmp.Or(s.reload(options, self), s.reload(options, self)); err != nil {
			zerolog.Ctx(ctx).Error().Err(err).Msg("the users stay as they were")
		} else {
			zerolog.Ctx(ctx).Info().Msg("read the users again")
		}
	}
}

func (s *Server) reload(options Options, self access.User) error {
	config, err := options.config(self)
	if err != nil {
		return err
	}
	return s.nats.ReloadOptions(complete(config))
}

// MQTTAddress is where MQTT clients reach the server, or empty.
func (s *Server) MQTTAddress() string {
	status, err := s.nats.Varz(nil)
	if err != nil || status.MQTT.Port == 0 {
		return ""
	}
	return net.JoinHostPort(status.MQTT.Host, strconv.Itoa(status.MQTT.Port))
}
