package ingest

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
)

const (
	// Connections allowed besides the streams' own, for senders that have not been authorised yet.
	spareConnections = 256
	// What a sender may send before it is authorised, and then from one video packet to the next.
	greetingBytes, betweenVideoBytes = 64 << 10, 16 << 20
)

// ServeRTMP takes drones that publish to rtmp://HOST/live/NAME until the context ends. It closes the listener.
func (l *Live) ServeRTMP(ctx context.Context, listener net.Listener) error {
	listener = netutil.LimitListener(listener, l.limits.Streams+spareConnections)
	defer listener.Close()
	var connections sync.WaitGroup
	defer connections.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() { listener.Close() })
	flood := l.log.Sample(&zerolog.BurstSampler{Burst: 5, Period: time.Second})
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() { l.serveSender(ctx, conn, flood) })
		case errors.Is(err, net.ErrClosed):
			if ctx.Err() != nil {
				err = nil
			}
			return err
		default: // out of file descriptors, for instance, which passes
			flood.Warn().Err(err).Msg("cannot accept a connection")
			pause(ctx, retryPause)
		}
	}
}

func (l *Live) serveSender(ctx context.Context, conn net.Conn, flood zerolog.Logger) {
	s := l.newSession(ctx, l.limits.Silence)
	context.AfterFunc(s.ctx, func() { conn.Close() })
	err := s.end(l.receiveRTMP(s, conn))
	switch {
	case s.stream == nil:
		flood.Warn().Err(err).Stringer("sender", conn.RemoteAddr()).Msg("refused a connection")
	case errors.Is(err, io.EOF) || ctx.Err() != nil:
		s.stream.log.Info().Msg("disconnected")
	default:
		s.stream.log.Warn().Err(err).Msg("disconnected")
	}
}

func (l *Live) receiveRTMP(s *session, conn net.Conn) (err error) {
	defer contain(&err)
	link := &link{conn: conn, allowance: greetingBytes}
	rtmp := &gortmplib.ServerConn{RW: link}
	// The library's errors quote the address, and with it the key.
	if rtmp.Initialize() != nil || rtmp.AcceptConn() != nil {
		return errors.New("the sender did not complete an RTMP greeting")
	}
	if err := l.admit(s, rtmp, conn.RemoteAddr()); err != nil {
		return errors.Join(err, rtmp.RejectAction())
	}
	if err := rtmp.AcceptAction(); err != nil {
		return err
	}
	s.stream.log.Info().Stringer("sender", conn.RemoteAddr()).Msg("connected")
	return readFLV(s, rtmp, link)
}

func (l *Live) admit(s *session, rtmp *gortmplib.ServerConn, address net.Addr) error {
	// A server address typed with a final slash gives /live//NAME.
	path := strings.FieldsFunc(rtmp.URL.Path, func(r rune) bool { return r == '/' })
	if !rtmp.Publish || len(path) < 2 || path[0] != "live" {
		return errors.New("only publishing to rtmp://HOST/live/NAME is served")
	}
	sender := Sender{Name: strings.Join(path[1:], "/"), Key: rtmp.URL.Query().Get("key"), Address: address}
	var name string
	err := insist(s.ctx, l.log, func() (err error) {
		name, err = l.store.Authorise(s.ctx, sender)
		return err
	})
	if err != nil {
		return err
	}
	if err := l.attach(s.ctx, name, s); err != nil {
		return fmt.Errorf("stream %s: %w", name, err)
	}
	return nil
}

// link is a sender's connection. It bounds what the library reads and buffers, and remembers whether reading failed.
type link struct {
	conn      net.Conn
	allowance int
	err       error
}

func (l *link) Read(buffer []byte) (n int, err error) {
	if l.allowance <= 0 {
		l.err = errors.New("too much data without a picture")
	}
	if l.err == nil {
		n, l.err = l.conn.Read(buffer)
		l.allowance -= n
	}
	return n, l.err
}

// Write hides failure, since a sender that has hung up may have left video to read. Reading fails after that.
func (l *link) Write(data []byte) (int, error) {
	_, _ = l.conn.Write(data)
	return len(data), nil
}
