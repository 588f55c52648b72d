package fleettest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bushel/app/flights"
	"bushel/eval/sim/simtest"
	. "bushel/internal/server/servertest"
	"bushel/schemas"
)

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a refusal that says %q", err, cause)
	}
}

func TestEveryWayInGivesTheSameCountWithOneDetectorOrThree(t *testing.T) {
	flight := ordinary(t)
	f, rtmp := programs.Serve(t, t.TempDir(), "--silence", "1s")
	watch := f.Start("watch", "--json", "drone")
	f.Drone(rtmp, "drone", flight.video, 8)
	f.Run(nil, "upload", flight.video, "--flight", "card", "--wait")
	watch.Await(`"state":"done"`)
	f.Start("detect").Await(`"ready"`)
	f.Start("detect").Await(`"ready"`)
	var replay struct{ Count, Run uint32 }
	if f.Run(&replay, "replay", "drone", "--wait"); replay.Count != flight.result.Count || replay.Run != 2 {
		t.Errorf("the replay gave %+v, want run 2 with %d", replay, flight.result.Count)
	}
	var statuses []flights.Status
	if f.Run(&statuses, "flights"); len(statuses) != 2 {
		t.Fatalf("got the flights %+v", statuses)
	}
	for _, status := range statuses {
		flight.check(f, status)
	}

	exported := filepath.Join(t.TempDir(), "drone.mp4")
	f.Run(nil, "export", "drone", "--video", exported)
	var uploads flights.Uploads
	if f.Run(&uploads, "upload", exported); uploads[0].ID != "card" || !uploads[0].Known {
		t.Errorf("the exported video is not the recording that was sent: %+v", uploads)
	}

	var latest schemas.FlightCount
	late := f.Start("watch", "--json", "drone")
	late.Await("\n")
	if Must(t, json.Unmarshal([]byte(late.Log()), &latest)); latest.Run != 2 || latest.Count != flight.result.Count {
		t.Errorf("a late subscriber got %+v first", latest)
	}
	f.Start("watch", "--json", "--since", "1h", "drone").Await(`"version":1,`)
}

func TestALiveFlightOutlastsItsIngest(t *testing.T) {
	flight, f := chained(t), programs.Cluster(t, 1)
	f.Start("detect")
	f.Start("track")
	f.Start("aggregate")
	// The drone reconnects to another ingest after the first is killed, and stays away after the second is.
	ingests, addresses := make([]*Process, 2), make([]string, 2)
	for i := range ingests {
		ingests[i], addresses[i] = f.Ingest("--silence", "1m")
	}
	for i, ingest := range ingests {
		before := f.Stored(schemas.StreamVideo)
		f.Drone(addresses[i], "drone", flight.video, 4)
		Eventually(t, "video arrives", func() bool { return f.Stored(schemas.StreamVideo) >= before+6 })
		ingest.Signal(syscall.SIGKILL)
	}
	f.Ingest("--silence", "1s")
	statuses := f.Settle()
	if live := statuses[0]; len(statuses) != 1 || live.Count == 0 || !live.Partial || !strings.Contains(live.Gaps[0].Cause, "interrupted") {
		t.Fatalf("want one flight with a gap, got %+v", statuses)
	}
	if f.Run(nil, "replay", "drone", "--wait"); f.Tracks("drone", 1) != f.Tracks("drone", 2) {
		t.Error("the archive does not rebuild the live count")
	}
}

func TestServeStopsCleanlyAndAFullDiskLosesNothing(t *testing.T) {
	folder, video := t.TempDir(), simtest.Short(t, "sideways", 1).Files.Video
	f, _ := programs.Serve(t, folder)
	refused(t, programs.Try(t, nil, "serve", "--data", folder, "--nats-listen", FreeAddress(t)), "another bushel is using")
	f.Run(nil, "upload", video, "--flight", "kept")
	if f.Servers[0].Signal(syscall.SIGTERM); f.Servers[0].Wait() != 0 {
		t.Error("serve did not stop cleanly")
	}

	f, rtmp := programs.Serve(t, folder, "--reserve-mb", "1000000000")
	refused(t, f.Try(nil, "upload", ordinary(t).video), "the archive is full")
	if f.Drone(rtmp, "drone", video, 1).Wait() == 0 {
		t.Error("a drone was let in")
	}
	f.Servers[0].Await("the archive is full")
	f.Run(nil, "replay", "kept", "--wait")
	if statuses := f.Settle(); len(statuses) != 1 || statuses[0].Count == 0 || statuses[0].Runs[0].Count != statuses[0].Runs[1].Count {
		t.Errorf("got %+v", statuses)
	}
}

func TestInterruptingCountLeavesNoFiles(t *testing.T) {
	folder, video := t.TempDir(), ordinary(t).video
	count := Launch(t, "count", "env", "TMPDIR="+folder, programs.Path("bushel"), "count", video, "--annotate", folder)
	Eventually(t, "it is writing", func() bool {
		drafts, _ := filepath.Glob(filepath.Join(folder, ".bushel-*"))
		return len(drafts) > 0
	})
	count.Signal(syscall.SIGINT)
	code := count.Wait()
	if left, _ := os.ReadDir(folder); code != 1 || len(left) > 0 || !strings.Contains(count.Log(), "interrupt") {
		t.Errorf("exit code %d, left %v, and said %q", code, left, count.Log())
	}
}
