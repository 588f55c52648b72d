package film

import (
	"math"

	"bushel/internal/sim"
)

// colour has channels from 0 to 255.
type colour struct{ red, green, blue float64 }

func (c colour) times(k float64) colour { return colour{c.red * k, c.green * k, c.blue * k} }

func (c colour) towards(d colour, share float64) colour {
	return colour{c.red + (d.red-c.red)*share, c.green + (d.green-c.green)*share, c.blue + (d.blue-c.blue)*share}
}

func (c colour) put(rgb []byte) {
	rgb[0], rgb[1], rgb[2] = byte(min(int(c.red), 255)), byte(min(int(c.green), 255)), byte(min(int(c.blue), 255))
}

// skin is one fruit's looks: a red cheek on a yellow ground, facing its own way.
type skin struct {
	*sim.Fruit
	cheekU, cheekV float64
}

func skinOf(f *sim.Fruit) skin {
	u, v := math.Sincos(float64(f.ID))
	return skin{f, u, v}
}

// at shades a sphere that is lit from above, at a point of its disc.
func (s skin) at(u, v float64) colour {
	out := math.Sqrt(math.Abs(1 - u*u - v*v))
	lit := max(-0.25*u-0.5*v+0.83*out, 0)
	blush := min(max(s.Ripeness+0.3*(u*s.cheekU+v*s.cheekV), 0), 1)
	gloss := lit * lit * lit * lit
	body := colour{205, 200, 95}.towards(colour{200, 48, 58}, blush).times(s.Light * (0.5 + 0.6*lit))
	return body.towards(colour{255, 235, 225}, 0.25*gloss*gloss*gloss)
}

func bladeColour(b *sim.Blade) colour {
	if b.Wood {
		return colour{96, 98, 86}.times(b.Light)
	}
	return colour{70, 128, 84}.towards(colour{128, 168, 72}, b.Hue).times(b.Light)
}

// fold is the light on a leaf that is creased along its midrib.
func fold(u, v float64) float64 {
	return 0.95 + 0.08*u + math.Copysign(0.14, v)
}

func sky(elevation float64) colour {
	return colour{214, 224, 232}.towards(colour{128, 170, 226}, min(2*elevation, 1))
}

// ground is grass in clumps and tufts, which fade into haze so that they do not flicker.
func ground(at sim.Vec, depthM float64) colour {
	const clumpM, tuftM, fadeM, hazeM = 0.5, 0.04, 4, 150
	clump, tuft := noise(at.X/clumpM, at.Y/clumpM), noise(at.X/tuftM, at.Y/tuftM)
	near := fadeM / (fadeM + depthM)
	grass := colour{78, 116, 58}.towards(colour{126, 136, 78}, 0.5+(clump-0.5)*min(3*near, 1))
	return grass.times(1+0.7*near*(tuft-0.5)).towards(sky(0), depthM/(depthM+hazeM))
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
