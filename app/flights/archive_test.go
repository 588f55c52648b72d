package flights_test

import (
	"errors"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "bushel/app/flights"
	"bushel/app/roles"
	"bushel/detect/yolo"

	"bushel/aggregate"
	"bushel/eval/sim/simtest"
	"bushel/ingest"
	"bushel/ingest/recordings"
	"bushel/internal/bus"
	"bushel/internal/coordination"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/models"
	"bushel/schemas"
	"bushel/track"
)

// site is a durable server with a tracker and an aggregator.
type site struct {
	*testing.T
	bus *bus.Bus
}

func newSite(t *testing.T) site {
	b := Connect(t, Start(t))
	Run(t, track.NewWorker(b, 1).Run)
	Run(t, aggregate.NewWorker(b).Run)
	return site{t, b}
}

func (s site) openDetector(options roles.Detection) *roles.Detector {
	options.Device = "cpu"
	detector, err := roles.OpenDetector(s.Context(), s.bus, options)
	Must(s, err)
	s.Cleanup(detector.Close)
	return detector
}

func (s site) detecting() site {
	Run(s, s.openDetector(roles.Detection{}).Run)
	return s
}

func (s site) upload(path string) Uploaded {
	uploads := Upload(s.Context(), s.bus, Inputs("default", []string{path}), nil)
	Must(s, errors.Join(uploads.Wait(s.Context(), s.bus, nil), uploads.Err()))
	return uploads[0]
}

func (s site) await(key schemas.FlightKey, ready func(*schemas.FlightCount) bool) (count *schemas.FlightCount) {
	s.Helper()
	Eventually(s, "the count is as expected", func() bool {
		count, _, _ = store.Load[schemas.FlightCount](s.Context(), s.bus, key.CountSubject())
		return count != nil && ready(count)
	})
	return count
}

func (s site) prune(key schemas.FlightKey) error {
	flight, err := store.Flight(s.Context(), s.bus, key)
	Must(s, err)
	return Prune(s.Context(), s.bus, flight)
}

// store archives segments as a new flight.
func (s site) store(id string, priority schemas.Priority, segments []*schemas.Segment) schemas.FlightKey {
	key := schemas.FlightKey{Orchard: "default", ID: id}
	for _, segment := range segments {
		Must(s, store.PutSegment(s.Context(), s.bus, key, segment))
	}
	Must(s, store.CreateFlight(s.Context(), s.bus, schemas.NewFlight(key, id, priority, time.Now())))
	return key
}

func settled(count *schemas.FlightCount) bool { return count.State.Settled() }

func shortFlight(t *testing.T) (path string, recording *recordings.Recording, segments []*schemas.Segment) {
	path = simtest.Short(t, "sideways", 1).Files.Video
	recording, err := recordings.Open(path)
	Must(t, err)
	for segment, err := range recording.Segments() {
		Must(t, err)
		segments = append(segments, segment)
	}
	return path, recording, segments
}

func TestUploadsResumeAndKnowARecordingAgain(t *testing.T) {
	s, ctx := newSite(t).detecting(), t.Context()
	path, recording, segments := shortFlight(t)
	key, err := ingest.Upload{Recording: recording, Flight: schemas.FlightKey{Orchard: "default", ID: "DJI_0001"}}.Claim(ctx, s.bus)
	Must(t, err)
	breakOff := func() {
		err := ingest.Send(ctx, s.bus, key, recording.Segments(), func(*schemas.Segment) error { return io.ErrClosedPipe })
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Fatal(err)
		}
		s.await(key, func(c *schemas.FlightCount) bool { return c.Frames == segments[0].Frames && !settled(c) })
	}
	breakOff()
	Must(t, s.prune(key))
	breakOff()

	resumed, again := s.upload(path), s.upload(path)
	if resumed.FlightKey != key || resumed.Known || again.FlightKey != key || !again.Known || int(again.Frames) != recording.Frames() {
		t.Errorf("the upload resumed as %+v, and was repeated as %+v", resumed, again)
	}
	if whole := s.await(s.store("whole", schemas.PriorityUpload, segments), settled); *resumed.Count != whole.Count {
		t.Errorf("a resumed upload has %d apples, and an unbroken one %d", *resumed.Count, whole.Count)
	}

	otherCard := WriteFile(t, filepath.Join(t.TempDir(), "DJI_0001.MP4"), ReadFile(t, simtest.Short(t, "sideways", 2).Files.Video))
	if clash := Upload(ctx, s.bus, []Input{{Flight: key, Named: true, Paths: []string{otherCard}}}, nil)[0]; !strings.Contains(clash.Error, "holds other video") {
		t.Errorf("other video under a named flight gave %+v", clash)
	}
	if other := s.upload(otherCard); !strings.HasPrefix(other.ID, "DJI_0001-") {
		t.Errorf("another card's first file became %s", other.ID)
	}
}

func TestAnUploadOfADamagedFileSaysSo(t *testing.T) {
	s := newSite(t).detecting()
	path, _, _ := shortFlight(t)
	whole := ReadFile(t, path)
	cut := WriteFile(t, filepath.Join(t.TempDir(), "cut.mp4"), whole[:len(whole)/2])
	unwaited := Upload(t.Context(), s.bus, Inputs("default", []string{cut}), nil)[0]
	for _, u := range []Uploaded{unwaited, s.upload(cut)} {
		if text := u.Warning; !u.Partial || strings.Count(text, "partial: cut.mp4: the file is truncated") != 1 {
			t.Errorf("got %q", text)
		}
	}
	if u := s.upload(path); u.Partial {
		t.Errorf("the whole file gave %+v", u)
	}
}

func TestATrialChangesNothingUntilPromoted(t *testing.T) {
	s, ctx := newSite(t).detecting(), t.Context()
	path, _, _ := shortFlight(t)
	first := s.upload(path)
	pinned, err := StoreModel(ctx, s.bus, yolo.ModelFile{Path: WriteFile(t, filepath.Join(t.TempDir(), "float.onnx"), models.Scout)})
	Must(t, err)
	replay := func(change func(*schemas.Settings)) (*Replayed, error) {
		run, err := Replay(ctx, s.bus, first.FlightKey, ReplayOptions{Change: func(s *schemas.Settings) error { change(s); return nil }})
		if err != nil {
			return nil, err
		}
		return run, run.Wait(ctx, s.bus, nil)
	}
	trial, err := replay(func(settings *schemas.Settings) { settings.Model, settings.Threshold = pinned.Model, 0.8 })
	Must(t, err)
	if count := s.await(first.FlightKey, settled); !trial.Trial || *trial.Count >= *first.Count || count.Run != 1 || count.Count != *first.Count {
		t.Errorf("after the trial %v, the count is %+v", trial, count)
	}
	failed, err := replay(func(settings *schemas.Settings) { settings.Model = "absent" })
	if err == nil || !strings.Contains(err.Error(), "fetch model absent") {
		t.Errorf("a run without its model gave %v", err)
	}
	if _, err := Promote(ctx, s.bus, first.FlightKey, failed.Run); err == nil {
		t.Error("a failed run was promoted")
	}
	for run, want := range map[int]uint32{2: *trial.Count, 1: *first.Count} {
		_, err = Promote(ctx, s.bus, first.FlightKey, run)
		Must(t, err)
		s.await(first.FlightKey, func(c *schemas.FlightCount) bool { return c.Run == run && c.Count == want })
	}
	Must(t, s.prune(first.FlightKey))
	if _, err := replay(func(*schemas.Settings) {}); err == nil || !strings.Contains(err.Error(), "no video") {
		t.Errorf("replaying a pruned flight gave %v", err)
	}
}

func TestOneMoreDetectorKeepsTheChosenSettings(t *testing.T) {
	s := newSite(t)
	s.openDetector(roles.Detection{Settings: &schemas.Settings{Threshold: 0.5}, Chosen: true})
	s.detecting()
	key := s.store("empty", schemas.PriorityUpload, []*schemas.Segment{{Last: true}})
	s.await(key, settled)
	if flight, err := store.Flight(t.Context(), s.bus, key); err != nil || flight.Run(1).Settings.Threshold != 0.5 {
		t.Errorf("got %+v, %v", flight, err)
	}
}

func TestASegmentThatCannotBeDecodedIsAGap(t *testing.T) {
	s := newSite(t).detecting()
	_, recording, segments := shortFlight(t)
	for _, packet := range segments[1].Packets {
		packet.Data = []byte("not video")
	}
	count := s.await(s.store("damaged", schemas.PriorityUpload, segments), settled)
	if count.State != schemas.StateDone || !count.Partial || count.LostFrames != segments[1].Frames || int(count.Frames) != recording.Frames() {
		t.Errorf("got %+v", count)
	}
}

func TestASegmentThatKeepsKillingDetectorsIsAGap(t *testing.T) {
	s := newSite(t)
	_, _, segments := shortFlight(t)
	segments[0].Last = true
	detector, key := s.openDetector(roles.Detection{}), s.store("poison", schemas.PriorityUpload, segments[:1])
	queue, err := coordination.OpenQueue(t.Context(), s.bus, schemas.PriorityUpload, 5*time.Second)
	Must(t, err)
	for range 19 {
		claim, err := queue.Take(t.Context())
		Must(t, err)
		claim.Return(0)
	}
	Run(t, detector.Run)
	if count := s.await(key, settled); count.LostFrames != segments[0].Frames || !strings.Contains(count.Gaps[0].Cause, "19 detectors stopped") {
		t.Errorf("got %+v", count)
	}
}

func TestLiveVideoOvertakesABacklog(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // one slot gives one order
	s, ctx := newSite(t), t.Context()
	_, _, segments := shortFlight(t)
	detector := s.openDetector(roles.Detection{})
	old, live := s.store("old", schemas.PriorityReplay, segments), s.store("live", schemas.PriorityLive, segments)
	for _, key := range []schemas.FlightKey{old, live} {
		Must(t, s.bus.AwaitStored(ctx, schemas.StreamJobs.Subject("*", key, 1, len(segments)-1)))
	}
	if err := s.prune(old); err == nil {
		t.Error("video was pruned before it was counted")
	}
	Run(t, detector.Run)
	s.await(old, settled)
	s.await(live, settled)
	var order []string
	Must(t, s.bus.Cursor(schemas.StreamFruit.Subject("*", "*", 1, "*")).Read(ctx, func(tally *bus.Message) error {
		order = append(order, strings.Split(tally.Subject, ".")[3])
		return nil
	}))
	// The backlog may have had the slot first, and its next tally races the live flight's last.
	if order[len(order)-2] != "old" || order[len(order)-1] != "old" {
		t.Errorf("segments were counted in the order %v", order)
	}
}
