package film

import (
	"math"

	"bushel/eval/sim"
)

const (
	// stripM is how far the bare soil reaches to each side of a row, and beyond its ends.
	stripM = 0.75
	// hazeM is the depth at which the ground is half haze.
	hazeM = 150
)

// ground is grass with a strip of soil beneath each row. Its pattern is fixed to the world. pixelM is how much of it a
// pixel covers: finer detail fades out, so that it does not flicker.
func ground(o *sim.Orchard, at sim.Vec, depthM, pixelM float64) colour {
	const clumpM, patchM, tuftM, grainM = 0.5, 0.16, 0.055, 0.02
	// Turned from the rows, so that the noise's lattice does not line up with the picture.
	x, y := 0.8*at.X+0.6*at.Y, 0.8*at.Y-0.6*at.X
	clump, patch := mottle(x, y, clumpM, pixelM), mottle(y, x, patchM, pixelM)
	surface := colour{78, 116, 58}.towards(colour{126, 136, 78}, 0.5+0.3*clump)
	if beyondRowsM(o, at) < stripM+0.1*clump+0.05*patch {
		surface = colour{104, 96, 82}.towards(colour{128, 120, 102}, 0.5+0.3*clump)
	}
	light := 1 + 0.12*patch + 0.2*mottle(x, y, tuftM, pixelM) + 0.12*mottle(y, x, grainM, pixelM)
	return surface.times(light).towards(sky(0), depthM/(depthM+hazeM))
}

// beyondRowsM is how far a place lies to the side of the nearest row, or past its end.
func beyondRowsM(o *sim.Orchard, at sim.Vec) float64 {
	nearest := min(max(math.Round(at.Y/sim.RowSpacingM), 0), float64(o.Rows-1))
	return max(math.Abs(at.Y-nearest*sim.RowSpacingM), -at.X, at.X-o.LengthM())
}

// mottle is blotches of a size, from -1 to 1, whose edges are crisp so that they have corners.
func mottle(x, y, sizeM, pixelM float64) float64 {
	const crispness = 7
	pixels := sizeM / pixelM
	if pixels <= 1 {
		return 0
	}
	return min((pixels-1)/2, 1) * min(max(crispness*(noise(x/sizeM, y/sizeM)-0.5), -1), 1)
}

// noise runs smoothly between random values from 0 to 1 at whole coordinates.
func noise(x, y float64) float64 {
	const positive = 1 << 24 // lets a conversion round down
	x, y = x+positive, y+positive
	i, j := uint32(x), uint32(y)
	dx, dy := x-float64(i), y-float64(j)
	corner := func(i, j uint32) float64 {
		hash := i*0x9e3779b1 ^ j*0x85ebca77
		return float64((hash^hash>>15)*0xc2b2ae3d) / (1 << 32)
	}
	return (corner(i, j)*(1-dx)+corner(i+1, j)*dx)*(1-dy) + (corner(i, j+1)*(1-dx)+corner(i+1, j+1)*dx)*dy
}
