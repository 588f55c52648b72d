package sim

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A tree's shape, in metres. More leaves hide more fruit, and take longer to draw.
const (
	leavesPerTree = 2000
	canopyMiddleM = 1.45
	// treeReachM is the radius around the canopy's middle that holds the whole tree.
	treeReachM = 1.5
	// Leaves thin out from the row's plane by leafSpreadM; fruit hangs from fruitNearM to fruitFarM outside it.
	leafSpreadM = 0.19
	fruitNearM  = 0.2
	fruitFarM   = 0.55
	// Within coreM of that plane, leaves are coreScale times larger. That closes the canopy with few of them.
	coreM     = 0.06
	coreScale = 2.0
)

type tree struct {
	foot        Vec
	halfHeightM float64
	// vigour scales the crop, and hue tints the leaves.
	vigour, hue float64
	fruit       []Fruit
	foliage     func() foliage
}

type foliage struct{ leaves, wood []Blade }

// Blade is a flat ellipse: a leaf, or a piece of wood.
type Blade struct {
	// Long and Short are the half-axes.
	At, Long, Short Vec
	// Hue runs from 0 for blue-green to 1 for yellow-green, and Light from 0 in deep shade to 1.
	Hue, Light float64
	Wood       bool
}

func newTree(foot Vec, random *rand.Rand) tree {
	return tree{foot: foot, halfHeightM: between(random, 0.85, 1), vigour: between(random, 0.6, 1.4), hue: random.Float64()}
}

func (t tree) middle() Vec { return t.foot.Plus(Vec{Z: canopyMiddleM}) }

// bear hangs fruit on both sides, singly and in clusters, without one inside another.
func (t tree) bear(mean int, random *rand.Rand) []Fruit {
	const clustered, attemptsPerFruit = 0.25, 20
	wanted := int(math.Round(float64(mean) * t.vigour))
	var crop []Fruit
	for attempt := 0; len(crop) < wanted && attempt < attemptsPerFruit*wanted; attempt++ {
		f := Fruit{RadiusM: between(random, 0.032, 0.042), Ripeness: between(random, 0.45, 1), Light: between(random, 0.65, 1)}
		if len(crop) > 0 && random.Float64() < clustered {
			neighbour := crop[len(crop)-1]
			away := direction(random)
			away.Y *= 0.3
			f.Side, f.At = neighbour.Side, neighbour.At.Plus(away.unit().Times(1.05*(f.RadiusM+neighbour.RadiusM)))
		} else {
			f.Side = [...]Side{Left, Right}[random.IntN(2)]
			f.At = t.middle().Plus(Vec{
				between(random, -0.46, 0.46) * TreeSpacingM,
				between(random, fruitNearM, fruitFarM) * f.Side.sign(),
				between(random, -0.8, 0.8) * t.halfHeightM,
			})
		}
		touches := func(g Fruit) bool { return f.At.Minus(g.At).Length() < f.RadiusM+g.RadiusM }
		if math.Abs(f.At.X-t.foot.X)+f.RadiusM < TreeSpacingM/2 && !slices.ContainsFunc(crop, touches) {
			crop = append(crop, f)
		}
	}
	return crop
}

// grow returns the leaves in random order, so that the first few stand for all of them from afar.
func (t tree) grow(random *rand.Rand) foliage {
	var f foliage
	for range leavesPerTree {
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
		f.leaves = append(f.leaves, Blade{
			At: t.middle().Plus(offset), Long: long.Times(size), Short: facing.cross(long).Times(0.52 * size),
			Hue: 0.3*t.hue + 0.7*random.Float64(), Light: exposure * between(random, 0.55, 1),
		})
	}
	const pieceM = 0.1
	for z := pieceM; z < canopyMiddleM; z += pieceM {
		// Two crossed blades look round from every side.
		for _, short := range []Vec{{X: 0.025}, {Y: 0.025}} {
			f.wood = append(f.wood, Blade{At: t.foot.Plus(Vec{Z: z}), Long: Vec{Z: 1.5 * pieceM}, Short: short, Light: between(random, 0.6, 0.9), Wood: true})
		}
	}
	return f
}

func between(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

func direction(random *rand.Rand) Vec {
	return Vec{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.unit()
}
