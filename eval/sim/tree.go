package sim

import (
	"math"
	"math/rand/v2"
	"slices"
)

// attemptsPerFruit bounds the search for room on a crowded tree, or beneath it.
const attemptsPerFruit = 20

type tree struct {
	canopy
	terrain Terrain
	radiiM  [2]float64
	// number counts the orchard's trees from 1.
	number, row int
	// foot is at height 0: a tree is built on level ground, and then each part is lifted onto the terrain.
	foot        Vec
	halfHeightM float64
	// vigour scales the crop, and hue tints the leaves.
	vigour, hue      float64
	fruit, windfalls []Fruit
	foliage          func() foliage
}

type foliage struct{ leaves, wood []Blade }

// Blade is a flat ellipse: a leaf, or a piece of wood.
type Blade struct {
	// Long and Short are the half-axes.
	At, Long, Short Vec
	// Hue runs from 0 for blue-green to 1 for yellow-green, and Light from 0 in deep shade to 1.
	Hue, Light float64
	Wood       bool

	// id is unique in the orchard.
	id uint64
}

func (o *Orchard) newTree(row, place int, random *rand.Rand) tree {
	return tree{
		canopy: o.canopy, terrain: o.Terrain, radiiM: o.radiiM(), number: len(o.trees) + 1, row: row,
		foot:        Vec{(float64(place) + 0.5) * TreeSpacingM, rowY(row), 0},
		halfHeightM: between(random, o.canopy.mostHalfHeightM-stuntedM, o.canopy.mostHalfHeightM),
		vigour:      between(random, 0.6, 1.4), hue: random.Float64(),
	}
}

// place returns the point at an offset from the canopy's middle, whose height is taken from the ground beneath it.
func (t tree) place(offset Vec) Vec {
	return t.terrain.lift(t.foot.Plus(Vec{Z: t.middleM}).Plus(offset))
}

// newFruit picks a fruit's size and colour.
func (t tree) newFruit(random *rand.Rand) Fruit {
	return Fruit{RadiusM: between(random, t.radiiM[0], t.radiiM[1]), Ripeness: between(random, 0.45, 1), Light: between(random, 0.65, 1)}
}

// fits says whether a fruit keeps to its own tree's stretch of the row, and clear of the others there.
func (t tree) fits(f Fruit, others []Fruit) bool {
	touches := func(g Fruit) bool { return f.At.Minus(g.At).Length() < f.RadiusM+g.RadiusM }
	return math.Abs(f.At.X-t.foot.X)+f.RadiusM < TreeSpacingM/2 && !slices.ContainsFunc(others, touches)
}

// bear hangs fruit on both sides, singly and in clusters, without one inside another.
func (t tree) bear(mean int, random *rand.Rand) []Fruit {
	const clustered = 0.25
	bearing := 1 - bareM/t.mostHalfHeightM
	wanted := int(math.Round(float64(mean) * t.vigour))
	var crop []Fruit
	for attempt := 0; len(crop) < wanted && attempt < attemptsPerFruit*wanted; attempt++ {
		f := t.newFruit(random)
		if len(crop) > 0 && random.Float64() < clustered {
			neighbour := crop[len(crop)-1]
			away := direction(random)
			away.Y *= 0.3
			f.Side, f.At = neighbour.Side, neighbour.At.Plus(away.unit().Times(1.05*(f.RadiusM+neighbour.RadiusM)))
		} else {
			f.Side = [...]Side{Left, Right}[random.IntN(2)]
			f.At = t.place(Vec{
				between(random, -0.46, 0.46) * TreeSpacingM,
				between(random, fruitNearM, fruitFarM*t.depthScale) * f.Side.sign(),
				between(random, -bearing, bearing) * t.halfHeightM,
			})
		}
		if t.fits(f, crop) && t.terrain.ClearanceM(f.At) >= t.floorM {
			crop = append(crop, f)
		}
	}
	return crop
}

// grow returns the leaves in random order, so that the first few stand for all of them from afar.
func (t tree) grow(random *rand.Rand) foliage {
	var f foliage
	id := func() uint64 { return uint64(t.number)<<32 | uint64(len(f.leaves)+len(f.wood)) }
	for range int(leavesPerTree * t.mostHalfHeightM) {
		up := between(random, -1, 1)
		width := 0.66 * TreeSpacingM * math.Sqrt(1-0.7*math.Pow(up, 4))
		offset := Vec{between(random, -width, width), leafSpreadM * min(max(random.NormFloat64(), -3), 3), up * t.halfHeightM}
		facing := direction(random).Plus(Vec{Y: math.Copysign(1.1, offset.Y), Z: 0.3}).unit()
		long := facing.cross(direction(random)).unit()
		size := between(random, 0.036, 0.06)
		if math.Abs(offset.Y) < coreM {
			size *= coreScale
		}
		exposure := min(0.48+1.2*math.Abs(offset.Y)+0.08*up, 1)
		offset.Y *= t.depthScale
		f.leaves = append(f.leaves, Blade{
			id: id(), At: t.place(offset), Long: long.Times(size), Short: facing.cross(long).Times(0.52 * size),
			Hue: 0.3*t.hue + 0.7*random.Float64(), Light: exposure * between(random, 0.55, 1),
		})
	}
	const pieceM = 0.1
	for z := pieceM; z < t.middleM; z += pieceM {
		// Two crossed blades look round from every side.
		for _, short := range []Vec{{X: 0.025}, {Y: 0.025}} {
			f.wood = append(f.wood, Blade{
				id: id(), At: t.terrain.lift(t.foot.Plus(Vec{Z: z})), Long: Vec{Z: 1.5 * pieceM}, Short: short,
				Light: between(random, 0.6, 0.9), Wood: true,
			})
		}
	}
	return f
}

func between(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

func direction(random *rand.Rand) Vec {
	return Vec{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.unit()
}
