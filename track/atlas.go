package track

import (
	"math"
	"slices"
)

const (
	// viewSpacing is the travel between views, in picture widths. Neighbouring views must share most of their fruit.
	viewSpacing = 0.3
	// reliefShift is how much a fruit's relief may differ between a view and a frame that is laid over it.
	reliefShift = 0.025
	// viewsPerFruit bounds the views that a fruit leads to.
	viewsPerFruit = 4
)

// atlas is the map of a flight. It has no coordinates, which would drift and would assume a shape for the orchard.
// It is a set of views, each the fruit of one frame as it lay then, and linked by the fruit that they share.
type atlas struct {
	fruit map[uint32]*fruit
	views []view
	index index

	unsaved    map[uint32]bool
	savedViews int
}

// view is the fruit of one frame.
type view []landmark

// landmark is a fruit in a view. Its lengths are in landmarkUnits, to keep checkpoints small.
type landmark struct {
	ID                 uint32
	X, Y, Size, Relief int16
	ReliefDoubt        uint8 // in doubtUnits
	// Signature is its looks from this view's side. From another side it has other leaves around it.
	Signature signature
}

const landmarkUnit, doubtUnit = 1.0 / 8192, 1.0 / 256

func landmarkOf(t *track) landmark {
	units := func(x float64) int16 {
		return int16(min(max(math.Round(x/landmarkUnit), math.MinInt16), math.MaxInt16))
	}
	f := t.Filter
	doubt := uint8(min(math.Round(math.Sqrt(f.ReliefVariance)/doubtUnit), math.MaxUint8))
	return landmark{t.Record.ID, units(f.At.X), units(f.At.Y), max(1, units(t.Size)), units(f.Relief), doubt, t.Look.signature()}
}

func (l landmark) size() float64 { return float64(l.Size) * landmarkUnit }

func (l landmark) filter() filter {
	return filter{
		At: point{X: float64(l.X), Y: float64(l.Y)}.Times(landmarkUnit), AtSpread: round(1.5 * boxJitter * l.size()),
		Relief: float64(l.Relief) * landmarkUnit, ReliefVariance: square(float64(l.ReliefDoubt)*doubtUnit) + square(reliefShift),
	}
}

func newAtlas() *atlas {
	return &atlas{fruit: map[uint32]*fruit{}, index: index{}, unsaved: map[uint32]bool{}}
}

// mapView puts the last frame on the map before the camera moves on by travel, if it is time for a view or the
// fruit is about to be lost, and if the map lacks any of it.
func (t *tracker) mapView(travel float64, followed bool) {
	if t.Unmapped += travel; t.Unmapped < viewSpacing && followed && len(t.atlas.views) > 0 {
		return
	}
	members := slices.DeleteFunc(slices.Clone(t.Tracks), func(track *track) bool {
		return !track.placed() || !track.Record.worthKeeping() || len(track.Record.Views) > 0 && track.astray()
	})
	if !slices.ContainsFunc(members, func(track *track) bool { return len(track.Record.Views) < 2 }) {
		return
	}
	var v view
	for _, track := range members {
		track.Record.addViews(uint32(len(t.atlas.views)))
		t.atlas.put(track.Record)
		v = append(v, landmarkOf(track))
	}
	t.Reckoning = append(t.Reckoning, bearing{View: uint32(len(t.atlas.views))})
	t.atlas.add(v)
	t.Unmapped = travel
}

func (a *atlas) add(v view) {
	for place, l := range v {
		a.index.add(l.Signature, address{uint32(len(a.views)), uint32(place)})
	}
	a.views = append(a.views, v)
}

// addViews keeps a fruit's first views, which join the passes, and its latest, which lead on from this one.
func (f *fruit) addViews(more ...uint32) {
	views := slices.Concat(f.Views, more)
	slices.Sort(views)
	views = slices.Compact(views)
	if extra := len(views) - viewsPerFruit; extra > 0 {
		views = slices.Delete(views, viewsPerFruit/2, viewsPerFruit/2+extra)
	}
	f.Views = views
}

func (a *atlas) put(f fruit) {
	a.fruit[f.ID], a.unsaved[f.ID] = &f, true
}

// find returns the record that an identity on the map has ended up in.
func (a *atlas) find(id uint32) *fruit {
	f := a.fruit[id]
	for f.Into != 0 {
		f = a.fruit[f.Into]
	}
	return f
}

func (a *atlas) markSaved() { a.unsaved, a.savedViews = map[uint32]bool{}, len(a.views) }

func (a *atlas) markAllUnsaved() {
	for id := range a.fruit {
		a.unsaved[id] = true
	}
	a.savedViews = 0
}
