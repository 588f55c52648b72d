package bus_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"bushel/internal/bus"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

func noise(size int, seed byte) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestBlobsOfAnySizeComeBackWhole(t *testing.T) {
	b := Connect(t, Start(t))
	part := int(b.Conn().MaxPayload()) - 1024
	for _, size := range []int{0, 1, part - 1, part, part + 1, 2 * part, 5<<20 + 3} {
		subject, value := schemas.StreamModels.Subject(size), noise(size, 1)
		Must(t, store.PutBlob(t.Context(), b, subject, value))
		got, err := store.Blob(t.Context(), b, subject)
		if err != nil || !bytes.Equal(got, value) {
			t.Errorf("%d bytes came back as %d: %v", size, len(got), err)
		}
	}
}

func TestOneOfRacingWritersWinsWhole(t *testing.T) {
	b, subject := Connect(t, Start(t)), schemas.StreamModels.Subject("race")
	results := make([]error, 4)
	var writers sync.WaitGroup
	for i := range results {
		writers.Go(func() { results[i] = store.PutBlob(t.Context(), b, subject, noise(3<<20, byte(i))) })
	}
	writers.Wait()
	got, err := store.Blob(t.Context(), b, subject)
	Must(t, err)
	winner := slices.Index(results, nil)
	if !bytes.Equal(got, noise(3<<20, byte(winner))) {
		t.Error("the stored value is not the winner's")
	}
	for i, err := range results {
		if i != winner && !errors.Is(err, bus.ErrConflict) {
			t.Errorf("writer %d lost with %v", i, err)
		}
	}
}

func TestSegmentsAndTheirOutlines(t *testing.T) {
	b, flight := Connect(t, Start(t)), schemas.FlightKey{Orchard: "Süd", ID: "reihe-3"}
	var segment *schemas.Segment
	for number := range uint32(11) {
		segment = &schemas.Segment{Number: number, Frames: 30, Continued: true, Packets: []*schemas.Packet{{Data: noise(int(number)<<17, 1)}, {Key: true}}}
		Must(t, store.PutSegment(t.Context(), b, flight, segment))
	}
	whole, err := store.Segment(t.Context(), b, flight, 10)
	Must(t, err)
	header, err := store.LastHeader(t.Context(), b, flight)
	Must(t, err)
	if !proto.Equal(whole, segment) || !proto.Equal(header, &schemas.Segment{Number: 10, Frames: 30, Continued: true}) {
		t.Errorf("got %d packets and the header %v", len(whole.Packets), header)
	}
	if absent, err := store.Segment(t.Context(), b, flight, 11); absent != nil || err != nil {
		t.Errorf("a segment that was never stored gave %v, %v", absent, err)
	}
}

func TestConcurrentUpdatesAreNotLost(t *testing.T) {
	b, subject := Connect(t, Start(t)), schemas.RecordSubject("o", "counter", "n")
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if _, _, err := store.Update(t.Context(), b, subject, func(n *int) error { *n++; return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if n, _, err := store.Load[int](t.Context(), b, subject); err != nil || *n != 20 {
		t.Errorf("20 increments gave %d, %v", *n, err)
	}
}

func TestCursorVisitsEachMatchOnceInOrder(t *testing.T) {
	b, round := Connect(t, Start(t)), 0
	rapid.Check(t, func(r *rapid.T) {
		round++
		cursor := b.Cursor(schemas.StreamFruit.Subject(round, "mine", "*"))
		var want, got []string
		for i, step := range append(rapid.SliceOfN(rapid.SampledFrom([]string{"mine", "other", "read"}), 0, 12).Draw(r, "steps"), "read") {
			subject := schemas.StreamFruit.Subject(round, step, i)
			switch step {
			case "read":
				Must(t, cursor.Read(t.Context(), func(m *bus.Message) error { got = append(got, m.Subject); return nil }))
				continue
			case "mine":
				want = append(want, subject)
			}
			Must(t, store.PutBlob(t.Context(), b, subject, nil))
		}
		if !slices.Equal(got, want) {
			r.Fatalf("visited %v, want %v", got, want)
		}
	})
}
