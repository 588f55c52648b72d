// Package deepsort is the textbook algorithm (Wojke, Bewley and Paulus, arXiv 1703.07402), kept as a baseline. It knows
// nothing of the camera, and counts every track that it confirms.
package deepsort

import (
	"math"
	"slices"

	"bushel/internal/assign"
	"bushel/internal/geometry"
	"bushel/schemas"
	"bushel/track/appearance"
	"bushel/track/frame"
)

// DeepSort's published settings. Its time step is a frame at 30 a second.
const (
	frameMS       = 1000.0 / 30
	confirmHits   = 3
	maxAge        = 30
	galleryBudget = 100
	gateChi2      = 9.4877 // 95 % in four dimensions
	leastCosine   = 0.8
	leastIoU      = 0.3
)

// Tracker is the state of one run. The zero value has seen nothing.
type Tracker struct {
	Tracks        []*track
	LastID, Count uint32
	TimeMS        int64
}

type track struct {
	ID uint32
	// Axes are the box's centre x and y, its aspect and its height.
	Axes      [4]axis
	Gallery   []appearance.Embedding
	Hits, Age int
}

// axis is a constant-velocity Kalman filter. DeepSort's eight states are four of these, since its noises are diagonal.
type axis struct{ Value, Speed, Variance, Cross, SpeedVariance float64 }

func (a *axis) predict(steps, noise, speedNoise float64) {
	a.Value += steps * a.Speed
	a.Variance += steps*(2*a.Cross+steps*a.SpeedVariance) + steps*geometry.Square(noise)
	a.Cross += steps * a.SpeedVariance
	a.SpeedVariance += steps * geometry.Square(speedNoise)
}

func (a *axis) update(measured, noise float64) {
	total, residual := a.Variance+geometry.Square(noise), measured-a.Value
	*a = axis{
		a.Value + a.Variance/total*residual, a.Speed + a.Cross/total*residual,
		a.Variance * (1 - a.Variance/total), a.Cross * (1 - a.Variance/total), a.SpeedVariance - a.Cross*a.Cross/total,
	}
}

// deviations returns those of an axis: of a step, of its speed, and of a measurement.
func deviations(index int, height float64) (step, speed, measurement float64) {
	if index == 2 {
		return 0.01, 1e-5, 0.1
	}
	return height / 20, height / 160, height / 20
}

func axesOf(b *schemas.Box) [4]float64 {
	centre := geometry.Centre(b)
	return [4]float64{centre.X, centre.Y, float64(b.Width / b.Height), float64(b.Height)}
}

func (t *track) box() *schemas.Box {
	width, height := t.Axes[2].Value*t.Axes[3].Value, t.Axes[3].Value
	return &schemas.Box{Left: float32(t.Axes[0].Value - width/2), Top: float32(t.Axes[1].Value - height/2), Width: float32(width), Height: float32(height)}
}

func (t *track) mahalanobis(b *schemas.Box) (distance float64) {
	for i, value := range axesOf(b) {
		_, _, noise := deviations(i, t.Axes[3].Value)
		distance += geometry.Square(value-t.Axes[i].Value) / (t.Axes[i].Variance + geometry.Square(noise))
	}
	return distance
}

// Step adds a frame's observations to tracks, and the fruit that it confirms to tally.
func (d *Tracker) Step(now *frame.Frame, tracks *schemas.Tracks, tally *schemas.Tally) {
	steps := float64(now.Source.TimeMs-d.TimeMS) / frameMS
	d.TimeMS = now.Source.TimeMs
	for _, t := range d.Tracks {
		t.Age++
		for i := range t.Axes {
			noise, speedNoise, _ := deviations(i, t.Axes[3].Value)
			t.Axes[i].predict(steps, noise, speedNoise)
		}
	}
	owners := make([]*track, len(now.Detections))
	for _, m := range assign.Cascade(d.levels(now)...) {
		owners[m.Col] = d.Tracks[m.Row]
	}
	for i, detection := range now.Detections {
		if detection.Score >= 1 {
			tracks.Observations = append(tracks.Observations, now.Observation(&detection, d.update(owners[i], &detection, tally)))
		}
	}
	d.Tracks = slices.DeleteFunc(d.Tracks, func(t *track) bool { return t.Age > maxAge || t.Age > 0 && t.Hits < confirmHits })
}

// levels returns the matching cascade: confirmed tracks by appearance, the most recently seen first, and then the tracks
// of the last frame by overlap.
func (d *Tracker) levels(now *frame.Frame) [][]assign.Edge {
	levels, width := make([][]assign.Edge, maxAge+2), float64(now.Source.Width)
	for i, t := range d.Tracks {
		box := t.box()
		reach := 4*math.Sqrt(t.Axes[0].Variance) + float64(max(box.Width, box.Height))
		for j := range now.Near.Near(now.Place(geometry.Centre(box)), reach/width) {
			detection := &now.Detections[j]
			if detection.Score < 1 {
				continue
			}
			if t.Hits >= confirmHits && len(detection.Embedding) > 0 && t.mahalanobis(detection.Source.Box) < gateChi2 {
				var cosine float64
				for _, embedding := range t.Gallery {
					cosine = max(cosine, embedding.Cosine(detection.Embedding))
				}
				levels[t.Age-1] = append(levels[t.Age-1], assign.Edge{Row: i, Col: j, Cost: leastCosine - cosine})
			}
			if t.Age == 1 {
				levels[maxAge+1] = append(levels[maxAge+1], assign.Edge{Row: i, Col: j, Cost: leastIoU - geometry.IoU(box, detection.Source.Box)})
			}
		}
	}
	return levels
}

// update gives a detection to its track, or to a new one, and returns the identity.
func (d *Tracker) update(t *track, detection *frame.Detection, tally *schemas.Tally) uint32 {
	if t == nil {
		d.LastID++
		t = &track{ID: d.LastID}
		d.Tracks = append(d.Tracks, t)
	}
	for i, value := range axesOf(detection.Source.Box) {
		noise, speedNoise, measurement := deviations(i, float64(detection.Source.Box.Height))
		if t.Hits == 0 {
			t.Axes[i] = axis{Value: value, Variance: geometry.Square(2 * noise), SpeedVariance: geometry.Square(10 * speedNoise)}
		} else {
			t.Axes[i].update(value, measurement)
		}
	}
	if len(detection.Embedding) > 0 {
		t.Gallery = append(t.Gallery[max(0, len(t.Gallery)+1-galleryBudget):], detection.Embedding)
	}
	if t.Age, t.Hits = 0, t.Hits+1; t.Hits == confirmHits {
		d.Count++
		tally.Changed = append(tally.Changed, &schemas.Fruit{
			Id: t.ID, Counted: true, TimeMs: d.TimeMS, Right: float32(detection.At.X), Down: float32(detection.At.Y), Size: float32(detection.Size),
		})
	}
	return t.ID
}
