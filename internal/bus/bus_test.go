package bus_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"bushel/internal/broker"
	. "bushel/internal/broker/brokertest"
	"bushel/internal/bus"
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
		Must(t, b.PutBlob(t.Context(), subject, value))
		got, err := b.Blob(t.Context(), subject)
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
		writers.Go(func() { results[i] = b.PutBlob(t.Context(), subject, noise(3<<20, byte(i))) })
	}
	writers.Wait()
	got, err := b.Blob(t.Context(), subject)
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
		Must(t, b.PutSegment(t.Context(), flight, segment))
	}
	whole, err := b.Segment(t.Context(), flight, 10)
	Must(t, err)
	outline, err := b.LastOutline(t.Context(), flight)
	Must(t, err)
	if !proto.Equal(whole, segment) || !proto.Equal(outline, &schemas.Segment{Number: 10, Frames: 30, Continued: true}) {
		t.Errorf("got %d packets and the outline %v", len(whole.Packets), outline)
	}
	if absent, err := b.Segment(t.Context(), flight, 11); absent != nil || err != nil {
		t.Errorf("a segment that was never stored gave %v, %v", absent, err)
	}
}

func TestConcurrentUpdatesAreNotLost(t *testing.T) {
	b, subject := Connect(t, Start(t)), schemas.RecordSubject("o", "counter", "n")
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if _, _, err := bus.Update(t.Context(), b, subject, func(n *int) error { *n++; return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if n, _, err := bus.Load[int](t.Context(), b, subject); err != nil || *n != 20 {
		t.Errorf("20 increments gave %d, %v", *n, err)
	}
}

func TestSeizingFencesTheOwnerBefore(t *testing.T) {
	server, ctx, subject := Start(t), t.Context(), schemas.StreamCheckpoints.Subject("o", "owner")
	old, err := bus.Seize[string](ctx, Connect(t, server), subject)
	Must(t, err)
	old.State = "saved"
	Must(t, old.Commit(ctx))
	heir, err := bus.Seize[string](ctx, Connect(t, server), subject)
	Must(t, err)
	if heir.State != "saved" {
		t.Errorf("the heir got the state %q", heir.State)
	}
	if commit, check := old.Commit(ctx), old.Check(ctx); !errors.Is(commit, bus.ErrConflict) || !errors.Is(check, bus.ErrConflict) {
		t.Errorf("the fenced owner's Commit gave %v, and its Check %v", commit, check)
	}
	Must(t, errors.Join(heir.Check(ctx), heir.Commit(ctx)))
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
			Must(t, b.PutBlob(t.Context(), subject, nil))
		}
		if !slices.Equal(got, want) {
			r.Fatalf("visited %v, want %v", got, want)
		}
	})
}

func TestAJobIsQueuedOnceUntilItIsDone(t *testing.T) {
	b, ctx := Connect(t, Start(t)), t.Context()
	queue, err := b.Queue(ctx, schemas.PriorityUpload)
	Must(t, err)
	job := func(head uint32) schemas.Job {
		return schemas.Job{Run: schemas.RunKey{Flight: schemas.FlightKey{Orchard: "o", ID: "f"}, Number: 1}, Segment: head, Head: head}
	}
	take := func(head uint32, attempt uint64) *bus.Claim {
		t.Helper()
		claim, err := queue.Take(ctx)
		Must(t, err)
		if claim.Head != head || claim.Attempt != attempt {
			t.Fatalf("took attempt %d at job %d, want attempt %d at job %d", claim.Attempt, claim.Head, attempt, head)
		}
		return claim
	}
	for _, head := range []uint32{0, 0, 1} {
		Must(t, b.Enqueue(ctx, schemas.PriorityUpload, job(head)))
	}
	first, second := take(0, 1), take(1, 1)
	second.Return(0)
	take(1, 2).Done()
	first.Done()
	Eventually(t, "the queue is empty", func() bool {
		waiting, err := b.Has(ctx, schemas.StreamJobs.Subject(">"))
		return err == nil && !waiting
	})
	Must(t, b.Enqueue(ctx, schemas.PriorityUpload, job(0)))
	take(0, 1).Done()
}

func TestWorkersShareDutiesAndTakeOver(t *testing.T) {
	server := Start(t)
	var mutex sync.Mutex
	held := map[[2]string]bool{} // worker and duty
	work := func(b *bus.Bus) {
		Run(t, func(ctx context.Context) error {
			return bus.Ignore(bus.Share(ctx, b, bus.Duties[string]{
				Role: "test", Records: schemas.RecordSubject("*", "duty", "*"),
				Of: func(record *bus.Message) ([]string, error) { return []string{record.Subject}, nil },
				Do: func(ctx context.Context, duty string) error {
					mutex.Lock()
					held[[2]string{b.Worker(), duty}] = true
					mutex.Unlock()
					<-ctx.Done()
					mutex.Lock()
					defer mutex.Unlock()
					delete(held, [2]string{b.Worker(), duty})
					return nil
				},
			}), nats.ErrConnectionClosed)
		})
	}
	share := func(b *bus.Bus) (duties int) {
		mutex.Lock()
		defer mutex.Unlock()
		for pair := range held {
			if pair[0] == b.Worker() {
				duties++
			}
		}
		return duties
	}
	first, second := Connect(t, server), Connect(t, server)
	for i := range 40 {
		_, err := first.Save(t.Context(), schemas.RecordSubject("o", "duty", fmt.Sprint(i)), i, 0)
		Must(t, err)
	}
	work(first)
	work(second)
	Eventually(t, "each has a part", func() bool { return share(first) > 0 && share(second) > 0 && share(first)+share(second) == 40 })
	second.Close() // without a goodbye
	Eventually(t, "the survivor has all", func() bool { return share(first) == 40 })
}

func TestTheSeniorWorksAloneUntilItStops(t *testing.T) {
	server := Start(t)
	var working [2]atomic.Bool
	offer := func(i int) (stop func()) {
		b := Connect(t, server)
		return Run(t, func(ctx context.Context) error {
			return bus.Sole(ctx, b, "camera", func(ctx context.Context) error {
				working[i].Store(true)
				defer working[i].Store(false)
				<-ctx.Done()
				return nil
			})
		})
	}
	stop := offer(0)
	Eventually(t, "the first works", working[0].Load)
	offer(1)
	time.Sleep(time.Second) // by when the second would have started
	Eventually(t, "the second stands by", func() bool { return working[0].Load() && !working[1].Load() })
	stop()
	Eventually(t, "the second works", working[1].Load)
}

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
		return b.PutSegment(ctx, flight, &schemas.Segment{Number: number, Packets: []*schemas.Packet{{Data: noise(100_000, 1)}}})
	}
	Must(t, errors.Join(put(0), put(1)))
	if err := put(2); !errors.Is(err, bus.ErrFull) {
		t.Errorf("a segment past the limit gave %v", err)
	}
	if first, err := b.Segment(ctx, flight, 0); first == nil {
		t.Errorf("the first segment is gone: %v", err)
	}
}

func TestVideoLeavesRoomInAnAccountForItsCount(t *testing.T) {
	limited, err := broker.Durable(t.Context(), broker.Options{
		Folder: t.TempDir(), Listen: "127.0.0.1:0",
		Configure: func(options *server.Options) error {
			return options.ProcessConfigString(`accounts {farm {jetstream {max_file: 1000000}, users [{user: u}]}}, no_auth_user: u`)
		},
	})
	Must(t, err)
	t.Cleanup(limited.Close)
	b := Connect(t, limited)
	Must(t, b.PutBlob(t.Context(), schemas.StreamVideo.Subject("filler"), noise(950_000, 1)))
	if err := b.CheckRoom(t.Context()); !errors.Is(err, bus.ErrFull) {
		t.Errorf("at 95 %% of the limit, got %v", err)
	}
	Must(t, b.PutBlob(t.Context(), schemas.StreamFruit.Subject("count"), noise(1000, 1)))
}

func TestAClientGivesUpOnAServerThatStaysAway(t *testing.T) {
	server := Start(t)
	b, err := bus.Connect(t.Context(), server.URL(), bus.Options{Patience: time.Millisecond})
	Must(t, err)
	defer b.Close()
	server.Close()
	if _, err := b.Flights(t.Context(), "*"); err == nil {
		t.Error("flights were listed without a server")
	}
}
