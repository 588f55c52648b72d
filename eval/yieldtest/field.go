// Package yieldtest makes up orchards, and the tallies and telemetry of flights over them, without pixels.
// Its tracker is perfect within a view, so what tests find with it is the doing of placement and of the estimate.
package yieldtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/eval/sim"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// Field is a block of straight rows. X runs along them from their start, and Y to the right of row 1.
type Field struct {
	Name              string
	Rows              int
	LengthM, SpacingM float64
	// OffsetM moves the block to the right, to make room for others.
	OffsetM float64
	// FruitPerM is the mean on one side, from which rows and trees stray.
	FruitPerM float64
	Seed      uint64
	// TallerM raises the top of the canopy, which is otherwise from 0.9 to 2.5 m. Slope is the ground's rise along the rows.
	TallerM, Slope float64
	// Clustered is the share of the fruit that hangs against the one before.
	Clustered float64
	// WindfallsPerM is the fruit on the ground on one side.
	WindfallsPerM float64
	// DiameterMM and DiameterCV are the mean and the relative standard deviation of the fruit's diameters, which are
	// normal. Without a mean the fruit is 65 mm across, and the tracker reports no diameters.
	DiameterMM, DiameterCV float64

	sides [][]apple // left and right of each row in turn, in order along it
}

type apple struct {
	id        uint32
	x, y, z   float64
	diameterM float64
	fallen    bool
}

const (
	bearing = 30.0
	// The canopy's middle, half its height and half its depth.
	middleM, tallM, deepM = 1.7, 0.8, 0.4
)

// Plant hangs the fruit.
func (f Field) Plant() *Field {
	random, id := rand.New(rand.NewPCG(f.Seed, 1)), uint32(0)
	sizes := rand.New(rand.NewPCG(f.Seed, 4))
	for row := range f.Rows {
		vigour := math.Exp(0.15 * random.NormFloat64())
		for _, sign := range []float64{-1, 1} {
			var side []apple
			for tree := 0.0; tree < f.LengthM; tree++ {
				for range int(f.FruitPerM*vigour*math.Exp(0.3*random.NormFloat64()-0.045) + random.Float64()) {
					id++
					a := apple{id: id, x: tree + random.Float64(), y: float64(row)*f.SpacingM + sign*deepM*random.Float64()}
					a.z = f.Slope*a.x + middleM - tallM + (2*tallM+f.TallerM)*random.Float64()
					if f.Clustered > 0 && len(side) > 0 && random.Float64() < f.Clustered {
						up, along := math.Sincos(2 * math.Pi * random.Float64())
						a.x, a.y, a.z = min(max(side[len(side)-1].x+appleM*along, 0), f.LengthM-appleM), side[len(side)-1].y, side[len(side)-1].z+appleM*up
					}
					side = append(side, a)
				}
			}
			for range int(f.WindfallsPerM * f.LengthM) {
				id++
				x := f.LengthM * random.Float64()
				side = append(side, apple{id: id, x: x, y: float64(row)*f.SpacingM + sign*deepM*random.Float64(), z: f.Slope * x, fallen: true})
			}
			for i := range side {
				side[i].diameterM = f.meanM() * max(1+f.DiameterCV*sizes.NormFloat64(), 0.1)
			}
			slices.SortFunc(side, func(a, b apple) int { return int(math.Copysign(1, a.x-b.x)) })
			f.sides = append(f.sides, side)
		}
	}
	return &f
}

func (f *Field) meanM() float64 { return cmp.Or(f.DiameterMM/1000, appleM) }

func (f *Field) side(s sim.RowSide) *[]apple {
	if s.Side == sim.Left {
		return &f.sides[2*s.Row-2]
	}
	return &f.sides[2*s.Row-1]
}

// Count is the fruit on the trees of some row sides from one place to another.
func (f *Field) Count(fromM, toM float64, sides ...sim.RowSide) (count int) {
	for _, s := range sides {
		for _, a := range *f.side(s) {
			if fromM <= a.x && a.x < toM && !a.fallen {
				count++
			}
		}
	}
	return count
}

// PickBare picks a stretch of a row side bare.
func (f *Field) PickBare(fromM, toM float64, s sim.RowSide) {
	*f.side(s) = slices.DeleteFunc(*f.side(s), func(a apple) bool { return fromM <= a.x && a.x < toM })
}

// Sides lists both sides of the rows from one to another, from left to right.
func Sides(first, last int) (sides []sim.RowSide) {
	for row := first; row <= last; row++ {
		sides = append(sides, sim.RowSide{Row: row, Side: sim.Left}, sim.RowSide{Row: row, Side: sim.Right})
	}
	return sides
}

func (f *Field) degrees(x, y float64) orb.Point {
	forward := orchard.Bearing(bearing)
	return orchard.PlaneAt(orb.Point{11.04, 46.35}).Degrees(r2.Add(r2.Scale(x, forward), r2.Scale(y+f.OffsetM, orchard.RightOf(forward))))
}

// Plan returns the plan of an orchard of some fields.
func Plan(fields ...*Field) *orchard.Plan {
	plan := orchard.NewPlan()
	plan.Orchard = &orchard.Orchard{Name: "Test orchard"}
	for _, f := range fields {
		left, right := -f.SpacingM/2, (float64(f.Rows)-0.5)*f.SpacingM
		ring := orb.Ring{f.degrees(0, left), f.degrees(0, right), f.degrees(f.LengthM, right), f.degrees(f.LengthM, left), f.degrees(0, left)}
		block := orchard.Block{ID: schemas.IDFrom(f.Name), Name: f.Name, Cultivar: "Gala", Outline: orb.MultiPolygon{{ring}}}
		for row := range f.Rows {
			y := float64(row) * f.SpacingM
			block.Rows = append(block.Rows, orchard.Row{Name: fmt.Sprint(row + 1), Line: orb.LineString{f.degrees(0, y), f.degrees(f.LengthM, y)}, TreeSpacingM: 1})
		}
		plan.Orchard.Blocks = append(plan.Orchard.Blocks, block)
	}
	return plan
}

// Facing is the pose in the middle of the alley that looks squarely at a place on a row side.
func (f *Field) Facing(s sim.RowSide, alongM float64) sim.Pose {
	sign := 1.0
	if s.Side == sim.Left {
		sign = -1
	}
	return sim.Pose{At: sim.Vec{X: alongM, Y: (float64(s.Row-1) + sign/2) * f.SpacingM, Z: middleM + f.Slope*alongM}, YawDegrees: -90 * sign}
}

// Pass flies along a row side at 2 m/s, through some places in turn.
func (f *Field) Pass(s sim.RowSide, fromM float64, toM ...float64) sim.Path {
	path := sim.Start(f.Facing(s, fromM))
	for _, alongM := range toM {
		path = path.To(f.Facing(s, alongM), 2)
	}
	return path
}

// Band flies a row side from one place to another, at a height above the ground and with the camera tilted up by a pitch.
func (f *Field) Band(s sim.RowSide, fromM, toM, heightM, pitchDegrees float64) sim.Path {
	path := f.Pass(s, fromM, toM)
	for i := range path {
		path[i].At.Z, path[i].PitchDegrees = path[i].At.Z+heightM-middleM, pitchDegrees
	}
	return path
}

// Above flies over the canopy at 7 m, looking down at a row side by 45 degrees.
func (f *Field) Above(s sim.RowSide, fromM, toM float64) sim.Path {
	return f.Oblique(s, fromM, toM, 7, -45)
}

// Oblique flies at a height and a pitch, as far from a row side as aims the camera at its middle.
func (f *Field) Oblique(s sim.RowSide, fromM, toM, heightM, pitchDegrees float64) sim.Path {
	path, lineM := f.Band(s, fromM, toM, heightM, pitchDegrees), float64(s.Row-1)*f.SpacingM
	for i := range path {
		path[i].At.Y = lineM + math.Copysign((heightM-middleM)/math.Tan(pitchDegrees*math.Pi/180), path[i].At.Y-lineM)
	}
	return path
}

// Alley goes nose first along the alley to the right of a row, at a height and a pitch.
func (f *Field) Alley(row int, fromM, toM, heightM, pitchDegrees float64) sim.Path {
	path := f.Band(sim.RowSide{Row: row, Side: sim.Right}, fromM, toM, heightM, pitchDegrees)
	for i := range path {
		path[i].YawDegrees = 90 - math.Copysign(90, toM-fromM)
	}
	return path
}

// Join flies some paths in turn, and straight from each to the next.
func Join(paths ...sim.Path) sim.Path {
	joined := paths[0]
	for _, path := range paths[1:] {
		joined = joined.To(path[0].Pose, 3)
		for _, next := range path[1:] {
			next.Seconds += joined.Seconds() - path[0].Seconds
			joined, path = append(joined, next), path[1:]
		}
	}
	return joined
}

// RowOf returns the row that a flight's fruit hangs on.
func (r Recorded) RowOf(id uint32) int { return r.rows[id] }

// Whole flies all of a row side.
func (f *Field) Whole(s sim.RowSide) sim.Path {
	return f.Pass(s, -sim.HeadlandM, f.LengthM+sim.HeadlandM)
}

// Mission flies row sides in a serpentine on two batteries. Each flight takes off outside the block and comes home across
// the rows with its camera on them. The first stops in the middle of a row, where the second resumes a little further back.
func (f *Field) Mission(sides []sim.RowSide) (first, second sim.Path) {
	home := sim.Pose{At: sim.Vec{X: -8, Y: -f.SpacingM, Z: 0.2}}
	above := func(pose sim.Pose) sim.Pose {
		pose.At.Z, pose.PitchDegrees = 5, -35
		return pose
	}
	land := func(path sim.Path) sim.Path {
		over := above(path[len(path)-1].Pose)
		path = path.To(over, 2)
		over.At.Y, over.YawDegrees = home.At.Y, -90
		path = path.To(over, 3)
		over.At.X, over.YawDegrees = home.At.X, 90 // along the block's edge, looking in
		return path.To(over, 4).To(home, 2)
	}
	start := sim.Start(home).Hover(2).To(above(home), 1)
	path, fromM, toM := start, -sim.HeadlandM, f.LengthM+sim.HeadlandM
	for i, s := range sides {
		if path = path.To(f.Facing(s, fromM), 3); i == len(sides)/2 {
			first = land(path.To(f.Facing(s, 0.4*fromM+0.6*toM), 2))
			resume := f.Facing(s, 0.5*fromM+0.5*toM)
			path = start.To(above(resume), 4).To(resume, 1)
		}
		path, fromM, toM = path.To(f.Facing(s, toM), 2), toM, fromM
	}
	return first, land(path)
}

// Outline is the field as GeoJSON without its rows, with some more properties.
func (f *Field) Outline(properties string) string {
	outline, _ := json.Marshal(Plan(f).Orchard.Blocks[0].Outline) // it holds only finite numbers
	return fmt.Sprintf(`{"type":"Feature","properties":{%s},"geometry":{"type":"MultiPolygon","coordinates":%s}}`,
		strings.TrimSuffix(fmt.Sprintf(`"name":%q,%s`, f.Name, properties), ","), outline)
}
