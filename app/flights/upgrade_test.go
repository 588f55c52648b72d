package flights_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	. "bushel/app/flights"
	"bushel/app/roles"

	"google.golang.org/protobuf/proto"

	"bushel/aggregate"
	"bushel/ingest"
	"bushel/internal/coordination"
	"bushel/internal/onnx"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/models"
	"bushel/schemas"
	"bushel/track"
)

// releasedScout is the hash of the detector that method 1 shipped for CPUs.
const releasedScout = "0af84e90b7767402d72c9dd95b106943c4727ae9fdc1739bf7caf8cc5c2485a0"

// untracked is a site whose tracker the test starts.
func untracked(t *testing.T) site {
	b := Connect(t, Start(t))
	Run(t, aggregate.NewWorker(b).Run)
	return site{t, b}
}

func (s site) tracking() site {
	Run(s, track.NewWorker(s.bus, 1).Run)
	return s
}

// begun leaves a flight's first run as a worker with those settings would after a tally.
func (s site) begun(key schemas.FlightKey, settings *schemas.Settings, tally *schemas.Tally) {
	flight, err := store.UpdateFlight(s.Context(), s.bus, key, func(flight *schemas.Flight) error {
		flight.Run(1).Settings = settings
		return nil
	})
	Must(s, err)
	Must(s, store.Put(s.Context(), s.bus, flight.CurrentKey().TallySubject(tally.Segment), tally))
}

func (s site) runs(key schemas.FlightKey) []schemas.Run {
	flight, err := store.Flight(s.Context(), s.bus, key)
	Must(s, err)
	return flight.Runs
}

// edited gives a network with one more key of metadata.
func edited(t *testing.T, file []byte, key, value string) []byte {
	property, err := proto.Marshal(&onnx.Model{Properties: []*onnx.Property{{Key: []byte(key), Value: []byte(value)}}})
	Must(t, err)
	return slices.Concat(file, property)
}

func TestAnInterruptedRunWithoutItsVideoStandsUntilThatReturns(t *testing.T) {
	s, ctx := untracked(t), t.Context()
	path, recording, segments := shortFlight(t)
	key, err := ingest.Upload{Recording: recording, Flight: schemas.FlightKey{Orchard: "default", ID: "row"}}.Claim(ctx, s.bus)
	Must(t, err)
	_ = ingest.Send(ctx, s.bus, key, recording.Segments(), func(*schemas.Segment) error { return io.ErrClosedPipe })
	s.begun(key, &schemas.Settings{Model: releasedScout}, &schemas.Tally{Count: 999, Frames: segments[0].Frames})
	Must(t, s.prune(key))

	s.detecting().tracking()
	count := s.await(key, func(c *schemas.FlightCount) bool { return len(c.Warnings) > 0 })
	if count.Run != 1 || count.Count != 999 || settled(count) || !strings.Contains(count.Warnings[0], "pruned") {
		t.Errorf("without its video, the count is %+v", count)
	}
	// What an upload stored after the pruning is of no use without the start, and must not block the remedy.
	Must(t, store.PutSegment(ctx, s.bus, key, segments[1]))
	Must(t, s.prune(key))

	again, whole := s.upload(path), s.await(s.store("whole", schemas.PriorityUpload, segments), settled)
	if count := s.await(key, settled); count.Run != 2 || *again.Count != whole.Count || !slices.Equal(count.Warnings, whole.Warnings) {
		t.Errorf("with its video, the count is %+v, want %+v", count, whole)
	}
	if old := s.runs(key)[0]; old.Count != 999 || old.Warning != "" {
		t.Errorf("the interrupted run is %+v", old)
	}
}

func TestARunThatAnEarlierMethodCountedToItsEndIsNotRestarted(t *testing.T) {
	s := untracked(t)
	key := s.store("row", schemas.PriorityUpload, nil)
	s.begun(key, &schemas.Settings{Model: releasedScout}, &schemas.Tally{Count: 999, Last: true})
	if count := s.tracking().await(key, settled); count.State != schemas.StateDone || count.Count != 999 || len(s.runs(key)) != 1 {
		t.Errorf("got %+v", count)
	}
}

func TestARestartKeepsAUsersModelAndFailsWithoutIt(t *testing.T) {
	s := untracked(t).detecting()
	theirs, err := store.PutModel(t.Context(), s.bus, edited(t, models.ScoutInt8, models.DullKey, ""))
	Must(t, err)
	kept := s.store("kept", schemas.PriorityUpload, []*schemas.Segment{{Last: true}})
	lost := s.store("lost", schemas.PriorityUpload, []*schemas.Segment{{Last: true}})
	s.begun(kept, &schemas.Settings{Model: theirs, Threshold: 0.4}, &schemas.Tally{})
	s.begun(lost, &schemas.Settings{Model: "absent"}, &schemas.Tally{})
	s.tracking().await(kept, settled)
	want := &schemas.Settings{Method: schemas.Method, Model: theirs, Threshold: 0.4, Embedder: store.ModelHash(models.Embedder)}
	if runs := s.runs(kept); len(runs) != 2 || runs[1].State != schemas.StateDone || !proto.Equal(runs[1].Settings, want) {
		t.Errorf("got %+v", runs)
	}
	if count := s.await(lost, settled); !strings.Contains(count.Error, "fetch model absent") {
		t.Errorf("without its model, the count is %+v", count)
	}
}

func TestChosenDefaultsAreBroughtUpToThisRelease(t *testing.T) {
	s, ctx := untracked(t), t.Context()
	// A release of this method that shipped another file under the same name.
	formerly, err := store.PutModel(ctx, s.bus, edited(t, models.Scout, "comment", "an earlier one"))
	Must(t, err)
	Must(t, store.PutBlob(ctx, s.bus, schemas.StreamModels.Subject(formerly, "name"), []byte("scout")))
	theirs, err := store.PutModel(ctx, s.bus, edited(t, models.ScoutInt8, "comment", "ours"))
	Must(t, err)
	today := func(model string, dull []byte) *schemas.Settings {
		return &schemas.Settings{
			Method: schemas.Method, EveryFrame: true, Model: model, DullModel: store.ModelHash(dull), Embedder: store.ModelHash(models.Embedder),
		}
	}
	later := &schemas.Settings{Method: schemas.Method + 1, Model: "unknown"}
	for name, c := range map[string]struct{ stored, want *schemas.Settings }{
		"of method 1":       {&schemas.Settings{Model: releasedScout, EveryFrame: true}, today(store.ModelHash(models.ScoutInt8), models.DullInt8)},
		"of this method":    {today(formerly, nil), today(store.ModelHash(models.Scout), models.Dull)},
		"a user's":          {&schemas.Settings{Model: theirs, EveryFrame: true}, today(theirs, models.DullInt8)},
		"of a later method": {later, later},
	} {
		_, _, err := store.Update(ctx, s.bus, schemas.DefaultsSubject, func(defaults *schemas.Defaults) error {
			*defaults = schemas.Defaults{Settings: c.stored, Chosen: true}
			return nil
		})
		Must(t, err)
		s.openDetector(roles.Detection{})
		if got, _, err := store.Load[schemas.Defaults](ctx, s.bus, schemas.DefaultsSubject); err != nil || !got.Chosen || !proto.Equal(got.Settings, c.want) {
			t.Errorf("%s: got %+v, %v, want %v", name, got, err, c.want)
		}
	}
	if name, err := store.Blob(ctx, s.bus, schemas.StreamModels.Subject(store.ModelHash(models.ScoutInt8), "name")); string(name) != "scout-int8" {
		t.Errorf("the next release would take this one's detector for %q: %v", name, err)
	}
}

func TestACPUThatJoinsLeavesTheGPUsNetwork(t *testing.T) {
	s, float := untracked(t), store.ModelHash(models.Scout)
	_, err := s.openDetector(roles.Detection{}).Offer(t.Context(), models.Scout, schemas.Defaults{Chosen: true})
	Must(t, err)
	_, _, err = store.Update(t.Context(), s.bus, schemas.DefaultsSubject, func(defaults *schemas.Defaults) error {
		defaults.Chosen = false // as a GPU without flags leaves it
		return nil
	})
	Must(t, err)
	key := s.detecting().tracking().store("empty", schemas.PriorityUpload, []*schemas.Segment{{Last: true}})
	s.await(key, settled)
	if got := s.runs(key)[0].Settings; got.Model != float || got.DullModel != store.ModelHash(models.Dull) {
		t.Errorf("got %v", got)
	}
}

func TestWorkersLeaveTheRunsAndJobsOfALaterMethod(t *testing.T) {
	s, ctx := untracked(t).detecting(), t.Context()
	_, _, segments := shortFlight(t)
	later := s.store("later", schemas.PriorityUpload, segments)
	s.begun(later, &schemas.Settings{Method: schemas.Method + 1}, &schemas.Tally{Count: 999})
	run := schemas.RunKey{Flight: later, Number: 1}
	job := schemas.StreamJobs.Subject("upload-99", run, 1)
	_, err := store.Save(ctx, s.bus, job, schemas.Job{Run: run, Settings: s.runs(later)[0].Settings, Segment: 1, Head: 1}, 0)
	Must(t, err)

	s.tracking().await(s.store("ours", schemas.PriorityReplay, segments), settled)
	queued, err := s.bus.Has(ctx, job)
	Must(t, err)
	detected, err := s.bus.Has(ctx, schemas.StreamDetections.Subject(run, ">"))
	if runs := s.runs(later); !queued || detected || err != nil || len(runs) != 1 || runs[0].State != schemas.StateCounting {
		t.Errorf("the job is queued: %v; there are detections: %v, %v; the runs are %+v", queued, detected, err, runs)
	}
	if _, err := Replay(ctx, s.bus, later, ReplayOptions{}); err == nil || !strings.Contains(err.Error(), "upgrade it") {
		t.Errorf("a replay gave %v", err)
	}
}

func TestADetectorUsesExactlyTheNetworksThatARunPins(t *testing.T) {
	s, ctx := untracked(t).detecting(), t.Context()
	_, _, segments := shortFlight(t)
	key := s.store("row", schemas.PriorityUpload, segments)
	defaults, _, err := store.Load[schemas.Defaults](ctx, s.bus, schemas.DefaultsSubject)
	Must(t, err)
	// The same network with another last step gives other vectors.
	model, err := onnx.Parse(models.Embedder)
	Must(t, err)
	model.Graph.Nodes[len(model.Graph.Nodes)-1].Op = "Sub"
	file, err := proto.Marshal(model)
	Must(t, err)
	other := proto.CloneOf(defaults.Settings)
	other.Embedder, err = store.PutModel(ctx, s.bus, file)
	Must(t, err)
	var found []*schemas.Detection
	for i, settings := range []*schemas.Settings{defaults.Settings, other} {
		run := schemas.RunKey{Flight: key, Number: i + 1}
		Must(t, coordination.Enqueue(ctx, s.bus, schemas.PriorityUpload, schemas.Job{Run: run, Settings: settings, Segment: 1, Head: 1}))
		waiting, cancel := context.WithTimeout(ctx, time.Minute)
		Must(t, s.bus.AwaitStored(waiting, run.DetectionsSubject(1)))
		cancel()
		detections, err := store.Get[schemas.Detections](ctx, s.bus, run.DetectionsSubject(1))
		Must(t, err)
		found = append(found, detections.Sampled[0].Detections[0])
	}
	if !proto.Equal(found[0].Box, found[1].Box) || slices.Equal(found[0].Embedding, found[1].Embedding) {
		t.Errorf("two embedders gave %v", found)
	}
}
