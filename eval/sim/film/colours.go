package film

import (
	"math"

	"bushel/eval/sim"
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
