package sim

import (
	"math"
	"math/rand/v2"
)

const (
	// Windfalls land beneath the canopy, and roll up to rollM beyond it.
	rollM = 0.7
	// heapShare is the chance that a fruit starts a heap. With up to heapMost joining it, about half lie in heaps.
	heapShare = 0.15
	heapMost  = 10
)

// drop lays fruit on the ground on both sides of a tree, scattered and in heaps of one layer.
func (t tree) drop(mean int, random *rand.Rand) []Fruit {
	wanted, reachM := int(math.Round(float64(mean)*t.vigour)), fruitFarM*t.depthScale+rollM
	var fallen []Fruit
	// The heap that is growing starts at fallen[first], and is complete once so many fruit have fallen.
	var first, complete int
	for attempt := 0; len(fallen) < wanted && attempt < attemptsPerFruit*wanted; attempt++ {
		f := t.newFruit(random)
		f.Windfall = true
		joins := len(fallen) < complete
		if joins {
			neighbour := fallen[first+random.IntN(len(fallen)-first)]
			sin, cos := sinCos(between(random, 0, 360))
			f.At = neighbour.At.Plus(Vec{X: cos, Y: sin}.Times(1.02 * (f.RadiusM + neighbour.RadiusM)))
		} else {
			// The difference of two even chances is likeliest near the trunks.
			f.At = t.foot.Plus(Vec{X: between(random, -0.5, 0.5) * TreeSpacingM, Y: reachM * (random.Float64() - random.Float64())})
		}
		f.At.Z = t.terrain.HeightM(f.At) + f.RadiusM/t.terrain.Normal().Z
		if f.Side = Right; f.At.Y < t.foot.Y {
			f.Side = Left
		}
		if !t.fits(f, fallen) || math.Abs(f.At.Y-t.foot.Y) > reachM {
			// A heap that is hemmed in must end, or it would use up the attempts.
			if random.IntN(attemptsPerFruit) == 0 {
				complete = 0
			}
			continue
		}
		if !joins && random.Float64() < heapShare {
			first, complete = len(fallen), len(fallen)+2+random.IntN(heapMost)
		}
		fallen = append(fallen, f)
	}
	return fallen
}
