package listen

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rs/zerolog"
)

const (
	// Bodies and responses have no time limit, since uploads and event streams are long.
	headerTimeout, idleTimeout = 10 * time.Second, 2 * time.Minute
	// How long requests may take to finish at a shutdown.
	shutdownGrace = 2 * time.Second
)

// Guard refuses requests that change something on behalf of another site's page. With a password it asks for that, by
// basic authentication under any user name or as a bearer token. Without one it answers only to loopback's own names,
// because a page that has pointed its name at 127.0.0.1 counts as the same site.
func Guard(next http.Handler, password string) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	want := sha256.Sum256([]byte(password))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "SAMEORIGIN")
		switch got := sha256.Sum256([]byte(passwordOf(r))); {
		case password == "" && !loopbackName(r.Host):
			http.Error(w, "without a password, bushel answers only to localhost and 127.0.0.1", http.StatusForbidden)
		case password != "" && subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			w.Header().Set("WWW-Authenticate", `Basic realm="bushel", charset="UTF-8"`)
			http.Error(w, "the password is missing or wrong", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func passwordOf(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func loopbackName(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// ServeHTTP answers requests until the context ends, which also ends theirs. It closes the listener.
func ServeHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    log.New(zerolog.Ctx(ctx), "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
