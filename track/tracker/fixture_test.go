package tracker

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"bushel/eval/score"
	"bushel/eval/sim"
	"bushel/internal/geometry"
	"bushel/internal/onnx"
	"bushel/models"
	"bushel/schemas"
	"bushel/track/appearance"
)

const testThreshold, segmentFrames = 0.2, 5

// scenario is a flight's detections, made from known fruit instead of pixels, and the observations that should count.
type scenario struct {
	frames []*schemas.Frame
	truth  []*schemas.Observation
	// windfalls are the observations of fruit on the ground beside the drone.
	windfalls []*schemas.Observation
}

// shippedCalibration is scout's, so that the tests count by the rule that video gets.
var shippedCalibration = sync.OnceValue(func() *schemas.Calibration {
	calibration := &schemas.Calibration{}
	model, err := onnx.Parse(models.ScoutInt8)
	if err == nil {
		err = protojson.Unmarshal([]byte(model.Metadata()["track_calibration"]), calibration)
	}
	if err != nil {
		panic(err)
	}
	return calibration
})

// videoFrame returns an empty frame, as a detector gives it.
func videoFrame(number int, timeMS int64, width, height int) *schemas.Frame {
	return &schemas.Frame{
		Number: uint32(number), TimeMs: timeMS, Width: uint32(width), Height: uint32(height),
		Threshold: testThreshold, Scale: 0.5, Blur: 1.5, Calibration: shippedCalibration(),
	}
}

// corner returns a point as a detector would give it. About a tenth of its bits differ between two frames.
func corner(id uint64, x, y float64, random *rand.Rand) *schemas.Corner {
	own, c := rand.New(rand.NewPCG(id, 5)), &schemas.Corner{X: float32(x + 1.2*random.NormFloat64()), Y: float32(y + 1.2*random.NormFloat64())}
	for range 4 {
		c.Orb = binary.LittleEndian.AppendUint64(c.Orb, own.Uint64()^random.Uint64()&random.Uint64()&random.Uint64()&random.Uint64())
	}
	return c
}

// flow returns the shift, turn and zoom that take some points to where they are now, or nil if too few are still there.
func flow(before, now map[uint32]complex128) []float32 {
	var from, to []complex128
	var fromMean, toMean, turn, norm complex128
	for _, id := range slices.Sorted(maps.Keys(now)) {
		if at, known := before[id]; known {
			from, to, fromMean, toMean = append(from, at), append(to, now[id]), fromMean+at, toMean+now[id]
		}
	}
	if len(from) < 8 {
		return nil
	}
	fromMean, toMean = fromMean/complex(float64(len(from)), 0), toMean/complex(float64(len(from)), 0)
	for i := range from {
		conjugate := cmplx.Conj(from[i] - fromMean)
		turn, norm = turn+(to[i]-toMean)*conjugate, norm+(from[i]-fromMean)*conjugate
	}
	a, shift := complex64(turn/norm), complex64(toMean-turn/norm*fromMean)
	return []float32{real(a), -imag(a), real(shift), imag(a), real(a), imag(shift)}
}

// withFlow gives each frame the motion of its true fruit, but for the first of each segment, where a detector has none.
func (s scenario) withFlow() scenario {
	centres := make([]map[uint32]complex128, len(s.frames))
	for i := range centres {
		centres[i] = map[uint32]complex128{}
	}
	for _, observation := range s.truth {
		centre := geometry.Centre(observation.Box)
		centres[observation.Frame][observation.Fruit] = complex(centre.X, centre.Y)
	}
	for i, frame := range s.frames {
		if i%segmentFrames > 0 {
			frame.Motion = flow(centres[i-1], centres[i])
		}
	}
	return s
}

// embeddingOf returns a fruit's embedding from a bearing. Two frames from one side give a cosine of about 0.85, and from
// a right angle apart about 0, since other leaves then surround it.
func embeddingOf(id uint32, bearing float64, random *rand.Rand) []byte {
	own := rand.New(rand.NewPCG(uint64(id), 1))
	embedding := make([]byte, appearance.Dimensions)
	for i := range embedding {
		var value float64
		for harmonic := range 3 {
			sin, cos := math.Sincos(float64(harmonic) * bearing)
			value += 12 * (cos*own.NormFloat64() + sin*own.NormFloat64())
		}
		embedding[i] = byte(int8(math.Round(value + 8.5*random.NormFloat64())))
	}
	return embedding
}

// detection returns a true box as a detector would give it.
func detection(id uint32, b *schemas.Box, score float64, random *rand.Rand) *schemas.Detection {
	jitter := func() float32 { return 0.05 * b.Width * float32(random.NormFloat64()) }
	return &schemas.Detection{
		Box:   &schemas.Box{Left: b.Left + jitter(), Top: b.Top + jitter(), Width: b.Width + jitter(), Height: b.Height + jitter()},
		Score: float32(score), Embedding: embeddingOf(id, 0, random),
	}
}

// fly detects the fruit of a simulated flight along row 1, at 1080p.
func fly(t *testing.T, layout sim.Layout, route string) scenario {
	t.Helper()
	return detected(planned(t, layout, sim.Vantage{}, route))
}

func planned(t *testing.T, layout sim.Layout, from sim.Vantage, route string) sim.Flight {
	t.Helper()
	orchard := sim.NewOrchard(layout)
	path, err := orchard.Route(from, route, 2)
	if err != nil {
		t.Fatal(err)
	}
	flight := sim.NewFlight(orchard, path)
	flight.Width, flight.Height, flight.FPS = 1920, 1080, 6
	return flight
}

// detected gives a flight's fruit, in every row and on the ground, and its corners, with misses and false detections.
// Only fruit that was detected twice from near by is expected to count.
func detected(flight sim.Flight) scenario {
	random := rand.New(rand.NewPCG(flight.Orchard.Seed, 2))
	var s scenario
	near := map[uint32]int{}
	for number, scene := range flight.Scenes() {
		frame := videoFrame(number, flight.TimeMS(number), flight.Width, flight.Height)
		for _, b := range scene.Boxes {
			if b.Width < 12 || random.Float64() < 0.1 {
				continue
			}
			found, drone := detection(b.Fruit.ID, b.Box, 0.4+0.4*b.Visible, random), flight.Pose(number).At
			found.Embedding = embeddingOf(b.Fruit.ID, math.Atan2(b.Fruit.At.Y-drone.Y, b.Fruit.At.X-drone.X), random)
			frame.Detections = append(frame.Detections, found)
			switch observation := (&schemas.Observation{Frame: frame.Number, Fruit: b.Fruit.ID, Box: b.Box, Score: 1}); {
			case b.Behind:
			case b.Windfall:
				s.windfalls = append(s.windfalls, observation)
			default:
				s.truth = append(s.truth, observation)
				if b.DepthM < 5*max(flight.FocalMM/24, 1) {
					near[b.Fruit.ID]++
				}
			}
		}
		for range 3 {
			leaf := &schemas.Box{Left: float32(flight.Width-40) * random.Float32(), Top: float32(flight.Height-40) * random.Float32(), Width: 36, Height: 36}
			frame.Detections = append(frame.Detections, detection(1e6+random.Uint32N(1e9), leaf, 0.1+0.2*random.Float64(), random))
		}
		for _, l := range scene.Landmarks {
			if random.Float64() > 0.25 {
				frame.Corners = append(frame.Corners, corner(l.ID, l.Pixel.X, l.Pixel.Y, random))
			}
		}
		s.frames = append(s.frames, frame)
	}
	s.truth = slices.DeleteFunc(s.truth, func(observation *schemas.Observation) bool { return near[observation.Fruit] < 2 })
	return s.withFlow()
}

// stills keeps one frame in so many, as photos.
func (s scenario) stills(every int) (photos scenario) {
	for i := 0; i < len(s.frames); i += every {
		s.frames[i].Still, s.frames[i].Motion = true, nil
		photos.frames = append(photos.frames, s.frames[i])
	}
	photos.truth = slices.DeleteFunc(s.truth, func(observation *schemas.Observation) bool { return int(observation.Frame)%every > 0 })
	return photos
}

// wall is an endless row with depth, whose fruit is a pure function of its place.
type wall struct {
	fruitPerWidth int
	period        int // of fruit, after which its pattern and embeddings repeat; 0 for never
}

// frame returns the wall's detections when the camera is so many picture widths along it.
func (w wall) frame(number int, fps, along float64, random *rand.Rand) (*schemas.Frame, []*schemas.Observation) {
	frame := videoFrame(number, int64(1000*float64(number)/fps), 1920, 1080)
	var truth []*schemas.Observation
	for id := max(1, int((along-0.7)*float64(w.fruitPerWidth))); id < int((along+0.7)*float64(w.fruitPerWidth)); id++ {
		kind := id % cmp.Or(w.period, math.MaxInt)
		own := rand.New(rand.NewPCG(uint64(kind), 3))
		nearness := 0.85 + 0.3*own.Float64()
		x, y := 960+1920*nearness*((float64(id)+own.Float64())/float64(w.fruitPerWidth)-along), 40+1000*own.Float64()
		if size := nearness * (24 + 8*own.Float64()); x > size && x < 1920-size {
			box := &schemas.Box{Left: float32(x - size/2), Top: float32(y - size/2), Width: float32(size), Height: float32(size)}
			frame.Detections = append(frame.Detections, detection(uint32(kind), box, 0.5+0.3*own.Float64(), random))
			truth = append(truth, &schemas.Observation{Frame: frame.Number, Fruit: uint32(id), Box: box, Score: 1})
		}
	}
	return frame, truth
}

// film moves the camera through the given places, a tenth of a picture a frame and five frames a second. A negative
// place is reached by a cut.
func (w wall) film(places ...float64) scenario {
	random := rand.New(rand.NewPCG(4, 4))
	var s scenario
	along := places[0]
	for _, place := range places[1:] {
		if place < 0 {
			along = -place
		}
		for steps := max(1, math.Round(10*math.Abs(math.Abs(place)-along))); steps > 0; steps-- {
			along += (math.Abs(place) - along) / steps
			frame, truth := w.frame(len(s.frames), 5, along, random)
			s.frames, s.truth = append(s.frames, frame), append(s.truth, truth...)
		}
	}
	return s.withFlow()
}

// resized scales the boxes of some fruit about their centres. It needs a detection for each true observation, in order.
func (s scenario) resized(by func(fruit uint32) float32) scenario {
	truth := s.truth
	for _, frame := range s.frames {
		for _, d := range frame.Detections {
			for _, b := range []*schemas.Box{d.Box, truth[0].Box} {
				width, height := b.Width*by(truth[0].Fruit), b.Height*by(truth[0].Fruit)
				b.Left, b.Top, b.Width, b.Height = b.Left+(b.Width-width)/2, b.Top+(b.Height-height)/2, width, height
			}
			truth = truth[1:]
		}
	}
	return s
}

func halved(uint32) float32 { return 0.5 }

// spliced joins the frames of some scenarios. Each ends on an empty frame, so no fruit shows that there was a cut.
func spliced(parts ...scenario) (whole scenario) {
	for _, part := range parts {
		whole.frames = append(append(whole.frames, part.frames...), videoFrame(0, 0, 1920, 1080))
	}
	for i, frame := range whole.frames {
		frame.Number, frame.TimeMs = uint32(i), 200*int64(i)
	}
	return whole
}

// withoutEmbeddings leaves only the boxes, as link gets them.
func (s scenario) withoutEmbeddings() scenario {
	for _, frame := range s.frames {
		frame.Scale, frame.Motion, frame.Corners, frame.Calibration = 0, nil, nil, nil
		for _, d := range frame.Detections {
			d.Embedding = nil
		}
	}
	return s
}

func (s scenario) segments() (segments []*schemas.Detections) {
	for frames := range slices.Chunk(s.frames, segmentFrames) {
		segments = append(segments, &schemas.Detections{
			Segment: uint32(len(segments)), Frames: uint32(len(frames)), StartMs: frames[0].TimeMs, EndMs: frames[len(frames)-1].TimeMs, Sampled: frames,
		})
	}
	segments[len(segments)-1].Last = true
	return segments
}

func (s scenario) run(settings *schemas.Settings) (*schemas.Tally, []*schemas.Observation) {
	tracker := New(settings)
	var counted Counted
	var tally *schemas.Tally
	for _, d := range s.segments() {
		var tracks *schemas.Tracks
		tracks, tally = tracker.Advance(d)
		counted.Add(tracks, tally)
	}
	return tally, counted.Observations()
}

// expect fails unless the count is within a share of the truth, and nearly every fruit has exactly one identity.
func (s scenario) expect(t *testing.T, share float64) *schemas.Tally {
	t.Helper()
	tally, observations := s.run(nil)
	slices.SortStableFunc(s.truth, func(a, b *schemas.Observation) int { return cmp.Compare(a.Frame, b.Frame) })
	got, err := score.Tracks(s.truth, observations)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%+.3v", got)
	if int(tally.Count) != got.Count {
		t.Errorf("the tally says %d, and the tracks hold %d identities", tally.Count, got.Count)
	}
	if math.Abs(got.CountError) > share || got.Fruit.Doubled > share || got.Fruit.F1 < 1-share {
		t.Errorf("want the count within %g, and each fruit once; got %+.3v", share, got)
	}
	return tally
}
