package film

import (
	"math"

	"bushel/eval/sim"
	"bushel/internal/geometry"
)

// horizonM is how far off trees are still drawn.
const horizonM = 40

// Painter renders frames. Its zero value is ready, and it reuses its memory.
type Painter struct {
	buffer    sim.ZBuffer
	rgb, soft []byte
}

// Paint returns a frame as rows of RGB bytes, which last until the next call.
func (p *Painter) Paint(flight sim.Flight, frame int) []byte {
	camera := flight.Camera(frame)
	p.buffer.Render(flight.Orchard, camera, flight.DetailM(frame), horizonM)
	if size := 3 * flight.Width * flight.Height; len(p.rgb) != size {
		p.rgb, p.soft = make([]byte, size), make([]byte, size)
	}
	exposure := flight.Exposure(frame)
	for y := range flight.Height {
		for from, to := 0, 0; from < flight.Width; from = to {
			nearest := p.buffer.Nearest(from, y)
			for to < flight.Width && p.buffer.Nearest(to, y) == nearest {
				to++
			}
			start := geometry.Point{X: float64(from) + 0.5, Y: float64(y) + 0.5}
			run := p.rgb[3*(y*flight.Width+from):][:3*(to-from)]
			if nearest == 0 {
				paintBackdrop(run, flight.Orchard, camera, start, exposure)
			} else {
				paintShape(run, &p.buffer.Shapes[nearest], start, exposure)
			}
		}
	}
	soften(p.soft, p.rgb, 3)
	soften(p.rgb, p.soft, 3*flight.Width)
	return p.rgb
}

// paintShape fills a run of pixels that starts at a point, stepping through the shape's own coordinates.
func paintShape(run []byte, s *sim.Shape, start geometry.Point, exposure float64) {
	d, scale := start.Minus(s.Centre), 1/(s.A.X*s.B.Y-s.A.Y*s.B.X)
	u, v := (d.X*s.B.Y-d.Y*s.B.X)*scale, (d.Y*s.A.X-d.X*s.A.Y)*scale
	du, dv := s.B.Y*scale, -s.A.Y*scale
	if s.Fruit != nil {
		skin := skinOf(s.Fruit)
		for ; len(run) > 0; run, u, v = run[3:], u+du, v+dv {
			skin.at(u, v).times(exposure).put(run)
		}
		return
	}
	base := bladeColour(s.Blade).times(exposure)
	for ; len(run) > 0; run, u, v = run[3:], u+du, v+dv {
		base.times(fold(u, v)).put(run)
	}
}

func paintBackdrop(run []byte, o *sim.Orchard, camera *sim.Camera, start geometry.Point, exposure float64) {
	const farthestM = 1e4
	ray := camera.Ray(start)
	step := camera.Ray(start.Plus(geometry.Point{X: 1})).Minus(ray)
	aboveM := o.Terrain.ClearanceM(camera.At)
	for ; len(run) > 0; run, ray = run[3:], ray.Plus(step) {
		// The terrain is a plane through the origin, so this is what the ray gains on it in a metre of depth.
		climb := o.Terrain.ClearanceM(ray)
		if climb >= 0 {
			sky(climb).times(exposure).put(run)
			continue
		}
		depthM := min(aboveM/-climb, farthestM)
		// A pixel covers a patch that is longer than wide by 1/climb; this is the side of a square as large.
		pixelM := depthM / camera.FocalPx / math.Sqrt(-climb)
		ground(o, camera.At.Plus(ray.Times(depthM)), depthM, pixelM).times(exposure).put(run)
	}
}

// soften blurs as a lens would, between bytes that lie step apart. It also hides the shapes' stepped edges.
func soften(into, from []byte, step int) {
	copy(into, from)
	middle := from[step : len(from)-step]
	before, after, into := from[:len(middle)], from[2*step:][:len(middle)], into[step:][:len(middle)]
	for i, value := range middle {
		into[i] = byte((uint(before[i]) + 6*uint(value) + uint(after[i]) + 4) / 8)
	}
}
