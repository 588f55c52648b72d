package bus

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// spaceSubject asks whoever watches the server's disk whether video is welcome. An empty answer is yes.
	spaceSubject = "bushel.room"
	// Video may fill this share of a NATS account's storage. The rest lets the video that is there be counted.
	videoShare = 0.9
	// How long the answer yes holds.
	spaceValid = time.Second
)

// CheckSpace gives ErrFull while the archive takes no more video. Without an answer it leaves refusal to the server.
func (b *Bus) CheckSpace(ctx context.Context) error {
	if checked := b.space.Load(); checked != nil && time.Since(*checked) < spaceValid {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if answer, err := b.conn.RequestWithContext(ctx, spaceSubject, nil); err == nil && len(answer.Data) > 0 {
		return fmt.Errorf("%w: %s; `bushel prune` frees space", ErrFull, answer.Data)
	}
	account, err := b.js.AccountInfo(ctx)
	if err == nil && account.Limits.MaxStore > 0 && float64(account.Store) > videoShare*float64(account.Limits.MaxStore) {
		return fmt.Errorf("%w: the NATS account has used %d of its %d MB; raise its limit, or free space with `bushel prune`",
			ErrFull, account.Store/1e6, account.Limits.MaxStore/1e6)
	}
	b.space.Store(new(time.Now()))
	return nil
}

// GuardSpace answers CheckSpace, until the bus closes, with what check says.
func (b *Bus) GuardSpace(check func() error) error {
	_, err := b.conn.Subscribe(spaceSubject, func(question *nats.Msg) {
		var answer []byte
		if err := check(); err != nil {
			answer = []byte(err.Error())
		}
		_ = question.Respond(answer) // the asker copes without an answer
	})
	return err
}
