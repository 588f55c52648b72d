package flights_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	. "bushel/app/flights"

	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

func (s site) wantArchived(key schemas.FlightKey, archivedMS, backlogMS int64) {
	s.Helper()
	flights, err := Find(s.Context(), s.bus, key.Orchard, key.ID)
	Must(s, err)
	statuses, err := StatusOf(s.Context(), s.bus, flights)
	Must(s, err)
	ms := func(seconds float64) int64 { return int64(math.Round(1000 * seconds)) }
	if got := statuses[0]; ms(got.ArchivedSeconds) != archivedMS || ms(got.BacklogSeconds) != backlogMS {
		s.Errorf("got %+v, want %d ms archived and %d ms of backlog", got, archivedMS, backlogMS)
	}
}

func TestAFinishedFlightIsArchivedUntilItIsPruned(t *testing.T) {
	s, ctx := newSite(t).detecting(), t.Context()
	path, _, segments := shortFlight(t)
	key := s.upload(path).FlightKey
	flights, err := Find(ctx, s.bus, key.Orchard)
	Must(t, err)
	for _, wantMS := range []int64{segments[len(segments)-1].EndMs, 0} {
		statuses, err := StatusOf(ctx, s.bus, flights)
		if Must(t, err); statuses[0].ArchivedSeconds != float64(wantMS)/1000 || statuses[0].BacklogSeconds != 0 {
			t.Errorf("got %+v, want %d ms archived", statuses[0], wantMS)
		}
		Must(t, s.prune(key))
	}
}

func TestAFlightPrunedDuringItsUploadDoesNotPassForWhole(t *testing.T) {
	s, ctx := newSite(t).detecting(), t.Context()
	path, _, segments := shortFlight(t)
	key := s.upload(path).FlightKey
	Must(t, store.Drop(ctx, s.bus, key.VideoSubject(0)))
	_, err := Replay(ctx, s.bus, key, ReplayOptions{})
	for _, err := range []error{err, Upload(ctx, s.bus, Inputs("default", []string{path}), nil).Err()} {
		if err == nil || !strings.Contains(err.Error(), "prune it again") {
			t.Errorf("got %v", err)
		}
	}
	Must(t, s.prune(key))
	s.upload(path)
	if frames, err := ArchivedFrames(ctx, s.bus, key); err != nil || frames <= int(segments[len(segments)-1].FirstFrame) {
		t.Errorf("the remedy left %d frames, %v", frames, err)
	}
}

func TestAFlightThatIsPartlyUploadedAgainDoesNotPassForWhole(t *testing.T) {
	s, ctx := newSite(t).detecting(), t.Context()
	path, _, segments := shortFlight(t)
	key := s.upload(path).FlightKey
	flight, err := store.Flight(ctx, s.bus, key)
	Must(t, err)
	Must(t, s.prune(key))
	for _, segment := range segments[:len(segments)-1] {
		Must(t, store.PutSegment(ctx, s.bus, key, segment))
		s.wantArchived(key, segment.EndMs, 0)
	}

	folder := t.TempDir()
	video, annotated := Export{Video: filepath.Join(folder, "a.mp4")}, Export{Files: Files{Annotated: filepath.Join(folder, "b.mp4")}}
	_, err = Replay(ctx, s.bus, key, ReplayOptions{})
	for i, err := range []error{err, video.Write(ctx, s.bus, flight, nil), annotated.Write(ctx, s.bus, flight, nil)} {
		if err == nil || !strings.Contains(err.Error(), "has only the first") {
			t.Errorf("use %d of the video gave %v", i, err)
		}
	}
	Must(t, (&Export{Files: Files{Tracks: filepath.Join(folder, "tracks.txt")}}).Write(ctx, s.bus, flight, nil))

	s.upload(path)
	s.wantArchived(key, segments[len(segments)-1].EndMs, 0)
	Must(t, video.Write(ctx, s.bus, flight, nil))
}

func TestAFlightThatLacksItsStartShowsWhatIsLeft(t *testing.T) {
	s := newSite(t)
	_, _, segments := shortFlight(t)
	startMS, endMS := segments[1].StartMs, segments[len(segments)-1].EndMs
	key := s.store("row", schemas.PriorityUpload, segments)
	s.await(key, func(*schemas.FlightCount) bool { return true })
	s.wantArchived(key, endMS, endMS)
	Must(t, store.Drop(t.Context(), s.bus, key.VideoSubject(0)))
	s.wantArchived(key, endMS-startMS, endMS)

	Must(t, store.PutSegment(t.Context(), s.bus, key, segments[0]))
	s.detecting().await(key, settled)
	Must(t, store.Drop(t.Context(), s.bus, key.VideoSubject(0)))
	s.wantArchived(key, endMS-startMS, 0)
}
