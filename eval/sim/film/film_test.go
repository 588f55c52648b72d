package film_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"gocv.io/x/gocv"

	"bushel/detect/inference"
	"bushel/detect/yolo"
	"bushel/eval/score"
	"bushel/eval/sim"
	"bushel/eval/sim/film"
	"bushel/eval/sim/simtest"
	"bushel/internal/testkit"
	"bushel/models"
	"bushel/schemas"
)

func TestTheShippedDetectorFindsTheTrueBoxesInTheVideo(t *testing.T) {
	const width, height = 640, 360
	recording := simtest.Short(t, "sideways", 1)
	raw := filepath.Join(t.TempDir(), "frames.rgb")
	testkit.FFmpeg(t, "-i", recording.Files.Video, "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", raw)
	pixels, err := os.ReadFile(raw)
	if err != nil || len(pixels) != recording.Frames*3*width*height {
		t.Fatalf("%d bytes for %d frames, %v", len(pixels), recording.Frames, err)
	}
	runtime, err := inference.Open(inference.CPU)
	if err != nil {
		t.Fatal(err)
	}
	detector, err := yolo.Load(runtime, models.ScoutInt8)
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.Close()
	var photos []score.Photo
	for frame := 0; frame < recording.Frames; frame += 8 {
		var truth []*schemas.Box
		for _, s := range recording.Observations {
			if int(s.Frame) == frame {
				truth = append(truth, s.Box)
			}
		}
		rgb, _ := gocv.NewMatFromBytes(height, width, gocv.MatTypeCV8UC3, pixels[frame*3*width*height:][:3*width*height])
		found, findErr := detector.Find(rgb, 0.01)
		photo, judgeErr := score.Judge(truth, found)
		if err := errors.Join(findErr, judgeErr, rgb.Close()); err != nil {
			t.Fatal(err)
		}
		photos = append(photos, photo)
	}
	got, err := score.Detector(photos)
	if err != nil || got.AP50 < 0.97 {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestAnInterruptedRecordingLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	flight := sim.NewFlight(sim.NewOrchard(sim.Layout{Rows: 1, Trees: 1}), sim.Start(sim.Pose{}).Hover(3600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := film.Record(ctx, flight, film.Beside(filepath.Join(folder, "out.mp4")), func(int) { cancel() })
	if left, _ := os.ReadDir(folder); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Fatalf("got %v, and left %v", err, left)
	}
}
