package sim

import (
	"math"
	"slices"

	"bushel/internal/geometry"
)

const (
	// nearestM is the least depth that is drawn.
	nearestM = 0.15
	// coarseness is how many leaves of a distant tree are drawn as one.
	coarseness = 9
)

// Shape is a fruit or a blade as a camera sees it: the ellipse of the points Centre + u*A + v*B with u² + v² < 1.
type Shape struct {
	Centre, A, B geometry.Point
	DepthM       float32
	// One of these is set.
	Fruit *Fruit
	Blade *Blade
}

// ZBuffer says which shape is nearest at each pixel. Its zero value is ready for Render, which reuses its memory.
type ZBuffer struct {
	// Shapes starts with a blank, which stands for the ground and the sky.
	Shapes []Shape

	width, height int
	// pixels holds a depth's bits above a place in Shapes, so that the least value is the nearest, without a branch.
	pixels []uint64
}

// Nearest returns the place in Shapes of what shows at a pixel.
func (z *ZBuffer) Nearest(x, y int) int { return int(uint32(z.pixels[y*z.width+x])) }

// Render draws the trees within rangeM of a camera. Beyond detailM they have coarse leaves and no fruit.
func (z *ZBuffer) Render(o *Orchard, c *Camera, detailM, rangeM float64) {
	z.width, z.height, z.Shapes = c.Width, c.Height, append(z.Shapes[:0], Shape{})
	z.pixels = slices.Grow(z.pixels[:0], c.Width*c.Height)[:c.Width*c.Height]
	for i := range z.pixels {
		z.pixels[i] = math.MaxUint32 << 32
	}
	for i := range o.trees {
		t := &o.trees[i]
		at := c.locate(t.place(Vec{}))
		if at.Length() <= detailM {
			z.drawFruit(c, t.windfalls)
		}
		if at.Length() > rangeM || !c.maySee(at, t.reachM) {
			continue
		}
		foliage := t.foliage()
		z.drawBlades(c, foliage.wood, 1)
		if at.Length() > detailM {
			z.drawBlades(c, foliage.leaves[:len(foliage.leaves)/coarseness], math.Sqrt(coarseness))
			continue
		}
		z.drawFruit(c, t.fruit)
		z.drawBlades(c, foliage.leaves, 1)
	}
}

func (z *ZBuffer) drawFruit(c *Camera, fruit []Fruit) {
	for i := range fruit {
		f := &fruit[i]
		if at := c.locate(f.At); at.Z > nearestM && c.maySee(at, f.RadiusM) {
			centre, zoom := c.project(at)
			// Its front is what hides, and what is hidden.
			radius, depth := f.RadiusM*zoom, float32(at.Z-f.RadiusM/2)
			z.draw(Shape{Centre: centre, A: geometry.Point{X: radius}, B: geometry.Point{Y: radius}, DepthM: depth, Fruit: f})
		}
	}
}

func (z *ZBuffer) drawBlades(c *Camera, blades []Blade, scale float64) {
	const longestM = 0.15
	for i := range blades {
		b := &blades[i]
		if at := c.locate(b.At); at.Z > nearestM && c.maySee(at, scale*longestM) {
			centre, _ := c.project(at)
			long, short := c.projectAxis(at, b.Long).Times(scale), c.projectAxis(at, b.Short).Times(scale)
			z.draw(Shape{Centre: centre, A: long, B: short, DepthM: float32(at.Z), Blade: b})
		}
	}
}

// draw fills the pixels whose centres lie in the shape, where nothing is nearer.
func (z *ZBuffer) draw(s Shape) {
	pixel := uint64(math.Float32bits(s.DepthM))<<32 | uint64(len(z.Shapes))
	z.Shapes = append(z.Shapes, s)
	reachSquared := s.A.Y*s.A.Y + s.B.Y*s.B.Y
	reach := math.Sqrt(reachSquared)
	lean := (s.A.X*s.A.Y + s.B.X*s.B.Y) / reachSquared
	breadth := math.Abs(s.A.X*s.B.Y-s.A.Y*s.B.X) / reachSquared
	top, bottom := pixelsWithin(s.Centre.Y, reach, z.height)
	for y := top; y < bottom; y++ {
		dy := float64(y) + 0.5 - s.Centre.Y
		left, right := pixelsWithin(s.Centre.X+lean*dy, breadth*math.Sqrt(math.Abs(reachSquared-dy*dy)), z.width)
		row := z.pixels[y*z.width:][:max(right, 0)]
		for x := left; x < len(row); x++ {
			row[x] = min(row[x], pixel)
		}
	}
}

func pixelsWithin(middle, reach float64, size int) (from, to int) {
	return max(int(middle-reach+0.5), 0), min(int(middle+reach+0.5), size)
}

// visible returns the share of a round shape's pixels, of those in the picture, at which it is the nearest.
func (z *ZBuffer) visible(place int) float64 {
	s := z.Shapes[place]
	var all, shown float64
	top, bottom := pixelsWithin(s.Centre.Y, s.A.X, z.height)
	for y := top; y < bottom; y++ {
		dy := float64(y) + 0.5 - s.Centre.Y
		left, right := pixelsWithin(s.Centre.X, math.Sqrt(math.Abs(s.A.X*s.A.X-dy*dy)), z.width)
		for x := left; x < right; x++ {
			all++
			if z.Nearest(x, y) == place {
				shown++
			}
		}
	}
	return shown / max(all, 1)
}
