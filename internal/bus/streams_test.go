package bus_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"bushel/internal/bus"
	"bushel/internal/server"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

func TestAnotherFormatIsRefused(t *testing.T) {
	server := Start(t)
	b := Connect(t, server)
	stream, err := b.Stream(t.Context(), schemas.StreamVideo)
	Must(t, err)
	js, err := jetstream.New(b.Conn())
	Must(t, err)
	config := stream.CachedInfo().Config
	config.Metadata[schemas.FormatKey] = "99"
	_, err = js.UpdateStream(t.Context(), config)
	Must(t, err)
	if _, err := server.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), `VIDEO holds format "99"`) {
		t.Errorf("opening gave %v", err)
	}
}

func TestAFullStreamRefusesVideoAndDeletesNone(t *testing.T) {
	b, ctx, flight := Connect(t, Start(t)), t.Context(), schemas.FlightKey{Orchard: "o", ID: "f"}
	stream, err := b.Stream(ctx, schemas.StreamVideo)
	Must(t, err)
	js, err := jetstream.New(b.Conn())
	Must(t, err)
	config := stream.CachedInfo().Config
	config.MaxBytes = 250_000
	_, err = js.UpdateStream(ctx, config)
	Must(t, err)
	put := func(number uint32) error {
		return store.PutSegment(ctx, b, flight, &schemas.Segment{Number: number, Packets: []*schemas.Packet{{Data: noise(100_000, 1)}}})
	}
	Must(t, errors.Join(put(0), put(1)))
	if err := put(2); !errors.Is(err, bus.ErrFull) {
		t.Errorf("a segment past the limit gave %v", err)
	}
	if first, err := store.Segment(ctx, b, flight, 0); first == nil {
		t.Errorf("the first segment is gone: %v", err)
	}
}

func TestVideoLeavesRoomInAnAccountForItsCount(t *testing.T) {
	limited, err := server.Durable(t.Context(), server.Options{
		Folder: t.TempDir(), Listen: "127.0.0.1:0",
		Configure: func(options *natsd.Options) error {
			return options.ProcessConfigString(`accounts {farm {jetstream {max_file: 1000000}, users [{user: u}]}}, no_auth_user: u`)
		},
	})
	Must(t, err)
	t.Cleanup(limited.Close)
	b := Connect(t, limited)
	Must(t, store.PutBlob(t.Context(), b, schemas.StreamVideo.Subject("filler"), noise(950_000, 1)))
	if err := b.CheckSpace(t.Context()); !errors.Is(err, bus.ErrFull) {
		t.Errorf("at 95 %% of the limit, got %v", err)
	}
	Must(t, store.PutBlob(t.Context(), b, schemas.StreamFruit.Subject("count"), noise(1000, 1)))
}

func TestAClientGivesUpOnAServerThatStaysAway(t *testing.T) {
	server := Start(t)
	b, err := bus.Connect(t.Context(), server.URL(), bus.Options{Patience: time.Millisecond})
	Must(t, err)
	defer b.Close()
	server.Close()
	if _, err := store.Flights(t.Context(), b, "*"); err == nil {
		t.Error("flights were listed without a server")
	}
}
