package track

import (
	"math"
	"slices"

	"bushel/internal/assign"
	"bushel/internal/geometry"
	"bushel/schemas"
)

// DeepSort's published settings (Wojke, Bewley and Paulus, arXiv 1703.07402). Its time step is a frame at 30 a second.
const (
	sortFrameMS     = 1000.0 / 30
	sortConfirmHits = 3
	sortMaxAge      = 30
	sortGallery     = 100
	sortGateChi2    = 9.4877 // 95 % in four dimensions
	sortLeastCosine = 0.8
	sortLeastIoU    = 0.3
)

// deepSort is the textbook algorithm, kept as a baseline: it knows nothing of the camera, and counts every track
// that it confirms.
type deepSort struct {
	Tracks        []*sortTrack
	LastID, Count uint32
	TimeMS        int64
}

type sortTrack struct {
	ID uint32
	// Axes are the box's centre x and y, its aspect and its height.
	Axes      [4]axis
	Gallery   []appearance
	Hits, Age int
}

// axis is a constant-velocity Kalman filter. DeepSort's eight states are four of these, since its noises are diagonal.
type axis struct{ Value, Speed, Variance, Cross, SpeedVariance float64 }

func (a *axis) predict(steps, noise, speedNoise float64) {
	a.Value += steps * a.Speed
	a.Variance += steps*(2*a.Cross+steps*a.SpeedVariance) + steps*square(noise)
	a.Cross += steps * a.SpeedVariance
	a.SpeedVariance += steps * square(speedNoise)
}

func (a *axis) update(measured, noise float64) {
	total, miss := a.Variance+square(noise), measured-a.Value
	*a = axis{
		a.Value + a.Variance/total*miss, a.Speed + a.Cross/total*miss,
		a.Variance * (1 - a.Variance/total), a.Cross * (1 - a.Variance/total), a.SpeedVariance - a.Cross*a.Cross/total,
	}
}

// sortNoise returns the deviations of an axis: of a step, of its speed, and of a measurement.
func sortNoise(index int, height float64) (step, speed, measurement float64) {
	if index == 2 {
		return 0.01, 1e-5, 0.1
	}
	return height / 20, height / 160, height / 20
}

func axesOf(b *schemas.Box) [4]float64 {
	centre := geometry.Centre(b)
	return [4]float64{centre.X, centre.Y, float64(b.Width / b.Height), float64(b.Height)}
}

func (t *sortTrack) box() *schemas.Box {
	width, height := t.Axes[2].Value*t.Axes[3].Value, t.Axes[3].Value
	return &schemas.Box{Left: float32(t.Axes[0].Value - width/2), Top: float32(t.Axes[1].Value - height/2), Width: float32(width), Height: float32(height)}
}

func (t *sortTrack) mahalanobis(b *schemas.Box) (distance float64) {
	for i, value := range axesOf(b) {
		_, _, noise := sortNoise(i, t.Axes[3].Value)
		distance += square(value-t.Axes[i].Value) / (t.Axes[i].Variance + square(noise))
	}
	return distance
}

func (d *deepSort) step(frame *schemas.Frame, out *report) {
	now := newSight(frame)
	steps := float64(frame.TimeMs-d.TimeMS) / sortFrameMS
	d.TimeMS = frame.TimeMs
	for _, t := range d.Tracks {
		t.Age++
		for i := range t.Axes {
			noise, speedNoise, _ := sortNoise(i, t.Axes[3].Value)
			t.Axes[i].predict(steps, noise, speedNoise)
		}
	}
	owners := make([]*sortTrack, len(now.spots))
	for _, m := range cascade(d.levels(now)...) {
		owners[m.Col] = d.Tracks[m.Row]
	}
	for i, p := range now.spots {
		if p.score >= 1 {
			d.see(owners[i], &p, frame, out)
		}
	}
	d.Tracks = slices.DeleteFunc(d.Tracks, func(t *sortTrack) bool { return t.Age > sortMaxAge || t.Age > 0 && t.Hits < sortConfirmHits })
}

// levels returns the matching cascade: confirmed tracks by looks, the most recently seen first, and then the tracks
// of the last frame by overlap.
func (d *deepSort) levels(now *sight) [][]assign.Edge {
	levels, width := make([][]assign.Edge, sortMaxAge+2), float64(now.frame.Width)
	for i, t := range d.Tracks {
		box := t.box()
		reach := 4*math.Sqrt(t.Axes[0].Variance) + float64(max(box.Width, box.Height))
		for j := range now.near.Near(geometry.Centre(box).Times(1/width).Minus(now.corner), reach/width) {
			p := &now.spots[j]
			if p.score < 1 {
				continue
			}
			if t.Hits >= sortConfirmHits && len(p.look) > 0 && t.mahalanobis(p.detection.Box) < sortGateChi2 {
				var cosine float64
				for _, look := range t.Gallery {
					cosine = max(cosine, look.cosine(p.look))
				}
				levels[t.Age-1] = append(levels[t.Age-1], assign.Edge{Row: i, Col: j, Cost: sortLeastCosine - cosine})
			}
			if t.Age == 1 {
				levels[sortMaxAge+1] = append(levels[sortMaxAge+1], assign.Edge{Row: i, Col: j, Cost: sortLeastIoU - geometry.IoU(box, p.detection.Box)})
			}
		}
	}
	return levels
}

// see gives a spot to its track, or to a new one.
func (d *deepSort) see(t *sortTrack, p *spot, frame *schemas.Frame, out *report) {
	if t == nil {
		d.LastID++
		t = &sortTrack{ID: d.LastID}
		d.Tracks = append(d.Tracks, t)
	}
	for i, value := range axesOf(p.detection.Box) {
		noise, speedNoise, measurement := sortNoise(i, float64(p.detection.Box.Height))
		if t.Hits == 0 {
			t.Axes[i] = axis{Value: value, Variance: square(2 * noise), SpeedVariance: square(10 * speedNoise)}
		} else {
			t.Axes[i].update(value, measurement)
		}
	}
	if len(p.look) > 0 {
		t.Gallery = append(t.Gallery[max(0, len(t.Gallery)+1-sortGallery):], p.look)
	}
	if t.Age, t.Hits = 0, t.Hits+1; t.Hits == sortConfirmHits {
		d.Count++
		out.tally.Changed = append(out.tally.Changed, &schemas.Fruit{
			Id: t.ID, Counted: true, TimeMs: frame.TimeMs, Right: float32(p.at.X), Down: float32(p.at.Y), Size: float32(p.size),
		})
	}
	out.sight(frame, t.ID, p.detection)
}

func (d *deepSort) settle(*report) uint32 { return d.Count }
