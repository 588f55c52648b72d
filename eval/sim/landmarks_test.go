package sim

import (
	"math"
	"testing"
)

func TestLandmarksAreManySpreadOutAndLasting(t *testing.T) {
	flight := hillside(t, func(p *Plan) { p.GapEvery = 0 })
	places, before := map[uint64]Vec{}, map[uint64]bool{}
	for frame, scene := range flight.Scenes() {
		now, on, parts, kept := map[uint64]bool{}, map[Surface]int{}, map[[2]int]bool{}, 0
		for _, l := range scene.Landmarks {
			if at, known := places[l.ID]; now[l.ID] || known && at != l.At {
				t.Fatalf("landmark %x stands for two points", l.ID)
			}
			if (l.On == Ground) != (math.Abs(aboveHillside(l.At)) < 1e-9) {
				t.Fatalf("%+v is %g m up", l, aboveHillside(l.At))
			}
			if before[l.ID] {
				kept++
			}
			places[l.ID], now[l.ID] = l.At, true
			on[l.On]++
			parts[[2]int{3 * int(l.Pixel.X) / flight.Width, 3 * int(l.Pixel.Y) / flight.Height}] = true
		}
		before = now
		if along := flight.Pose(frame).At.X; along < 1.5 || along > 3.5 {
			continue
		}
		if len(now) < 320 || len(now) > 420 || kept < len(now)/2 || len(parts) != 9 || on[Ground] < 55 || on[Leaf] < 240 || on[Trunk] == 0 {
			t.Errorf("frame %d has %v in %d ninths of the picture, of which %d were there before", frame, on, len(parts), kept)
		}
	}
}

// hides says whether a ray meets the inner part of a blade well short of its end. The margins allow for coarse pixels.
func hides(b Blade, from, to Vec) bool {
	normal, ray := b.Long.cross(b.Short), to.Minus(from)
	share := b.At.Minus(from).Dot(normal) / ray.Dot(normal)
	hit := from.Plus(ray.Times(share)).Minus(b.At)
	u, v := hit.Dot(b.Long)/b.Long.Dot(b.Long), hit.Dot(b.Short)/b.Short.Dot(b.Short)
	return share > 0 && (1-share)*ray.Length() > 0.15 && math.Hypot(u, v) < 0.5 && math.Abs(normal.unit().Dot(ray.unit())) > 0.7
}

func TestNoLeafOrFruitStandsBeforeALandmark(t *testing.T) {
	flight := hillside(t, func(p *Plan) { p.FPS = 1 })
	checked := 0
	for frame, scene := range flight.Scenes() {
		from := flight.Pose(frame).At
		for _, l := range scene.Landmarks {
			checked++
			ray := l.At.Minus(from)
			for _, f := range flight.Orchard.Fruit {
				if to := f.At.Minus(from); to.Length() < ray.Length()-0.02 && to.cross(ray.unit()).Length() < f.RadiusM-0.015 {
					t.Fatalf("on frame %d, fruit %d hides %+v", frame, f.ID, l)
				}
			}
			for _, tree := range flight.Orchard.trees {
				for _, leaf := range tree.foliage().leaves {
					if tree.row == 2 && hides(leaf, from, l.At) {
						t.Fatalf("on frame %d, %+v hides %+v", frame, leaf, l)
					}
				}
			}
		}
	}
	if checked < 1600 {
		t.Fatalf("only %d landmarks", checked)
	}
}

func BenchmarkLandmarks(b *testing.B) {
	flight := hillside(b, nil)
	var buffer ZBuffer
	flight.boxes(&buffer, flight.Frames()/2)
	for b.Loop() {
		flight.landmarks(&buffer, flight.Frames()/2)
	}
}
