package fleettest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"bushel/app/flights"
	"bushel/app/report"
	"bushel/internal/bus"
	"bushel/internal/server"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/models"
	"bushel/schemas"
)

// release is an unpacked archive of testdata/make-release, which says what it holds.
type release string

func unpack(t *testing.T, commit string) release {
	folder := t.TempDir()
	if out, err := exec.Command("tar", "-xzf", filepath.Join("testdata", commit+".tar.gz"), "-C", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return release(folder)
}

func (r release) path(name string) string { return filepath.Join(string(r), name) }

// said gives what the release wrote of itself.
func (r release) said(t *testing.T, name string) []byte {
	data, err := os.ReadFile(r.path("said/" + name))
	Must(t, err)
	return data
}

func loginURL(user, address string) string {
	return "nats://" + user + ":upgrade-test-password@" + address
}

// differences lists where got lacks something of want. Keys that got adds are no difference, nor is a later version.
func differences(path string, got, want any) (found []string) {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			if version, _ := object[key].(float64); key != "version" || version < value.(float64) {
				found = append(found, differences(path+"."+key, object[key], value)...)
			}
		}
		return found
	case []any:
		if list, _ := got.([]any); len(list) == len(want) {
			for i := range want {
				found = append(found, differences(fmt.Sprint(path, ".", i), list[i], want[i])...)
			}
			return found
		}
	default:
		if got == want {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %v, and was %v", path, got, want)}
}

// checkInterrupted makes sure that the archive holds what the test is about, before anything works on it.
func (r release) checkInterrupted(t *testing.T) {
	server, err := server.Durable(t.Context(), server.Options{Folder: r.path("data")})
	Must(t, err)
	defer server.Close()
	b, err := server.Connect(t.Context())
	Must(t, err)
	defer b.Close()
	for _, key := range []schemas.FlightKey{{Orchard: "interrupted", ID: "upload"}, Key("drone")} {
		run := schemas.RunKey{Flight: key, Number: 1}
		tally, err := store.LastTally(t.Context(), b, run)
		Must(t, err)
		saved, err := b.Has(t.Context(), schemas.StreamCheckpoints.Subject(run, "*", 0))
		if Must(t, err); !saved || tally.GetLast() || tally.GetCount() == 0 {
			t.Fatalf("%s has a checkpoint: %v, after %v", key.ID, saved, tally)
		}
	}
	if queued, err := b.Has(t.Context(), schemas.StreamJobs.Subject(">")); !queued {
		t.Fatalf("no job is left in the queues: %v", err)
	}
}

func TestAnUpgradeOpensTheLastReleasesDataFolderWhole(t *testing.T) {
	unpack(t, "5881dda").checkInterrupted(t)
	old, address := unpack(t, "5881dda"), FreeAddress(t)
	Launch(t, "serve", programs.Path("bushel"), "serve", "--data", old.path("data"), "--users", old.path("users.json"),
		"--nats-listen", address, "--rtmp-listen", FreeAddress(t), "--http-listen", "", "--silence", "1s", "--device", "cpu",
		"--reserve-mb", "0").Await(`"ready"`)
	f := &Fleet{t: t, programs: programs}
	f.connect(loginURL("ops", address))
	statuses := f.Settle()
	status := func(id string) flights.Status {
		return statuses[slices.IndexFunc(statuses, func(s flights.Status) bool { return s.ID == id })]
	}
	// The release was started with --every-frame, and its own detector.
	today := &schemas.Settings{
		Method: schemas.Method, EveryFrame: true,
		Model: store.ModelHash(models.ScoutInt8), DullModel: store.ModelHash(models.DullInt8), Embedder: store.ModelHash(models.Embedder),
	}

	// Flights, counts, the orchard, telemetry, hand counts, weights and the yield.
	for name, command := range map[string][]string{
		"flights.json": {"flights", "--orchard", "finished"},
		"survey.json":  {"surveys", "show", "Before picking", "--orchard", "finished"},
		"drones.json":  {"drone", "list"},
	} {
		var got, want any
		Must(t, json.Unmarshal(old.said(t, name), &want))
		f.Run(&got, command...)
		for _, difference := range differences(name, got, want) {
			t.Error(difference)
		}
	}
	// That survey could have come from what the release stored of it. This one is worked out anew.
	var before, after report.Summary
	Must(t, json.Unmarshal(old.said(t, "survey.json"), &before))
	f.Run(nil, "withdraw", "whole")
	f.Run(&after, "withdraw", "whole", "--undo")
	if got, want := after.Orchard, before.Orchard; got.Visible != want.Visible || got.Fruit != want.Fruit || got.Tonnes != want.Tonnes {
		t.Errorf("the yield is %+v, and was %+v", got, want)
	}
	for _, run := range []schemas.RunKey{{Flight: Key("whole"), Number: 1}, {Flight: Key("whole"), Number: 2}, {Flight: Key("pruned"), Number: 1}} {
		if name := fmt.Sprintf("%s-%d.txt", run.Flight.ID, run.Number); f.Tracks(run.Flight.ID, run.Number) != pixelsFromOne(t, old.said(t, name)) {
			t.Errorf("the tracks differ from %s", name)
		}
	}

	// An exported video is known again by the fingerprint that the release took of its source.
	for id, orchard := range map[string]string{"whole": "finished", "upload": "interrupted"} {
		var uploads flights.Uploads
		f.Run(nil, "export", id, "--video", old.path(id+".mp4"), "--annotate", old.path(id+"-annotated.mp4"))
		if f.Run(&uploads, "upload", old.path(id+".mp4"), "--orchard", orchard); !uploads[0].Known || uploads[0].ID != id {
			t.Errorf("the export of %s was uploaded as %+v", id, uploads[0])
		}
	}

	// The users keep their passwords and their limits.
	analyst, err := bus.Connect(t.Context(), loginURL("ann", address), bus.Options{})
	Must(t, err)
	defer analyst.Close()
	counts, err := analyst.Counts(t.Context(), "finished")
	Must(t, err)
	message, err := counts.GetLastMsgForSubject(t.Context(), schemas.FlightKey{Orchard: "finished", ID: "whole"}.CountSubject())
	Must(t, err)
	if count, err := store.Decode[schemas.FlightCount](message); err != nil || count.Count != status("whole").Count {
		t.Errorf("the analyst reads %+v, %v", count, err)
	}
	if err := programs.Try(t, nil, "flights", "--nats", loginURL("ann", address)); err == nil || !strings.Contains(err.Error(), "not allowed") {
		t.Errorf("listing flights as an analyst gave %v", err)
	}

	// Each run that was open has started again.
	restart := func(id string, origin func(schemas.Run) bool) schemas.Run {
		t.Helper()
		runs := status(id).Runs
		i := slices.IndexFunc(runs, func(run schemas.Run) bool { return run.Restarts != 0 && origin(runs[run.Restarts-1]) })
		if i < 0 || runs[i].State != schemas.StateDone || runs[i].Count == 0 || runs[i].Priority != runs[runs[i].Restarts-1].Priority {
			t.Fatalf("%s has the runs %+v", id, runs)
		}
		return runs[i]
	}
	for _, id := range []string{"upload", "drone", "replayed"} {
		run := restart(id, func(origin schemas.Run) bool { return !origin.Trial })
		if got := status(id); got.Run != run.Number || got.Count != run.Count || got.State != schemas.StateDone || !proto.Equal(run.Settings, today) {
			t.Errorf("%s stands at %+v, after the restart %+v", id, got.FlightCount, run)
		}
	}
	if trial := restart("replayed", func(origin schemas.Run) bool { return origin.Trial }); !trial.Trial || trial.Settings.Threshold != 0.6 {
		t.Errorf("the trial became %+v", trial)
	}
	for _, filter := range []string{schemas.StreamJobs.Subject(">"), schemas.StreamDetections.Subject("*", "*", 1, ">"), schemas.StreamCheckpoints.Subject("*", "*", 1, ">")} {
		Eventually(t, "nothing is left under "+filter, func() bool {
			left, err := f.Bus.Has(t.Context(), filter)
			return !left && err == nil
		})
	}

	// A restart, and a replay of an old run, count as if the release had never seen the video.
	var restarted, fresh report.Summary
	f.Run(nil, "orchard", "set", old.path("slow.geojson"), "--orchard", "fresh")
	f.Run(nil, "upload", old.path("upload.mp4"), "--telemetry", old.path("slow.SRT"), "--orchard", "fresh", "--flight", "fresh", "--wait")
	f.Run(nil, "upload", old.path("whole.mp4"), "--flight", "fresh-whole", "--wait")
	var replayed flights.Replayed
	if f.Run(&replayed, "replay", "whole", "--wait"); replayed.Trial || replayed.Before != status("whole").Count {
		t.Errorf("the replay of an old run is %+v", replayed)
	}
	for id, like := range map[string]string{"upload": "fresh", "whole": "fresh-whole"} {
		var again flights.Replayed
		f.Run(&again, "replay", like, "--every-frame", "--wait")
		if f.Tracks(id, 0) != f.Tracks(like, again.Run) {
			t.Errorf("the tracks of %s differ from those of a new flight", id)
		}
		f.Run(nil, "promote", like, fmt.Sprint(again.Run))
	}
	f.Run(&restarted, "surveys", "show", "2026-09-10", "--orchard", "interrupted")
	f.Run(&fresh, "surveys", "show", "2026-09-10", "--orchard", "fresh")
	if got, want := restarted.Orchard, fresh.Orchard; got.Visible == 0 || got.Visible != want.Visible || got.Coverage != want.Coverage {
		t.Errorf("the restarted flight yields %+v, and a new one %+v", got, want)
	}

	// The release would refuse the folder now.
	js, err := jetstream.New(f.Bus.Conn())
	Must(t, err)
	for _, name := range schemas.Streams() {
		stream, err := js.Stream(t.Context(), string(name))
		if Must(t, err); stream.CachedInfo().Config.Metadata[schemas.FormatKey] != schemas.Format {
			t.Errorf("%s is marked %v", name, stream.CachedInfo().Config.Metadata)
		}
	}
}

// pixelsFromOne moves the release's tracks, whose pixels count from 0, to where MOTChallenge has them.
func pixelsFromOne(t *testing.T, tracks []byte) (moved string) {
	for line := range strings.Lines(string(tracks)) {
		cells := strings.Split(line, ",")
		for _, i := range []int{2, 3} {
			pixels, err := strconv.ParseFloat(cells[i], 64)
			Must(t, err)
			cells[i] = fmt.Sprintf("%.2f", pixels+1)
		}
		moved += strings.Join(cells, ",")
	}
	return moved
}
