// Package rtmp takes the live video that drones publish.
package rtmp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/bluenviron/gortmplib"
	"github.com/rs/zerolog"
	"golang.org/x/net/netutil"

	"bushel/ingest/live"
)

const (
	// Connections allowed besides the streams' own, for senders that have not been authorised yet.
	spareConnections = 256
	// What a sender may send before it is authorised, and then from one video packet to the next.
	handshakeBytes, betweenVideoBytes = 64 << 10, 16 << 20
)

// Sender is someone who asks to publish to rtmp://HOST/live/NAME or rtmp://HOST/live/NAME?key=KEY.
// Name and Key are as sent, unchecked. Either may be a secret, so neither is logged.
type Sender struct{ Name, Key string }

// Server feeds a receiver with the video of the senders that it authorises.
type Server struct {
	*live.Receiver
	// Authorise returns the name of a sender's stream, or live.ErrRefused. After any other error it is called again.
	Authorise func(context.Context, Sender) (stream string, err error)
}

// Serve takes senders until the context ends. It closes the listener.
func (srv Server) Serve(ctx context.Context, listener net.Listener) error {
	listener = netutil.LimitListener(listener, srv.Limits.Streams+spareConnections)
	defer listener.Close()
	var connections sync.WaitGroup
	defer connections.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() { listener.Close() })
	sampled := srv.Log.Sample(&zerolog.BurstSampler{Burst: 5, Period: time.Second})
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() { srv.serveSender(ctx, conn, sampled) })
		case errors.Is(err, net.ErrClosed):
			if ctx.Err() != nil {
				err = nil
			}
			return err
		default: // out of file descriptors, for instance, which passes
			sampled.Warn().Err(err).Msg("cannot accept a connection")
			live.Pause(ctx, live.RetryPause)
		}
	}
}

func (srv Server) serveSender(ctx context.Context, conn net.Conn, sampled zerolog.Logger) {
	s := srv.NewSession(ctx, srv.Limits.Handshake, srv.Limits.Silence)
	context.AfterFunc(s.Context, func() { conn.Close() })
	limited := &limitedConn{conn: conn, budgetBytes: handshakeBytes}
	rtmp := &gortmplib.ServerConn{RW: limited}
	stream, err := srv.admit(s, rtmp)
	if err != nil {
		sampled.Warn().Err(s.End(err)).Stringer("sender", conn.RemoteAddr()).Msg("refused a connection")
		return
	}
	s.AwaitFirst(srv.Limits.Start)
	log := srv.Log.With().Str("stream", stream).Logger()
	log.Info().Stringer("sender", conn.RemoteAddr()).Msg("connected")
	if err := s.End(readFLV(s, rtmp, limited)); errors.Is(err, io.EOF) || ctx.Err() != nil {
		log.Info().Msg("disconnected")
	} else {
		log.Warn().Err(err).Msg("disconnected")
	}
}

// admit answers a sender's request to publish, and attaches the session to its stream.
func (srv Server) admit(s *live.Session, rtmp *gortmplib.ServerConn) (stream string, err error) {
	defer live.Recover(&err)
	// The library's errors quote the address, and with it the key.
	if rtmp.Initialize() != nil || rtmp.AcceptConn() != nil {
		return "", errors.New("the sender did not complete an RTMP handshake")
	}
	// A server address typed with a final slash gives /live//NAME.
	path := strings.FieldsFunc(rtmp.URL.Path, func(r rune) bool { return r == '/' })
	if !rtmp.Publish || len(path) < 2 || path[0] != "live" {
		return "", errors.Join(errors.New("only publishing to rtmp://HOST/live/NAME is served"), rtmp.RejectAction())
	}
	sender := Sender{Name: strings.Join(path[1:], "/"), Key: rtmp.URL.Query().Get("key")}
	err = live.Retry(s.Context, srv.Log, func() (err error) {
		stream, err = srv.Authorise(s.Context, sender)
		return err
	})
	if err != nil {
		return "", errors.Join(err, rtmp.RejectAction())
	}
	if err := s.Attach(stream); err != nil {
		return "", errors.Join(fmt.Errorf("stream %s: %w", stream, err), rtmp.RejectAction())
	}
	return stream, rtmp.AcceptAction()
}

// limitedConn is a sender's connection. It bounds what the library reads and buffers, and remembers whether reading failed.
type limitedConn struct {
	conn        net.Conn
	budgetBytes int
	err         error
}

func (l *limitedConn) Read(buffer []byte) (n int, err error) {
	if l.budgetBytes <= 0 {
		l.err = errors.New("too much data without a picture")
	}
	if l.err == nil {
		n, l.err = l.conn.Read(buffer)
		l.budgetBytes -= n
	}
	return n, l.err
}

// Write hides failure, since a sender that has hung up may have left video to read. Reading fails after that.
func (l *limitedConn) Write(data []byte) (int, error) {
	_, _ = l.conn.Write(data)
	return len(data), nil
}
