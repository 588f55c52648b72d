package fleettest

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"bushel/app/count"
	"bushel/detect/reader"
	"bushel/eval/sim"
	"bushel/eval/sim/simtest"
	"bushel/ingest/recordings"
	"bushel/internal/bus"
	"bushel/internal/coordination"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/internal/testkit"
	"bushel/models"
	"bushel/schemas"
)

var (
	benchVideo = flag.String("fleet.video", "", "a 720p30 flight with 1 s GOPs; without it, one is simulated")
	benchPace  = flag.Float64("fleet.pace", 4, "how many times faster than real time the half-hour stream is sent")
)

// looped gives the benchmarks' flight, repeated to a length.
func looped(b *testing.B, seconds int) string {
	source, path := *benchVideo, filepath.Join(b.TempDir(), "looped.mp4")
	if source == "" {
		orchard := sim.NewOrchard(sim.Layout{Seed: 1, Rows: 1, Trees: 14})
		flight := sim.NewFlight(orchard, sim.Pass(orchard.Sides()[0], 1, -1, 15))
		flight.Width, flight.Height, flight.FPS = 1280, 720, 30
		source = simtest.Film(b, flight).Files.Video
	}
	testkit.FFmpeg(b, "-stream_loop", "-1", "-i", source, "-t", fmt.Sprint(seconds), "-c", "copy", path)
	return path
}

// measure waits for the flights, checks that they agree with `bushel count`, and reports lag and cost. Lag runs from the
// arrival of a segment's first frame to the first published count that includes the segment.
func measure(b *testing.B, f *Fleet, video string, flights int, processes ...*Process) {
	var sent count.Result
	statuses := f.Settle()
	Must(b, programs.Try(b, &sent, "count", video))
	var lags []float64
	var videoSeconds float64
	for _, status := range statuses {
		if len(statuses) != flights || status.Partial || status.Count != sent.Count || status.Frames != sent.Flights[0].Frames {
			b.Fatalf("of %d flights, %+v differs from %+v", len(statuses), status, sent)
		}
		videoSeconds += status.Seconds
		lags = append(lags, lagsOf(b, f, Key(status.ID))...)
	}
	slices.Sort(lags)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(statuses[0].Frames), "frames/flight")
	b.ReportMetric(lags[len(lags)/2], "lag-p50-s")
	b.ReportMetric(lags[len(lags)*95/100], "lag-p95-s")
	b.ReportMetric(lags[len(lags)-1], "lag-max-s")
	for _, p := range append(processes, f.Servers...) {
		p.Signal(syscall.SIGTERM)
		b.ReportMetric(p.CPU().Seconds()/videoSeconds, p.Name+"-cores/drone")
	}
}

func lagsOf(b *testing.B, f *Fleet, flight schemas.FlightKey) (lags []float64) {
	var waiting []*schemas.Tally
	for tally, err := range store.Tallies(b.Context(), f.Bus, schemas.RunKey{Flight: flight, Number: 1}, 0) {
		if Must(b, err); !tally.Last { // which comes after the silence
			waiting = append(waiting, tally)
		}
	}
	Must(b, f.Bus.Cursor(flight.CountSubject()).Read(b.Context(), func(message *bus.Message) error {
		count, err := store.Decode[schemas.FlightCount](message)
		for ; err == nil && len(waiting) > 0 && waiting[0].Frames <= count.Frames; waiting = waiting[1:] {
			lags = append(lags, message.Time.Sub(time.UnixMilli(waiting[0].ArrivedUnixMs)).Seconds())
		}
		return err
	}))
	return lags
}

func benchmarkStreams(b *testing.B, streams, seconds int) {
	video, f := looped(b, seconds), programs.Cluster(b, 1)
	intake, rtmp := f.Ingest("--silence", "5s")
	roles := []*Process{intake, f.Start("detect"), f.Start("track"), f.Start("aggregate")}
	for _, role := range roles {
		role.Await(`"ready"`)
	}
	var drones []*Process
	for i := range streams {
		drones = append(drones, f.Drone(rtmp, fmt.Sprint("drone", i), video, 1))
	}
	for _, drone := range drones {
		if drone.Wait() != 0 {
			b.Fatal(drone.Name, " was cut off")
		}
	}
	measure(b, f, video, streams, roles...)
}

func BenchmarkFourStreams(b *testing.B)      { benchmarkStreams(b, 4, 60) }
func BenchmarkThirtyTwoStreams(b *testing.B) { benchmarkStreams(b, 32, 20) }

// BenchmarkFiftyFlights archives video in real time, and answers each job with detections that it made beforehand.
func BenchmarkFiftyFlights(b *testing.B) {
	const flights = 50
	video := looped(b, 60)
	segments, detections := record(b, video)
	f := programs.Cluster(b, 1)
	_, err := store.Save(b.Context(), f.Bus, schemas.DefaultsSubject, schemas.Defaults{Settings: &schemas.Settings{Method: schemas.Method}}, 0)
	Must(b, err)
	roles := []*Process{f.Start("track"), f.Start("aggregate")}
	for _, role := range roles {
		role.Await(`"ready"`)
	}
	for range 8 {
		Run(b, func(ctx context.Context) error { return playBack(ctx, f.Bus, detections) })
	}
	var drones errgroup.Group
	for i := range flights {
		key, start := Key(fmt.Sprint("drone", i)), time.Now().Add(time.Duration(i)*time.Second/flights)
		Must(b, store.CreateFlight(b.Context(), f.Bus, schemas.NewFlight(key, key.ID, schemas.PriorityLive, start)))
		drones.Go(func() error {
			for _, recorded := range segments {
				segment := store.HeaderOf(recorded)
				segment.Packets, segment.ArrivedUnixMs = recorded.Packets, start.UnixMilli()+segment.StartMs
				time.Sleep(time.Until(start.Add(time.Duration(segment.EndMs) * time.Millisecond)))
				if err := store.PutSegment(b.Context(), f.Bus, key, segment); err != nil {
					return err
				}
			}
			return nil
		})
	}
	Must(b, drones.Wait())
	measure(b, f, video, flights, roles...)
}

func record(b *testing.B, video string) (segments []*schemas.Segment, detections []*schemas.Detections) {
	recording, err := recordings.Open(video)
	Must(b, err)
	engine, err := reader.NewEngine("cpu")
	Must(b, err)
	defer engine.Close()
	model, err := engine.Load(models.ScoutInt8, models.DullInt8, models.Embedder)
	Must(b, err)
	for segment, err := range recording.Segments() {
		Must(b, err)
		reader := model.NewReader(nil)
		found, err := reader.Read(b.Context(), segment)
		reader.Close()
		Must(b, err)
		segments, detections = append(segments, segment), append(detections, found)
	}
	return segments, detections
}

// playBack does all that a detector does on the bus.
func playBack(ctx context.Context, b *bus.Bus, recorded []*schemas.Detections) error {
	queue, err := coordination.OpenQueue(ctx, b, schemas.PriorityLive, 5*time.Second)
	if err != nil {
		return err
	}
	for {
		claim, err := queue.Take(ctx)
		if err != nil {
			return err
		}
		segment, err := store.Segment(ctx, b, claim.Run.Flight, claim.Segment)
		if err != nil {
			return err
		}
		detections := proto.CloneOf(recorded[claim.Segment])
		detections.ArrivedUnixMs = segment.ArrivedUnixMs
		if err := store.Put(ctx, b, claim.Run.DetectionsSubject(claim.Segment), detections); err != nil {
			return err
		}
		claim.Done()
	}
}

// BenchmarkHalfAnHour reports the median resident memory of `bushel serve` while it counts each five minutes of a stream.
func BenchmarkHalfAnHour(b *testing.B) {
	const minutes, step = 30, 5
	f, rtmp := programs.Serve(b, b.TempDir(), "--silence", "5s")
	drone := f.Drone(rtmp, "drone", looped(b, 60*minutes), *benchPace)
	var samples [minutes / step][]float64
	for count := f.Count("drone"); !count.State.Settled() || count.Run == 0; count = f.Count("drone") {
		out, err := exec.Command("ps", "-o", "rss=", "-p", fmt.Sprint(f.Servers[0].PID())).Output()
		Must(b, err)
		kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
		Must(b, err)
		if period := int(count.Seconds) / 60 / step; period < len(samples) {
			samples[period] = append(samples[period], kilobytes/1024)
		}
		if !drone.Running() && drone.Wait() != 0 {
			b.Fatal("the drone was cut off")
		}
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(f.Count("drone").Count), "apples")
	for period, megabytes := range samples {
		slices.Sort(megabytes)
		b.ReportMetric(megabytes[len(megabytes)/2], fmt.Sprintf("MB-to-%02d-min", (period+1)*step))
	}
}
