package sim

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"bushel/internal/geometry"
)

// hillside uses every option at once.
func hillside(t testing.TB, change func(*Plan)) Flight {
	t.Helper()
	plan := DefaultPlan()
	plan.Layout = Layout{
		Seed: 2, Rows: 2, Trees: 5, FruitPerTree: 60, WindfallsPerTree: 60, GapEvery: 4,
		SlopeAlongDegrees: 12, SlopeAcrossDegrees: -8, TreeHeightM: 3.5, LowestFruitM: 0.35, CanopyDepthM: 1.8,
	}
	plan.Vantage = Vantage{Row: 2, HeightM: 1.6, DistanceM: 3}
	plan.Portrait, plan.FocalMM, plan.PitchDegrees, plan.RollDegrees, plan.FPS = true, 28, -10, 4, 5
	if change != nil {
		change(&plan)
	}
	flight, err := plan.Flight()
	if err != nil {
		t.Fatal(err)
	}
	return flight
}

func radians(degrees float64) float64 { return degrees * math.Pi / 180 }

// aboveHillside is a place's height, worked out without Terrain.
func aboveHillside(at Vec) float64 {
	return at.Z - at.X*math.Tan(radians(12)) + at.Y*math.Tan(radians(8))
}

// pixelOf projects by three turns in a plane, without Camera.
func pixelOf(f Flight, frame int, at Vec) (pixel geometry.Point, depthM float64) {
	turn := func(a, b, degrees float64) (float64, float64) {
		length, angle := math.Hypot(a, b), math.Atan2(b, a)-radians(degrees)
		return length * math.Cos(angle), length * math.Sin(angle)
	}
	pose := f.Pose(frame)
	ahead, right := turn(at.X-pose.At.X, at.Y-pose.At.Y, pose.YawDegrees)
	ahead, up := turn(ahead, at.Z-pose.At.Z, pose.PitchDegrees)
	right, down := turn(right, -up, pose.RollDegrees)
	zoom := f.FocalMM / 36 * float64(max(f.Width, f.Height)) / ahead
	return geometry.Point{X: float64(f.Width)/2 + right*zoom, Y: float64(f.Height)/2 + down*zoom}, ahead
}

func TestWindfallsRestOnTheSlopeInEveryRowScatteredAndInHeaps(t *testing.T) {
	o := hillside(t, nil).Orchard
	fallen := slices.DeleteFunc(slices.Clone(o.Fruit), func(f Fruit) bool { return !f.Windfall })
	steepest := math.Atan(math.Hypot(math.Tan(radians(12)), math.Tan(radians(8))))
	sides, heaped := map[RowSide]bool{}, 0
	for _, f := range fallen {
		sides[f.RowSide] = true
		if gap := aboveHillside(f.At)*math.Cos(steepest) - f.RadiusM; math.Abs(gap) > 1e-9 {
			t.Fatalf("windfall %d is %g m off the ground", f.ID, gap)
		}
		least := math.Inf(1)
		for _, g := range fallen {
			if g.ID != f.ID {
				least = min(least, f.At.Minus(g.At).Length()-f.RadiusM-g.RadiusM)
			}
		}
		if least < 0 {
			t.Fatalf("windfall %d is inside another", f.ID)
		} else if least < 0.005 {
			heaped++
		}
	}
	hanging := len(o.Fruit) - len(fallen)
	if len(fallen) < hanging*95/100 || len(sides) != 4 || heaped < len(fallen)*4/10 || heaped > len(fallen)*6/10 {
		t.Fatalf("%d hang; %d lie on %d row sides, %d of them in heaps", hanging, len(fallen), len(sides), heaped)
	}
}

func TestWindfallsAreInNoOtherFigure(t *testing.T) {
	flight := hillside(t, nil)
	with, without := flight.Truth(t.Context()), hillside(t, func(p *Plan) { p.WindfallsPerTree = 0 }).Truth(t.Context())
	near, behind := map[uint32]bool{}, 0
	for _, boxes := range flight.Boxes() {
		for _, b := range boxes {
			if b.Windfall != (aboveHillside(b.Fruit.At) < 0.1) {
				t.Fatalf("fruit %d at %v is a windfall: %v", b.Fruit.ID, b.Fruit.At, b.Windfall)
			}
			if b.Windfall && b.Fruit.Row == 2 {
				near[b.Fruit.ID] = true
			} else if b.Windfall {
				behind++
			}
		}
	}
	if with.Windfalls != len(near) || with.Windfalls < with.Count*3/2 || without.Windfalls != 0 || behind == 0 {
		t.Errorf("%d windfalls for %d in view, and %d boxes behind; %d on bare ground", with.Windfalls, len(near), behind, without.Windfalls)
	}
	if with.Count != without.Count || len(with.Observations) != len(without.Observations) || len(with.Sides[0].AlongM) != with.Count {
		t.Errorf("the count is %d with windfalls, and %d without", with.Count, without.Count)
	}
}

func TestTallDeepTreesStandUprightAndFillTheirBounds(t *testing.T) {
	o := hillside(t, func(p *Plan) { p.Trees = 20 }).Orchard
	lowest, top, outermost := math.Inf(1), 0.0, 0.0
	for _, tree := range o.trees {
		for _, f := range tree.fruit {
			lowest, outermost = min(lowest, aboveHillside(f.At)), max(outermost, math.Abs(f.At.Y-rowY(f.Row)))
		}
		for _, leaf := range tree.foliage().leaves {
			if top = max(top, aboveHillside(leaf.At)); aboveHillside(leaf.At) < 0.1 {
				t.Fatalf("a leaf at %v lies on the ground", leaf.At)
			}
		}
		wood := tree.foliage().wood
		if foot, tip := wood[0].At, wood[len(wood)-1].At; foot.X != tip.X || foot.Y != tip.Y || math.Abs(aboveHillside(foot)-0.1) > 1e-9 {
			t.Fatalf("a trunk runs from %v to %v", foot, tip)
		}
	}
	if lowest < 0.35 || lowest > 0.4 || top < 3.45 || top > 3.5 || math.Abs(outermost-0.9) > 0.08 {
		t.Fatalf("fruit hangs from %.2f m up and to %.2f m out, and leaves reach %.2f m", lowest, outermost, top)
	}
}

func TestRoutesFollowTheTerrainAtTheChosenHeightAndDistance(t *testing.T) {
	for _, route := range Routes() {
		flight := hillside(t, func(p *Plan) { p.Route = route })
		for frame := range flight.Frames() {
			at, side := flight.Pose(frame).At, flight.Target(frame)
			if aboveHillside(at) < 0.1 {
				t.Fatalf("%s touches the ground on frame %d", route, frame)
			}
			if side.Row == 0 || at.X < 1 || at.X > 4 {
				continue
			}
			if height, distance := aboveHillside(at), math.Abs(at.Y-rowY(side.Row)); math.Abs(height-1.6) > 0.05 || math.Abs(distance-3) > 0.15 {
				t.Fatalf("%s is %.2f m up and %.2f m away on frame %d", route, height, distance, frame)
			}
		}
	}
}

func TestBoxesAndLandmarksLieWhereAPinholePutsThem(t *testing.T) {
	for _, focalMM := range []float64{24, 70} {
		for _, portrait := range []bool{false, true} {
			flight := hillside(t, func(p *Plan) { p.FocalMM, p.Portrait = focalMM, portrait })
			rows := map[int]bool{}
			for frame, scene := range flight.Scenes() {
				for _, l := range scene.Landmarks {
					if want, depthM := pixelOf(flight, frame, l.At); want.Minus(l.Pixel).Length() > 1e-6 || math.Abs(depthM-l.DepthM) > 1e-9 {
						t.Fatalf("%+v should be at %v, %g m deep", l, want, depthM)
					}
				}
				for _, b := range scene.Boxes {
					if b.Left == 0 || b.Top == 0 || int(b.Left+b.Width+1) >= flight.Width || int(b.Top+b.Height+1) >= flight.Height {
						continue
					}
					rows[b.Fruit.Row] = true
					want, depthM := pixelOf(flight, frame, b.Fruit.At)
					centre := geometry.Point{X: float64(b.Left + b.Width/2), Y: float64(b.Top + b.Height/2)}
					if centre.Minus(want).Length() > 0.01 || math.Abs(float64(b.Width)-2*b.Fruit.RadiusM/depthM*focalMM/36*960) > 0.01 {
						t.Fatalf("at %g mm, %v should be around %v", focalMM, b.Box, want)
					}
				}
			}
			if len(rows) != 2 || (flight.Height > flight.Width) != portrait {
				t.Errorf("at %g mm, %dx%d shows the rows %v", focalMM, flight.Width, flight.Height, rows)
			}
		}
	}
}

func TestFromAfarTheTargetRowCountsAndTheNextIsBehind(t *testing.T) {
	flight := hillside(t, func(p *Plan) { p.DistanceM = 10 })
	boxesOf := map[int]int{}
	for frame, boxes := range flight.Boxes() {
		for _, b := range boxes {
			if boxesOf[b.Fruit.Row]++; b.Behind != (b.Fruit.Row == 1) {
				t.Fatalf("on frame %d, row %d is behind: %v", frame, b.Fruit.Row, b.Behind)
			}
		}
	}
	if len(boxesOf) != 2 {
		t.Fatal(boxesOf)
	}
}

func TestALowAndAHighPassEachSeeABandOfATallTree(t *testing.T) {
	// From 2.5 m, a 24 mm lens sees 1.05 m above and below the camera at the trunks, and less of the nearer fruit.
	for heightM, want := range map[float64]struct{ bottom, top float64 }{1.3: {0.65, 2.25}, 2.5: {1.55, 3.25}} {
		plan := DefaultPlan()
		plan.TreeHeightM, plan.HeightM, plan.DistanceM, plan.FPS = 3.5, heightM, 2.5, 3
		flight, err := plan.Flight()
		if err != nil {
			t.Fatal(err)
		}
		bottom, top := math.Inf(1), 0.0
		for id := range flight.Truth(t.Context()).Sides[0].AlongM {
			if f := flight.Orchard.Fruit[id-1]; f.Side == Right {
				bottom, top = min(bottom, f.At.Z), max(top, f.At.Z)
			}
		}
		if math.Abs(bottom-want.bottom) > 0.1 || math.Abs(top-want.top) > 0.1 {
			t.Errorf("from %g m, fruit shows from %.2f to %.2f m; want %v", heightM, bottom, top, want)
		}
	}
}

func TestTelemetryGivesTheLensThePitchAndTheHeightAboveTakeOff(t *testing.T) {
	flight := hillside(t, nil)
	cues := strings.Split(strings.TrimSpace(flight.SRT()), "\n\n")
	value := func(key string) (number float64) {
		_, after, _ := strings.Cut(cues[len(cues)-1], key+": ")
		if _, err := fmt.Sscanf(after, "%f", &number); err != nil {
			t.Fatal(key, err)
		}
		return number
	}
	flownM := flight.Pose(len(cues)-1).At.X - flight.Path[0].At.X
	// The margins are the wind's.
	if value("focal_len") != 28 || math.Abs(value("gb_pitch")+10) > 0.45 || math.Abs(value("gb_roll")-4) > 0.75 ||
		math.Abs(value("rel_alt")-1.6-flownM*math.Tan(radians(12))) > 0.06 {
		t.Fatal(cues[len(cues)-1])
	}
}
