package sim

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bushel/internal/geometry"
)

func flightOver(t testing.TB, o *Orchard, route string) Flight {
	t.Helper()
	path, err := o.Route(Vantage{}, route, 2)
	if err != nil {
		t.Fatal(err)
	}
	flight := NewFlight(o, path)
	flight.FPS = 5
	return flight
}

func TestEveryRouteSeesMostOfItsSide(t *testing.T) {
	o := NewOrchard(Layout{Seed: 1, Rows: 2, Trees: 4})
	side, onSide := RowSide{1, Right}, 0
	for _, f := range o.Fruit {
		if f.RowSide == side {
			onSide++
		}
	}
	for _, route := range Routes() {
		truth := flightOver(t, o, route).Truth(t.Context())
		seen := 0
		for _, s := range truth.Sides {
			for id := range s.AlongM {
				if s.RowSide == side && o.Fruit[id-1].RowSide == side {
					seen++
				}
			}
		}
		if seen < onSide*95/100 || truth.Count < seen {
			t.Errorf("%s saw %d of %d, and counts %d", route, seen, onSide, truth.Count)
		}
	}
}

func TestTheSameSeedGivesTheSameFlight(t *testing.T) {
	truth := func(seed uint64) Truth {
		return flightOver(t, NewOrchard(Layout{Seed: seed, Rows: 1, Trees: 2}), "sideways").Truth(t.Context())
	}
	if first := truth(1); !reflect.DeepEqual(first, truth(1)) || reflect.DeepEqual(first, truth(2)) {
		t.Fatal("the flight does not follow from the seed")
	}
}

func TestLeavesHideFruitAndTheRowBehindShows(t *testing.T) {
	side := RowSide{2, Right}
	flight := NewFlight(NewOrchard(Layout{Seed: 1, Rows: 2, Trees: 4, GapEvery: 3}), Pass(side, 4, -HeadlandM, 2))
	var behind, partlyHidden int
	for _, boxes := range flight.Boxes() {
		for _, box := range boxes {
			if box.Behind != (box.Fruit.Row == 1) {
				t.Fatalf("row %d is behind: %v", box.Fruit.Row, box.Behind)
			}
			if box.Behind {
				behind++
			} else if box.Visible < 0.8 {
				partlyHidden++
			}
		}
	}
	if behind == 0 || partlyHidden == 0 {
		t.Fatalf("%d boxes are behind, and %d partly hidden", behind, partlyHidden)
	}
}

func TestARayLeadsBackToItsPixel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := func() float64 { return float64(rapid.IntRange(-360, 360).Draw(t, "some")) }
		c := NewCamera(Pose{Vec{some(), some(), some()}, some(), some(), some()}, 24, 640, 360)
		want := geometry.Point{X: some(), Y: some()}
		if got, _ := c.project(c.locate(c.At.Plus(c.Ray(want).Times(3)))); got.Minus(want).Length() > 1e-6 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestFromTheRightTheRowRunsToTheRight(t *testing.T) {
	c := NewCamera(Vantage{}.Facing(RowSide{1, Right}, 0), 24, 900, 600)
	got, _ := c.project(c.locate(Vec{X: standOffM / 2, Z: usualMiddleM + standOffM/4}))
	if want := (geometry.Point{X: 750, Y: 150}); got.Minus(want).Length() > 1e-6 {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestTelemetry(t *testing.T) {
	flight := flightOver(t, NewOrchard(Layout{Rows: 1, Trees: 2}), "sideways")
	srt := flight.SRT()
	const second = "\n\n2\n00:00:00,200 --> 00:00:00,400\n<font size=\"28\">FrameCnt: 2, DiffTime: 200ms\n2026-09-10 10:00:00.200\n"
	if strings.Count(srt, "-->") != flight.Frames() || !strings.Contains(srt, second) || !strings.Contains(srt, "gb_yaw: -60.") {
		t.Fatal(srt)
	}
	for frame := range flight.Frames() {
		if off := flight.Fix(frame).Minus(flight.Pose(frame).At).Length(); off == 0 || off > math.Sqrt2*flight.GPSErrorM {
			t.Fatalf("fix %d is %v m out", frame, off)
		}
	}
}

func TestPlansOutOfBoundsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Plan){
		"trees in all rows must be from 1 to 2000, not 10000": func(p *Plan) { p.Rows = 1000 },
		"frame rate must be":    func(p *Plan) { p.FPS = math.NaN() },
		`unknown path "zigzag"`: func(p *Plan) { p.Route = "zigzag" },
		"windfalls beneath a tree must be from 0 to 200, not -1":                          func(p *Plan) { p.WindfallsPerTree = -1 },
		"slope across the rows in degrees must be from -20 to 20":                         func(p *Plan) { p.SlopeAcrossDegrees = 45 },
		"trees' height in metres must be from 2 to 3.5":                                   func(p *Plan) { p.TreeHeightM = 4 },
		"focal length in millimetres must be from 14 to 120":                              func(p *Plan) { p.FocalMM = 4.5 },
		"row to fly must be from 1 to 1, not 2":                                           func(p *Plan) { p.Row = 2 },
		"distance from the row in metres must be from 1.4 to 25":                          func(p *Plan) { p.CanopyDepthM, p.DistanceM = 2, 1 },
		"between two rows, the distance from the row in metres must be from 0.95 to 3.55": func(p *Plan) { p.Rows, p.DistanceM = 2, 4 },
		"frames, beyond the limit":                                                        func(p *Plan) { p.Trees, p.MetresPerSecond = 2000, 0.1 },
	} {
		plan := DefaultPlan()
		change(&plan)
		if _, err := plan.Flight(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkBoxes(b *testing.B) {
	flight := NewFlight(NewOrchard(Layout{Rows: 4, Trees: 12}), Start(Vantage{}.Facing(RowSide{4, Right}, 6)))
	var buffer ZBuffer
	for b.Loop() {
		flight.boxes(&buffer, 0)
	}
}
