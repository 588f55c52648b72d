package sim

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"bushel/internal/geometry"
)

const (
	// The picture is cut into square cells, so many along its long side, and each keeps its strongest landmarks.
	// Larger cells spread them less evenly, but keep more of them from one frame to the next.
	cellsAlong       = 7
	landmarksPerCell = 15
	// groundStepM is the mean distance between landmarks on the ground.
	groundStepM = 0.2
	// trunkAdvantage keeps leaves and ground from crowding out the few landmarks on trunks.
	trunkAdvantage = 4
	// groundBit sets the ground's identities apart from the blades'.
	groundBit = 1 << 63
)

// Surface is what a landmark lies on.
type Surface int

const (
	Ground Surface = iota
	Trunk
	Leaf
)

// Landmark is a point in view that is not on fruit, as a corner detector would find it.
type Landmark struct {
	// ID is the same on every frame, and on every flight over the orchard.
	ID uint64
	On Surface
	At Vec
	// Pixel is exact.
	Pixel  geometry.Point
	DepthM float64

	// rank is least for the strongest corner. It never changes, so the same landmarks are chosen from frame to frame.
	rank float64
}

// Scene is what a frame shows.
type Scene struct {
	Boxes []Box
	// Landmarks number up to 420 at 16:9, and are in no useful order.
	Landmarks []Landmark
}

// Scenes is Boxes with each frame's landmarks.
func (f Flight) Scenes() iter.Seq2[int, Scene] {
	return func(yield func(int, Scene) bool) {
		var buffer ZBuffer
		for frame := range f.Frames() {
			boxes := f.boxes(&buffer, frame)
			if !yield(frame, Scene{boxes, f.landmarks(&buffer, frame)}) {
				return
			}
		}
	}
}

// landmarks needs the buffer that boxes left.
func (f Flight) landmarks(buffer *ZBuffer, frame int) []Landmark {
	camera, scale := f.Camera(frame), f.judgingScale()
	// Anything further off might be hidden by a tree that was not drawn.
	rangeM := f.DetailM(frame) - f.Orchard.canopy.reachM
	cellPx := float64(max(f.Width, f.Height)) / cellsAlong
	cells := make([][]Landmark, cellsAlong*cellsAlong)
	consider := func(l Landmark, shows func(nearest *Shape) bool) {
		l.Pixel, l.DepthM = camera.Project(l.At)
		x, y := l.Pixel.X, l.Pixel.Y
		if l.DepthM < nearestM || x < 0 || y < 0 || x >= float64(f.Width) || y >= float64(f.Height) || l.At.Minus(camera.At).Length() > rangeM {
			return
		}
		if shows(&buffer.Shapes[buffer.Nearest(min(int(x/scale), buffer.width-1), min(int(y/scale), buffer.height-1))]) {
			cell := &cells[int(y/cellPx)*cellsAlong+int(x/cellPx)]
			*cell = keepStrongest(*cell, l)
		}
	}
	for _, s := range buffer.Shapes {
		switch b := s.Blade; {
		case b == nil:
		case b.Wood:
			// A trunk's pieces overlap, so any piece of the same trunk will do. Of two that cross, one is enough.
			if b.Short.X > 0 {
				consider(Landmark{ID: b.id, On: Trunk, At: b.At, rank: chance(b.id) / trunkAdvantage}, func(nearest *Shape) bool {
					return nearest.Blade != nil && nearest.Blade.Wood && nearest.Blade.At.X == b.At.X && nearest.Blade.At.Y == b.At.Y
				})
			}
		default:
			// Bright leaves are the outer ones, which stay in view for longest.
			rank := chance(b.id) / math.Pow(b.Light, 6)
			consider(Landmark{ID: b.id, On: Leaf, At: b.At, rank: rank}, func(nearest *Shape) bool { return nearest.Blade == b })
		}
	}
	for l := range f.Orchard.Terrain.landmarks(camera.At, rangeM) {
		consider(l, func(nearest *Shape) bool { return nearest == &buffer.Shapes[0] })
	}
	return slices.Concat(cells...)
}

// landmarks yields a point somewhere in each square of a grid on the ground, within a range of a place.
func (t Terrain) landmarks(around Vec, rangeM float64) iter.Seq[Landmark] {
	square := func(m float64) int32 { return int32(math.Floor(m / groundStepM)) }
	return func(yield func(Landmark) bool) {
		for i := square(around.X - rangeM); i <= square(around.X+rangeM); i++ {
			for j := square(around.Y - rangeM); j <= square(around.Y+rangeM); j++ {
				id := groundBit | uint64(uint32(i))<<32 | uint64(uint32(j))
				bits := scramble(id)
				at := Vec{X: float64(i) + float64(uint16(bits))/(1<<16), Y: float64(j) + float64(uint16(bits>>16))/(1<<16)}
				if !yield(Landmark{ID: id, On: Ground, At: t.lift(at.Times(groundStepM)), rank: chance(id)}) {
					return
				}
			}
		}
	}
}

// keepStrongest adds a landmark to a cell's, which are in order of rank.
func keepStrongest(cell []Landmark, l Landmark) []Landmark {
	place, _ := slices.BinarySearchFunc(cell, l.rank, func(m Landmark, rank float64) int { return cmp.Compare(m.rank, rank) })
	if place == landmarksPerCell {
		return cell
	}
	return slices.Insert(cell[:min(len(cell), landmarksPerCell-1)], place, l)
}

// chance is a number from 0 to 1 that follows from an identity.
func chance(id uint64) float64 { return float64(scramble(id)) / (1 << 64) }

// scramble is a hash: multiplying by an odd number carries low bits up, and the shift brings high ones down.
func scramble(x uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	for range 3 {
		x = (x ^ x>>32) * golden
	}
	return x
}
