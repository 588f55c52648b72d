package sim

import (
	"cmp"
	"math"
)

// The usual tree, in metres.
const (
	usualTreeHeightM  = 2.45
	usualLowestFruitM = 0.65
	usualDepthM       = 2 * fruitFarM
	usualMiddleM      = 1.45
	usualReachM       = 1.5
	// More leaves hide more fruit, and take longer to draw. A taller tree has more in proportion.
	leavesPerTree = 2000
	// Leaves reach bareM above and below the fruit.
	bareM = 0.2
	// The smallest trees fall short of the largest by stuntedM at the top, and at the bottom.
	stuntedM = 0.15
	// Leaves thin out from the row's plane by leafSpreadM; fruit hangs from fruitNearM to fruitFarM outside it.
	leafSpreadM = 0.19
	fruitNearM  = 0.2
	fruitFarM   = 0.55
	// Within coreM of that plane, leaves are coreScale times larger. That closes the canopy with few of them.
	coreM     = 0.06
	coreScale = 2.0
)

// canopy is the shape that an orchard's trees share.
type canopy struct {
	middleM, mostHalfHeightM float64
	// floorM is the height below which not even a cluster hangs.
	floorM float64
	// depthScale stretches the usual tree across the row.
	depthScale float64
	// reachM is the radius around the middle that holds the whole tree.
	reachM float64
}

// canopy works in differences from the usual tree, so that rounding leaves that one exactly as it is.
func (l Layout) canopy() canopy {
	topM := cmp.Or(l.TreeHeightM, usualTreeHeightM) - usualTreeHeightM
	bottomM := cmp.Or(l.LowestFruitM, usualLowestFruitM) - usualLowestFruitM
	depthM := cmp.Or(l.CanopyDepthM, usualDepthM)
	tallerM, deeperM := (topM-bottomM)/2, (depthM-usualDepthM)/2
	terrain := l.terrain()
	shearM := math.Abs(terrain.along)*TreeSpacingM + math.Abs(terrain.across)*depthM/2
	return canopy{
		middleM: usualMiddleM + (topM+bottomM)/2, mostHalfHeightM: 1 + tallerM, floorM: l.LowestFruitM,
		depthScale: depthM / usualDepthM, reachM: usualReachM + max(tallerM, 0) + max(deeperM, 0) + shearM,
	}
}
