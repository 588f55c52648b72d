package tracker

import (
	"fmt"
	"testing"

	"bushel/schemas"
)

func TestWindfallsAreKeptApartByTheirLatestVerdict(t *testing.T) {
	onFrame := func(frame uint32, identities ...uint32) (observations []*schemas.Observation) {
		for _, id := range identities {
			observations = append(observations, &schemas.Observation{Frame: frame, Fruit: id, Box: &schemas.Box{Left: float32(id)}})
		}
		return observations
	}
	var counted Counted
	counted.Add(&schemas.Tracks{Observations: onFrame(0, 11, 12, 13, 14, 15)}, &schemas.Tally{Changed: []*schemas.Fruit{
		{Id: 11, Counted: true}, {Id: 12, Windfall: true}, {Id: 13, Windfall: true}, {Id: 14, Windfall: true},
	}})
	counted.Add(&schemas.Tracks{Observations: onFrame(1, 16), Merges: []*schemas.Merge{{From: 16, Into: 14}}}, &schemas.Tally{Changed: []*schemas.Fruit{
		{Id: 11, Windfall: true}, {Id: 12, Counted: true}, {Id: 13},
	}})
	describe := func(observations []*schemas.Observation) (text string) {
		for _, s := range observations {
			text += fmt.Sprintf("%v is %d; ", s.Box.Left, s.Fruit)
		}
		return text
	}
	if fruit, windfalls := describe(counted.Observations()), describe(counted.Windfalls()); fruit != "12 is 1; " || windfalls != "11 is 1; 14 is 2; 16 is 2; " {
		t.Errorf("the fruit is %q, and the windfalls are %q", fruit, windfalls)
	}
}
