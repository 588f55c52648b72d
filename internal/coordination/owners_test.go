package coordination_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

func TestSeizingFencesTheOwnerBefore(t *testing.T) {
	server, ctx, subject := Start(t), t.Context(), schemas.StreamCheckpoints.Subject("o", "owner")
	old, err := coordination.Seize[string](ctx, Connect(t, server), subject)
	Must(t, err)
	old.State = "saved"
	Must(t, old.Commit(ctx))
	heir, err := coordination.Seize[string](ctx, Connect(t, server), subject)
	Must(t, err)
	if heir.State != "saved" {
		t.Errorf("the heir got the state %q", heir.State)
	}
	if commit, check := old.Commit(ctx), old.Check(ctx); !errors.Is(commit, bus.ErrConflict) || !errors.Is(check, bus.ErrConflict) {
		t.Errorf("the fenced owner's Commit gave %v, and its Check %v", commit, check)
	}
	Must(t, errors.Join(heir.Check(ctx), heir.Commit(ctx)))
}

func TestAJobIsQueuedOnceUntilItIsDone(t *testing.T) {
	b, ctx := Connect(t, Start(t)), t.Context()
	queue, err := coordination.OpenQueue(ctx, b, schemas.PriorityUpload, 5*time.Second)
	Must(t, err)
	job := func(head uint32) schemas.Job {
		return schemas.Job{Run: schemas.RunKey{Flight: schemas.FlightKey{Orchard: "o", ID: "f"}, Number: 1}, Segment: head, Head: head}
	}
	take := func(head uint32, attempt uint64) *coordination.Claim {
		t.Helper()
		claim, err := queue.Take(ctx)
		Must(t, err)
		if claim.Head != head || claim.Attempt != attempt {
			t.Fatalf("took attempt %d at job %d, want attempt %d at job %d", claim.Attempt, claim.Head, attempt, head)
		}
		return claim
	}
	for _, head := range []uint32{0, 0, 1} {
		Must(t, coordination.Enqueue(ctx, b, schemas.PriorityUpload, job(head)))
	}
	first, second := take(0, 1), take(1, 1)
	second.Return(0)
	take(1, 2).Done()
	first.Done()
	Eventually(t, "the queue is empty", func() bool {
		waiting, err := b.Has(ctx, schemas.StreamJobs.Subject(">"))
		return err == nil && !waiting
	})
	Must(t, coordination.Enqueue(ctx, b, schemas.PriorityUpload, job(0)))
	take(0, 1).Done()
}

func TestWorkersShareDutiesAndTakeOver(t *testing.T) {
	server := Start(t)
	var mutex sync.Mutex
	held := map[[2]string]bool{} // worker and duty
	work := func(b *bus.Bus) {
		Run(t, func(ctx context.Context) error {
			return bus.Ignore(coordination.Share(ctx, b, coordination.ByHeartbeat, coordination.Duties[string]{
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
		_, err := store.Save(t.Context(), first, schemas.RecordSubject("o", "duty", fmt.Sprint(i)), i, 0)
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
			return coordination.Lead(ctx, b, "camera", func(ctx context.Context) error {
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
