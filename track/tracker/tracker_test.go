package tracker

import (
	"math/rand/v2"
	"testing"

	"bushel/eval/sim"
	"bushel/schemas"
)

func TestEachFruitOnceOnAnyRoute(t *testing.T) {
	for _, route := range []string{"sideways", "hover", "return", "wander", "oblique", "forward"} {
		t.Run(route, func(t *testing.T) {
			fly(t, sim.Layout{Seed: 5, Rows: 1, Trees: 6}, route).expect(t, 0.045)
		})
	}
}

func TestEachFruitOnceAroundATree(t *testing.T) {
	fly(t, sim.Layout{Seed: 5, Rows: 1, Trees: 1, FruitPerTree: 80}, "orbit").expect(t, 0.035)
}

func TestEachFruitOnceAroundAShortRow(t *testing.T) {
	for _, trees := range []int{3, 5, 8} {
		fly(t, sim.Layout{Seed: 5, Rows: 1, Trees: trees}, "orbit").expect(t, 0.05)
	}
}

func TestTheRowBehindIsLeftOut(t *testing.T) {
	for _, route := range []string{"sideways", "return", "oblique", "forward"} {
		t.Run(route, func(t *testing.T) {
			fly(t, sim.Layout{Seed: 6, Rows: 3, Trees: 8, GapEvery: 3}, route).expect(t, 0.08)
		})
	}
}

func TestLargeFruitDoesNotTurnTheRestIntoTheRowBehind(t *testing.T) {
	for name, c := range map[string]struct {
		last  uint32
		times float32
	}{
		"one giant where the row begins":  {1, 3.5},
		"two giants where the row begins": {2, 3},
		"a larger variety at first":       {150, 1.7},
	} {
		t.Run(name, func(t *testing.T) {
			wall{fruitPerWidth: 60}.film(-0.5, 6).resized(func(fruit uint32) float32 {
				if fruit <= c.last {
					return c.times
				}
				return 1
			}).expect(t, 0.01)
		})
	}
}

func TestFruitIsRecognisedLater(t *testing.T) {
	for name, s := range map[string]scenario{
		"flying back":                     wall{fruitPerWidth: 80}.film(1, 12, 1),
		"flying back, by pattern alone":   wall{fruitPerWidth: 80}.film(1, 12, 1).withoutEmbeddings(),
		"after a cut to overlapping view": wall{fruitPerWidth: 80}.film(1, 4, -4.6, 7),
		"after a cut to the start":        wall{fruitPerWidth: 80}.film(1, 12, -1, 6),
		"after a detour":                  wall{fruitPerWidth: 80}.film(1, 5, -30, 34, -9, 3),
		"among sparse fruit":              wall{fruitPerWidth: 7}.film(1, 15, 1),
		"among dense fruit":               wall{fruitPerWidth: 1000}.film(1, 2.5, 1.5),
	} {
		t.Run(name, func(t *testing.T) { s.expect(t, 0.01) })
	}
}

func TestAChangeOfResolutionChangesNothing(t *testing.T) {
	s := wall{fruitPerWidth: 80}.film(1, 5)
	want, _ := s.run(nil)
	for _, frame := range s.frames[len(s.frames)/2:] {
		frame.Width, frame.Height, frame.Scale, frame.Motion = frame.Width/2, frame.Height/2, 1, nil
		for _, d := range frame.Detections {
			d.Box = &schemas.Box{Left: d.Box.Left / 2, Top: d.Box.Top / 2, Width: d.Box.Width / 2, Height: d.Box.Height / 2}
		}
	}
	if got, _ := s.run(nil); got.Count != want.Count {
		t.Errorf("counted %d, and %d at one resolution", got.Count, want.Count)
	}
}

func TestTreesThatOnlyLookLikeThoseJustPassedAreCounted(t *testing.T) {
	wall{fruitPerWidth: 80, period: 160}.film(1, 4).expect(t, 0.01)
}

func TestACutMayLeadToTreesAtAnotherDistance(t *testing.T) {
	near, far := wall{fruitPerWidth: 80}.film(1, 3), wall{fruitPerWidth: 80}.film(20, 22).resized(halved)
	first, _ := near.run(nil)
	second, _ := far.run(nil)
	want := first.Count + second.Count
	for _, parts := range [][2]scenario{{near, far}, {far, near}} {
		if got, _ := spliced(parts[:]...).run(nil); got.Count < want*98/100 || got.Count > want {
			t.Errorf("counted %d, and %d in the two parts", got.Count, want)
		}
	}
}

func TestRowsGlimpsedOnTheWayCountOnlyWithoutAPass(t *testing.T) {
	w := wall{fruitPerWidth: 80}
	takeOff, pass, landing := w.film(20, 20.6).resized(halved), w.film(1, 4), w.film(30, 30.6).resized(halved)
	want, _ := pass.run(nil)
	if got, _ := spliced(takeOff, pass, landing).run(nil); got.Count < want.Count*99/100 || got.Count > want.Count {
		t.Errorf("counted %d, and %d on the pass", got.Count, want.Count)
	}
	w.film(20, 20.6).resized(halved).expect(t, 0.01)
}

func TestHoveringCollectsNoFalseFruit(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	var s scenario
	for number := range 600 {
		frame, truth := wall{fruitPerWidth: 40}.frame(number, 2, 5, random)
		// Leaves that the detector now and then takes for fruit.
		for leaf := range uint32(30) {
			if score := 0.35 * random.Float64() * random.Float64(); score > 0.05 {
				box := &schemas.Box{Left: float32(50 + 60*leaf), Top: 4, Width: 28, Height: 28}
				frame.Detections = append(frame.Detections, detection(1e6+leaf, box, score, random))
			}
		}
		s.frames, s.truth = append(s.frames, frame), append(s.truth, truth...)
	}
	s.expect(t, 0)
}

func TestSmallFruitAmongLargeNeedsMoreEvidence(t *testing.T) {
	for scale, want := range map[float32]uint32{1: 21, 0: 22} {
		random := rand.New(rand.NewPCG(1, 1))
		frame := &schemas.Frame{Width: 1920, Height: 1080, Threshold: testThreshold, Scale: scale, Still: true}
		add := func(size float32, score float64) {
			id := uint32(len(frame.Detections) + 1)
			frame.Detections = append(frame.Detections, detection(id, &schemas.Box{Left: 80 * float32(id), Top: 500, Width: size, Height: size}, score, random))
		}
		for range 20 {
			add(60, 0.4)
		}
		add(33, 0.3)
		add(33, 0.95)
		if got, _ := (scenario{frames: []*schemas.Frame{frame}}).run(nil); got.Count != want {
			t.Errorf("at a scale of %v: counted %d, want %d", scale, got.Count, want)
		}
	}
}

func TestWhatIsInViewDoesNotGrowWithTheFlight(t *testing.T) {
	tracker := New(nil)
	var deltas []int
	for _, d := range (wall{fruitPerWidth: 60}).film(1, 61).segments() {
		tracker.Advance(d)
		deltas = append(deltas, len(tracker.Delta()))
	}
	if early, late := deltas[10], deltas[len(deltas)-2]; late > early*11/10 {
		t.Errorf("a delta grew from %d to %d bytes", early, late)
	}
	if perFruit := len(tracker.Snapshot()) / int(tracker.own.Judge.Count); perFruit > 210 {
		t.Errorf("a snapshot takes %d bytes a fruit", perFruit)
	}
}

func TestFruitTooSparseForAPoseDoesNotWaitForTheGround(t *testing.T) {
	tracker := New(nil)
	for _, d := range (wall{fruitPerWidth: 7}).film(1, 41).segments() {
		tracker.Advance(d)
	}
	if count, waiting := tracker.own.Judge.Count, len(tracker.own.Ungrounded); count < 280 || waiting > 5 {
		t.Errorf("%d of %d fruit still wait", waiting, count)
	}
}

func TestTheBaselineFollowsSlowFruitAndForgetsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	var s scenario
	seen := map[uint32]bool{}
	baseline := &schemas.Settings{Tracker: schemas.Tracker_TRACKER_DEEPSORT}
	for number := range 1200 {
		frame, truth := wall{fruitPerWidth: 20}.frame(number, 30, 1+0.003*float64(min(number, 1200-number)), random)
		s.frames = append(s.frames, frame)
		for _, observation := range truth {
			seen[observation.Fruit] = true
		}
	}
	out, _ := scenario{frames: s.frames[:600]}.run(baseline)
	back, _ := s.run(baseline)
	if want := uint32(len(seen)); out.Count < want-2 || out.Count > want+2 || back.Count < want*19/10 {
		t.Errorf("of %d fruit it counted %d on the way out, and %d with the way back", want, out.Count, back.Count)
	}
}

// BenchmarkLongFlight reports how the last tenth of 100,000 fruit compares with the first.
func BenchmarkLongFlight(b *testing.B) {
	const frames, tenth = 9000, 900
	for b.Loop() {
		random, tracker := rand.New(rand.NewPCG(9, 9)), New(nil)
		var tenths [10]float64
		for number := range frames {
			frame, _ := wall{fruitPerWidth: 112}.frame(number, 5, 1+0.1*float64(number), random)
			began := b.Elapsed()
			tracker.Advance(&schemas.Detections{Segment: uint32(number), Sampled: []*schemas.Frame{frame}})
			tenths[number/tenth] += (b.Elapsed() - began).Seconds()
			if number%25 == 24 {
				b.ReportMetric(float64(len(tracker.Delta()))/1e3, "delta-kB")
			}
		}
		b.ReportMetric(float64(tracker.own.Judge.Count), "fruit")
		b.ReportMetric(1000*tenths[9]/tenth, "ms/frame")
		b.ReportMetric(tenths[9]/tenths[0], "last/first")
		b.ReportMetric(float64(len(tracker.Snapshot()))/1e6, "snapshot-MB")
	}
}
