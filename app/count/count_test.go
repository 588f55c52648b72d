package count

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"bushel/app/flights"
	"bushel/app/roles"
	"bushel/detect/yolo"
	"bushel/eval/sim/simtest"
	"bushel/ingest/recordings"
	"bushel/internal/files/mot"
	. "bushel/internal/server/servertest"
	"bushel/internal/testkit"
	"bushel/schemas"
)

func TestEachFileGetsItsOwnResult(t *testing.T) {
	flight := simtest.Short(t, "sideways", 1)
	video := ReadFile(t, flight.Files.Video)
	t.Chdir(t.TempDir())
	testkit.FFmpeg(t, "-f", "lavfi", "-i", "sine=d=0.1", "sound.mp4")
	good := []string{WriteFile(t, "a/Äpfel row.3.mp4", video), WriteFile(t, "b/Äpfel row.3.mp4", video)}
	bad := []string{"absent.mp4", WriteFile(t, "empty.mp4", nil), WriteFile(t, "text.mp4", []byte("no video")), "sound.mp4"}
	inputs := flights.Inputs("default", append(append(bad, good...), WriteFile(t, "cut.mp4", video[:len(video)*2/3])))
	Must(t, flights.PlanOutputs(inputs, "tracks.txt", ""))
	inputs[5].Annotated = "seen.mp4"

	local, err := StartLocal(t.Context(), roles.Detection{Device: "cpu"})
	Must(t, err)
	defer local.Close()
	result, err := local.Count(inputs, nil)
	Must(t, err)

	for i, path := range bad {
		if failed := result.Flights[i]; !strings.Contains(failed.Error, path) || !strings.Contains(result.Err().Error(), failed.Error) {
			t.Errorf("%s gave %+v", path, failed)
		}
	}
	first, second, cut := result.Flights[4], result.Flights[5], result.Flights[6]
	if off := float64(first.Count)/float64(flight.Count) - 1; math.Abs(off) > 0.11 || int(first.Frames) != flight.Frames || first.Partial {
		t.Errorf("got %+v of %d apples in %d frames", first, flight.Count, flight.Frames)
	}
	if string(ReadFile(t, "tracks-Äpfel-row-3.txt")) != string(ReadFile(t, "tracks-Äpfel-row-3-2.txt")) {
		t.Error("two copies of a video have different tracks")
	}
	observations, err := mot.Read(second.Tracks)
	Must(t, err)
	identities := map[uint32]bool{}
	for _, s := range observations {
		identities[s.Fruit] = true
	}
	if len(identities) != int(second.Count) {
		t.Errorf("the tracks hold %d identities, and the count is %d", len(identities), second.Count)
	}
	if seen, err := recordings.Open("seen.mp4"); err != nil || seen.Frames() != flight.Frames {
		t.Errorf("the annotated video: %+v, %v", seen, err)
	}
	if !cut.Partial || cut.Error != "" || cut.Count == 0 || cut.Frames >= first.Frames || !strings.Contains(cut.Gaps[0].Cause, "truncated") {
		t.Errorf("the truncated video gave %+v", cut)
	}
	if result.Count != 2*first.Count+cut.Count || !result.Partial {
		t.Errorf("the total is %d, partial %v", result.Count, result.Partial)
	}
	for _, stream := range []schemas.Stream{schemas.StreamVideo, schemas.StreamDetections, schemas.StreamTracks} {
		if kept, err := local.Bus.Has(t.Context(), stream.Subject(">")); kept || err != nil {
			t.Errorf("%s was kept: %v", stream, err)
		}
	}
}

func TestABadModelIsNamedBeforeAnyWork(t *testing.T) {
	model := WriteFile(t, filepath.Join(t.TempDir(), "bad.onnx"), []byte("no network"))
	if _, err := StartLocal(t.Context(), roles.Detection{Device: "cpu", Model: yolo.ModelFile{Path: model}}); err == nil || !strings.Contains(err.Error(), model) {
		t.Errorf("got %v", err)
	}
}
