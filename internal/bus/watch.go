package bus

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"bushel/schemas"
)

// recheck bounds the delay that a lost announcement causes.
const recheck = 2 * time.Second

// Watcher wakes a worker when something that it reads may have changed.
type Watcher struct {
	changed       chan struct{}
	ticker        *time.Ticker
	subscriptions []*nats.Subscription
}

// Watch starts to watch the subjects under some filters. Call it before the first read of them.
func (b *Bus) Watch(filters ...string) (*Watcher, error) {
	w := &Watcher{changed: make(chan struct{}, 1), ticker: time.NewTicker(recheck)}
	for _, filter := range filters {
		subscription, err := b.conn.Subscribe(schemas.StoredSubject(filter), func(*nats.Msg) { w.Wake() })
		if err != nil {
			w.Close()
			return nil, err
		}
		w.subscriptions = append(w.subscriptions, subscription)
	}
	return w, nil
}

// Wake ends the current or the next Wait.
func (w *Watcher) Wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// Wait sleeps until a change is announced, or until it is time to look anyway, which it reports as overdue.
func (w *Watcher) Wait(ctx context.Context) (overdue bool, err error) {
	select {
	case <-w.changed:
		return false, nil
	case <-w.ticker.C:
		return true, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (w *Watcher) Close() {
	w.ticker.Stop()
	for _, subscription := range w.subscriptions {
		_ = subscription.Unsubscribe() // fails only on a closed connection
	}
}

// Until calls check now, and after each change under some filters, until it reports true or fails.
func (b *Bus) Until(ctx context.Context, filters []string, check func() (bool, error)) error {
	watcher, err := b.Watch(filters...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	for {
		if done, err := check(); done || err != nil {
			return err
		}
		if _, err := watcher.Wait(ctx); err != nil {
			return err
		}
	}
}

// AwaitStored waits until something is stored under a subject.
func (b *Bus) AwaitStored(ctx context.Context, subject string) error {
	return b.Until(ctx, []string{subject}, func() (bool, error) { return b.Has(ctx, subject) })
}
