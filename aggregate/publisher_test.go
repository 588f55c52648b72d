package aggregate

import (
	"errors"
	"testing"
	"time"

	"bushel/internal/bus"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

func TestVersionsGoOnAcrossOwnersAndTheOldOneIsFenced(t *testing.T) {
	b, ctx, subject := Connect(t, Start(t)), t.Context(), schemas.FlightKey{Orchard: "o", ID: "f"}.CountSubject()
	publish := func(p *publisher, apples uint32) error {
		count := &schemas.FlightCount{Count: apples}
		return p.publish(ctx, subject, count, &count.Version, new(time.Time))
	}
	old, err := newPublisher(ctx, b, "o")
	Must(t, err)
	Must(t, errors.Join(publish(old, 10), publish(old, 10), publish(old, 20)))
	heir, err := newPublisher(ctx, b, "o")
	Must(t, err)
	if err := publish(old, 25); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("the fenced owner got %v", err)
	}
	Must(t, errors.Join(publish(heir, 20), publish(heir, 30)))
	if count, _, err := store.Load[schemas.FlightCount](ctx, b, subject); err != nil || count.Version != 3 || count.Count != 30 {
		t.Errorf("three different counts ended in %+v, %v", count, err)
	}
}
