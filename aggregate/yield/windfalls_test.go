package yield_test

import (
	"fmt"
	"reflect"
	"testing"

	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/schemas"
)

func TestWindfallsCountOnceAndInNoOtherFigure(t *testing.T) {
	layout := tall(1)
	layout.WindfallsPerM = 5
	field := layout.Plant()
	low, high := field.Band(left(2), -2, 32, 1.1, 0), field.Band(left(2), 32, -2, 2.5, 0)
	for name, paths := range map[string][]sim.Path{
		"one pass": {low}, "three": {low, low, low}, "low, then high": {low, high}, "high, then low": {high, low},
		"there and back": {joined(low, field.Band(left(2), 32, -2, 1.1, 0))}, "down and back": {joined(high, low)},
	} {
		var flights []Recorded
		for i, path := range paths {
			flights = append(flights, field.Fly(FlightSpec{ID: fmt.Sprint(i), Path: path, Began: after(3 * i), Seed: uint64(i), GPSErrorM: 0.7, Revisits: true}))
		}
		f := current(t, Plan(field), flights...)
		if rows := f.Blocks[0].Rows; f.Survey.Windfalls != 150 || f.Blocks[0].Windfalls != 150 || rows[1].Windfalls != 150 || rows[0].Windfalls != 0 {
			t.Errorf("%s: %d windfalls in the orchard, %d in the block and %d in the row", name, f.Survey.Windfalls, f.Blocks[0].Windfalls, rows[1].Windfalls)
		}
		for _, r := range flights {
			for _, tally := range r.Tallies {
				for _, one := range append(tally.Changed, tally.Revisited...) {
					one.Windfall = false
				}
			}
		}
		if f.Survey.Windfalls = 0; !reflect.DeepEqual(current(t, Plan(field), flights...).Survey, f.Survey) {
			t.Errorf("%s: windfalls change %+v", name, f.Survey)
		}
	}
}

func TestALaterRecordMovesAFruitToTheGroundOrBack(t *testing.T) {
	field := north()
	r, all := field.Fly(FlightSpec{ID: "flight", Path: field.Whole(left(1))}), field.Count(0, 40, left(1))
	first, second, last := r.Tallies[5].Changed[0], r.Tallies[5].Changed[1], r.Tallies[len(r.Tallies)-1]
	r.Tallies[9].Revisited = []*schemas.Fruit{{Id: first.Id, Counted: true, TimeMs: 9000}}
	second.Counted, second.Windfall = false, true
	last.Changed = append(last.Changed, &schemas.Fruit{Id: first.Id, Windfall: true, TimeMs: first.TimeMs})
	if y := current(t, Plan(field), r).Survey; y.Windfalls != 2 || y.Visible != all-2 {
		t.Errorf("%d windfalls, and %d visible of %d", y.Windfalls, y.Visible, all)
	}
	last.Changed = append(last.Changed, &schemas.Fruit{Id: second.Id, Counted: true, TimeMs: second.TimeMs})
	if y := current(t, Plan(field), r).Survey; y.Windfalls != 1 || y.Visible != all-1 {
		t.Errorf("with one taken back: %d windfalls, and %d visible of %d", y.Windfalls, y.Visible, all)
	}
}
