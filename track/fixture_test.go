package track

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"bushel/internal/score"
	"bushel/internal/sim"
	"bushel/schemas"
)

const testThreshold = 0.2

// scenario is a flight's detections, made from known fruit instead of pixels, and the sightings that should count.
type scenario struct {
	frames []*schemas.Frame
	truth  []*schemas.Sighting
}

// looksOf returns a fruit's appearance from a bearing. Two frames from one side give a cosine of about 0.85, and from
// a right angle apart about 0, since other leaves then surround it.
func looksOf(id uint32, bearing float64, random *rand.Rand) []byte {
	own := rand.New(rand.NewPCG(uint64(id), 1))
	look := make([]byte, dimensions)
	for i := range look {
		var value float64
		for harmonic := range 3 {
			sin, cos := math.Sincos(float64(harmonic) * bearing)
			value += 12 * (cos*own.NormFloat64() + sin*own.NormFloat64())
		}
		look[i] = byte(int8(math.Round(value + 8.5*random.NormFloat64())))
	}
	return look
}

// detection returns a true box as a detector would give it.
func detection(id uint32, b *schemas.Box, score float64, random *rand.Rand) *schemas.Detection {
	jitter := func() float32 { return 0.05 * b.Width * float32(random.NormFloat64()) }
	return &schemas.Detection{
		Box:   &schemas.Box{Left: b.Left + jitter(), Top: b.Top + jitter(), Width: b.Width + jitter(), Height: b.Height + jitter()},
		Score: float32(score), Appearance: looksOf(id, 0, random),
	}
}

// fly detects the fruit of a simulated flight, in every row, with misses and false detections and without the
// camera's motion. Only fruit that was detected twice from near by is expected to count.
func fly(t *testing.T, layout sim.Layout, route string) scenario {
	t.Helper()
	orchard := sim.NewOrchard(layout)
	path, err := orchard.Route(route, 2)
	if err != nil {
		t.Fatal(err)
	}
	flight := sim.NewFlight(orchard, path)
	flight.Width, flight.Height, flight.FPS = 1920, 1080, 6
	random := rand.New(rand.NewPCG(layout.Seed, 2))
	var s scenario
	near := map[uint32]int{}
	for number, boxes := range flight.Boxes() {
		frame := &schemas.Frame{Number: uint32(number), TimeMs: flight.TimeMS(number), Width: 1920, Height: 1080, Threshold: testThreshold}
		for _, b := range boxes {
			if b.Width < 12 || random.Float64() < 0.1 {
				continue
			}
			found, drone := detection(b.Fruit.ID, b.Box, 0.4+0.4*b.Visible, random), flight.Pose(number).At
			found.Appearance = looksOf(b.Fruit.ID, math.Atan2(b.Fruit.At.Y-drone.Y, b.Fruit.At.X-drone.X), random)
			frame.Detections = append(frame.Detections, found)
			if !b.Behind {
				s.truth = append(s.truth, &schemas.Sighting{Frame: frame.Number, Fruit: b.Fruit.ID, Box: b.Box, Score: 1})
				if b.DepthM < 5 {
					near[b.Fruit.ID]++
				}
			}
		}
		for range 3 {
			leaf := &schemas.Box{Left: 1880 * random.Float32(), Top: 1040 * random.Float32(), Width: 36, Height: 36}
			frame.Detections = append(frame.Detections, detection(1e6+random.Uint32N(1e9), leaf, 0.1+0.2*random.Float64(), random))
		}
		s.frames = append(s.frames, frame)
	}
	s.truth = slices.DeleteFunc(s.truth, func(sighting *schemas.Sighting) bool { return near[sighting.Fruit] == 0 })
	return s
}

// wall is an endless row with depth, whose fruit is a pure function of its place.
type wall struct {
	fruitPerWidth int
	period        int // of fruit, after which its pattern and looks repeat; 0 for never
}

// frame returns the wall's detections when the camera is so many picture widths along it.
func (w wall) frame(number int, fps, along float64, random *rand.Rand) (*schemas.Frame, []*schemas.Sighting) {
	frame := &schemas.Frame{Number: uint32(number), TimeMs: int64(1000 * float64(number) / fps), Width: 1920, Height: 1080, Threshold: testThreshold}
	var truth []*schemas.Sighting
	for id := max(1, int((along-0.7)*float64(w.fruitPerWidth))); id < int((along+0.7)*float64(w.fruitPerWidth)); id++ {
		kind := id % cmp.Or(w.period, math.MaxInt)
		own := rand.New(rand.NewPCG(uint64(kind), 3))
		nearness := 0.85 + 0.3*own.Float64()
		x, y := 960+1920*nearness*((float64(id)+own.Float64())/float64(w.fruitPerWidth)-along), 40+1000*own.Float64()
		if size := nearness * (24 + 8*own.Float64()); x > size && x < 1920-size {
			box := &schemas.Box{Left: float32(x - size/2), Top: float32(y - size/2), Width: float32(size), Height: float32(size)}
			frame.Detections = append(frame.Detections, detection(uint32(kind), box, 0.5+0.3*own.Float64(), random))
			truth = append(truth, &schemas.Sighting{Frame: frame.Number, Fruit: uint32(id), Box: box, Score: 1})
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
	return s
}

// resized scales the boxes of some fruit about their centres. It needs a detection for each true sighting, in order.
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
		whole.frames = append(append(whole.frames, part.frames...), &schemas.Frame{Width: 1920, Height: 1080, Threshold: testThreshold})
	}
	for i, frame := range whole.frames {
		frame.Number, frame.TimeMs = uint32(i), 200*int64(i)
	}
	return whole
}

func (s scenario) withoutLooks() scenario {
	for _, frame := range s.frames {
		for _, d := range frame.Detections {
			d.Appearance = nil
		}
	}
	return s
}

func (s scenario) segments() (segments []*schemas.Detections) {
	for frames := range slices.Chunk(s.frames, 5) {
		segments = append(segments, &schemas.Detections{
			Segment: uint32(len(segments)), Frames: uint32(len(frames)), StartMs: frames[0].TimeMs, EndMs: frames[len(frames)-1].TimeMs, Looked: frames,
		})
	}
	segments[len(segments)-1].Last = true
	return segments
}

func (s scenario) run(settings *schemas.Settings) (*schemas.Tally, []*schemas.Sighting) {
	flight := New(settings)
	var counted Counted
	var tally *schemas.Tally
	for _, d := range s.segments() {
		var tracks *schemas.Tracks
		tracks, tally = flight.Advance(d)
		counted.Add(tracks, tally)
	}
	return tally, counted.Sightings()
}

// expect fails unless the count is within a share of the truth, and nearly every fruit has exactly one identity.
func (s scenario) expect(t *testing.T, share float64) {
	t.Helper()
	tally, sightings := s.run(nil)
	slices.SortStableFunc(s.truth, func(a, b *schemas.Sighting) int { return cmp.Compare(a.Frame, b.Frame) })
	got, err := score.Tracks(s.truth, sightings)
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
}
