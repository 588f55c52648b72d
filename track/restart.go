package track

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/internal/store/pin"
	"bushel/schemas"
)

const (
	prunedWarning = "an upgrade interrupted this count, and its video has been pruned: " +
		"it stands as far as it got, and starts again when the recording is uploaded again"
	// tidyGrace outlasts the end of a run's context, which comes as soon as its record is closed.
	tidyGrace = 5 * time.Second
)

// restart puts a new run in the place of one that an earlier method began. To go on with that one would mix two
// numberings of the fruit. One write to the record does it, so a crash leaves one of the two open, and never both.
func (w *Worker) restart(ctx context.Context, key schemas.RunKey, stored *schemas.Settings, latest *schemas.Tally) error {
	if err := store.TidyRun(ctx, w.bus, key); err != nil {
		return err
	}
	if latest != nil {
		if err := w.awaitPruned(ctx, key); err != nil {
			return err
		}
	}
	settings, err := pin.Renew(ctx, w.bus, stored)
	if errors.Is(err, bus.ErrNotFound) {
		return store.FailRun(ctx, w.bus, key, err)
	} else if err != nil {
		return err
	}
	ctx, cancel := bus.Linger(ctx, tidyGrace)
	defer cancel()
	flight, err := store.UpdateFlight(ctx, w.bus, key.Flight, func(flight *schemas.Flight) error {
		flight.Restart(key.Number, latest, settings, time.Now().UTC())
		return nil
	})
	if err != nil {
		return err
	}
	zerolog.Ctx(ctx).Info().Int("successor", flight.Successor(key.Number).Number).Msg("an upgrade interrupted this run; starting again")
	return store.TidyRun(ctx, w.bus, key) // of what the earlier method's workers have stored meanwhile
}

// awaitPruned leaves a run as it stands, with a warning, for as long as the archive lacks the start of its video.
func (w *Worker) awaitPruned(ctx context.Context, key schemas.RunKey) error {
	if archived, err := store.HasSegment(ctx, w.bus, key.Flight, 0); archived || err != nil {
		return err
	}
	zerolog.Ctx(ctx).Warn().Msg(prunedWarning)
	_, err := store.UpdateFlight(ctx, w.bus, key.Flight, func(flight *schemas.Flight) error {
		if run := flight.Run(key.Number); run.State == schemas.StateCounting {
			run.Warning = prunedWarning
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.bus.AwaitStored(ctx, key.Flight.VideoSubject(0))
}
