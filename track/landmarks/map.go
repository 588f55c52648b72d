// Package landmarks is the map of the fruit that a flight has shown, and relocalisation in it, so that fruit which comes
// back into view keeps its identity. The map is topological: coordinates would drift, and would assume a shape for the
// orchard. Each keyframe holds one frame's fruit as it lay then, and keyframes are linked by the fruit that they share.
package landmarks

import (
	"math"
	"slices"

	"bushel/internal/geometry"
	"bushel/track/appearance"
	"bushel/track/associate"
	"bushel/track/frame"
	"bushel/track/kalman"
	"bushel/track/verdict"
)

const (
	// keyframeSpacing is the travel between keyframes, in picture widths. Neighbours must share most of their fruit.
	keyframeSpacing = 0.3
	// inverseDepthShift is how much a fruit's may differ between a keyframe and a frame that is aligned with it.
	inverseDepthShift = 0.025
)

// Map is the keyframes, and the records of the fruit that is on them or has left the view.
type Map struct {
	fruit     map[uint32]*verdict.Fruit
	keyframes []keyframe
	// index finds landmarks by their signatures' keys.
	index    map[uint32][]address
	offsets  []offset
	unmapped float64 // the travel since the last keyframe

	unsaved        map[uint32]bool
	savedKeyframes int
}

type keyframe []landmark

type address struct{ keyframe, landmark uint32 }

// landmark is a fruit on a keyframe. It is quantised, to keep checkpoints small.
type landmark struct {
	ID                       uint32
	X, Y, Size, InverseDepth int16 // in lengthUnits
	Deviation                uint8 // of InverseDepth, in deviationUnits
	// Signature is from this keyframe's side. From another side the fruit has other leaves around it.
	Signature appearance.Signature
}

const lengthUnit, deviationUnit = 1.0 / 8192, 1.0 / 256

func landmarkOf(t *associate.Track) landmark {
	units := func(x float64) int16 {
		return int16(min(max(math.Round(x/lengthUnit), math.MinInt16), math.MaxInt16))
	}
	f := t.Filter
	deviation := uint8(min(math.Round(math.Sqrt(f.InverseDepthVariance)/deviationUnit), math.MaxUint8))
	return landmark{t.Fruit.ID, units(f.At.X), units(f.At.Y), max(1, units(t.Size)), units(f.InverseDepth), deviation, t.Embedding.Signature()}
}

func (l landmark) size() float64 { return float64(l.Size) * lengthUnit }

func (l landmark) filter() kalman.Filter {
	return kalman.Filter{
		At:                   geometry.Point{X: float64(l.X), Y: float64(l.Y)}.Times(lengthUnit),
		InverseDepth:         float64(l.InverseDepth) * lengthUnit,
		Covariance:           kalman.Isotropic(geometry.Square(1.5 * frame.BoxJitter * l.size())),
		InverseDepthVariance: geometry.Square(float64(l.Deviation)*deviationUnit) + geometry.Square(inverseDepthShift),
	}
}

func NewMap() *Map {
	return &Map{fruit: map[uint32]*verdict.Fruit{}, index: map[uint32][]address{}, unsaved: map[uint32]bool{}}
}

// Extend makes a keyframe of the last frame's tracks before the camera moves on by travel, if one is due or the
// fruit cannot be followed, and if the map lacks any of it.
func (m *Map) Extend(tracks []*associate.Track, travel float64, followed bool) {
	if m.unmapped += travel; m.unmapped < keyframeSpacing && followed && len(m.keyframes) > 0 {
		return
	}
	tracks = slices.DeleteFunc(slices.Clone(tracks), func(t *associate.Track) bool {
		return !t.Placed() || !t.Fruit.Plausible() || len(t.Fruit.Keyframes) > 0 && t.Lost()
	})
	if !slices.ContainsFunc(tracks, func(t *associate.Track) bool { return len(t.Fruit.Keyframes) < 2 }) {
		return
	}
	number, k := uint32(len(m.keyframes)), make(keyframe, len(tracks))
	for i, t := range tracks {
		t.Fruit.AddKeyframes(number)
		m.Put(t.Fruit)
		k[i] = landmarkOf(t)
	}
	m.add(k)
	m.offsets, m.unmapped = append(m.offsets, offset{Keyframe: number}), travel
}

func (m *Map) add(k keyframe) {
	for i, l := range k {
		for key := range l.Signature.Keys {
			m.index[key] = append(m.index[key], address{uint32(len(m.keyframes)), uint32(i)})
		}
	}
	m.keyframes = append(m.keyframes, k)
}

func (m *Map) Put(f verdict.Fruit) { m.fruit[f.ID], m.unsaved[f.ID] = &f, true }

// Redirect leads an identity, if it is on the map, to the record that it was merged into.
func (m *Map) Redirect(id uint32, into *verdict.Fruit) {
	if m.fruit[id] != nil {
		m.Put(*into)
		m.Put(verdict.Fruit{ID: id, Into: into.ID})
	}
}

// Find returns the record that an identity on the map has ended up in.
func (m *Map) Find(id uint32) *verdict.Fruit {
	f := m.fruit[id]
	for f.Into != 0 {
		f = m.fruit[f.Into]
	}
	return f
}
