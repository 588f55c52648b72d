package place_test

import (
	"math/rand/v2"
	"testing"

	"bushel/aggregate/place"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

func TestEachFruitIsSortedOnceHoweverOftenItIsSeen(t *testing.T) {
	usedAgain, usedLater := 0, 0
	for seed := range uint64(16) {
		s, random := newSite(Field{Seed: seed, TallerM: 1}), rand.New(rand.NewPCG(seed, 0))
		sides := Sides(1, 4)
		_, path := s.Mission(append(sides[:4:4], sides[random.IntN(8)], sides[2+random.IntN(2)]))
		for _, heightM := range []float64{1.6, 2.9} {
			band := s.Band(sides[5], -2, 42, heightM, 0)
			path = path.To(band[0].Pose, 3).To(band[len(band)-1].Pose, 2)
		}
		r := s.Fly(FlightSpec{Path: path, Seed: seed, GPSErrorM: 1, PictureHeight: 0.75, Depths: true, Revisits: seed%8 > 0})
		switch last := r.Tallies[len(r.Tallies)-1]; seed % 4 {
		case 1: // telemetry starts late
			r.Telemetry.Fixes = r.Telemetry.Fixes[len(r.Telemetry.Fixes)/3:]
		case 2: // the map lacks rows, and the ends of the others
			s.ground = orchard.NewGround(Plan(&Field{Name: "North", Rows: 2, LengthM: 25, SpacingM: 4}).Orchard)
		case 3: // the tracker takes fruit back
			for id := uint32(1); id < last.Count; id += 7 {
				last.Changed = append(last.Changed, &schemas.Fruit{Id: id})
			}
		}
		run, _ := collect(r)
		found := s.find(r)
		placed := place.Choose([]*place.PlacedFlight{found}, s.ground)[0]
		var claims []place.Claim
		for i := range placed {
			if pass := &placed[i]; pass.Row != place.NoRow && random.IntN(5) > 0 {
				if i > 0 && placed[i-1].Row == pass.Row && placed[i-1].Side == pass.Side {
					if seam := placed[i-1].Seams(pass)[place.Top]; len(seam.Spans) > 0 {
						pass = seam.Theirs(pass)
					}
				}
				cutM := 1 + 20*random.Float64()
				claims = append(claims, place.Claim{Pass: pass, ToM: cutM}, place.Claim{Pass: pass, FromM: cutM + 2*float64(random.IntN(2)), ToM: 40})
			}
		}
		used, visible := map[uint32]bool{}, 0
		for _, c := range claims {
			for one := range c.Pass.Fruit(c.FromM, c.ToM) {
				if visible++; seed%4 != 3 || one.ID%7 != 1 || one.ID == r.Tallies[len(r.Tallies)-1].Count {
					used[one.ID] = true
				}
			}
		}
		u := found.Uses(placed, claims)
		if u.Used != len(used) || u.Used+u.UsedAgain != visible || u.Used+u.Repeated+u.Transit+u.Unplaced != run.Count() ||
			min(u.Repeated, u.Transit, u.Unplaced) < 0 || u.Transit > found.Transit || (u.Why == "") != (u.Unplaced == 0) {
			t.Errorf("seed %d: %+v, where %d of %d fruit are used %d times", seed, u, len(used), run.Count(), visible)
		}
		// With no claim, all that the passes saw on rows is repeated.
		onRows := map[uint32]bool{}
		for i := range placed {
			if placed[i].Row != place.NoRow {
				for one := range placed[i].Fruit(0, 40) {
					onRows[one.ID] = true
				}
			}
		}
		if none := found.Uses(placed, nil); seed%4 != 3 && (none.Repeated < len(onRows) || none.Repeated != u.Repeated+u.Used) {
			t.Errorf("seed %d: %+v without claims and %+v with them, where the rows show %d", seed, none, u, len(onRows))
		}
		usedAgain, usedLater = usedAgain+u.UsedAgain, usedLater+found.Transit-u.Transit
	}
	if usedAgain == 0 || usedLater == 0 {
		t.Errorf("%d fruit were used again, and %d after transit", usedAgain, usedLater)
	}
}
