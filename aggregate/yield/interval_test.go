package yield_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// season makes up a block's year by other laws than the forecast's: fruit grows along a logistic curve, its mass is that
// of a ball, and the cameras and the weather err alike in all blocks.
type season struct {
	*rand.Rand
	plan            *orchard.Plan
	flights         []Recorded
	camera, weather float64
}

func (s *season) around(sigma float64) float64 { return math.Exp(sigma * s.NormFloat64()) }

// grow flies a block before thinning and again some weeks before picking, and returns its tonnes.
func (s *season) grow(t *testing.T, field Field) (tonnes float64) {
	const variation = 0.09
	picking := on("09-10").AddDate(0, 0, s.IntN(40))
	finalMM, halfDays, tempo, density := 74*s.around(0.06), 100+20*s.Float64(), 40*s.around(0.15), 0.88e-3*s.around(0.03)
	logistic := func(daysBefore float64) float64 { return 1 / (1 + math.Exp((daysBefore-halfDays)/tempo)) }
	meanMM := func(daysBefore int) float64 { return finalMM * logistic(float64(daysBefore)) / logistic(0) }
	grams := func(mm float64) float64 { return density * math.Pi / 6 * mm * mm * mm }
	must(t, s.plan.SetHarvest(field.Name, orchard.Settings{PickingDate: new(schemas.DayOf(picking))}, time.Time{}))

	for survey, daysBefore := range []int{75, 14 + s.IntN(30)} {
		began := picking.AddDate(0, 0, -daysBefore)
		field.FruitPerM, field.Seed = []float64{9, 6}[survey], s.Uint64()
		field.DiameterMM, field.DiameterCV = meanMM(daysBefore)*s.camera*s.around(0.01), variation
		trees, rows := field.Plant(), s.Perm(field.Rows)[:1+3*survey]
		for i, row := range rows {
			for n, side := range Sides(row+1, row+1) {
				s.flights = append(s.flights, trees.Fly(FlightSpec{
					ID: fmt.Sprint(len(s.flights)), Path: trees.Whole(side), Began: began.Add(time.Duration(2*i+n) * time.Hour), Seed: s.Uint64(), GPSErrorM: 0.7, Depths: true,
				}))
			}
		}
		record := in(field.Name, schemas.DayOf(began))
		sample, weight := orchard.SizeSample{Record: record}, orchard.Weight{Record: record, Fruit: 50}
		for range weight.Fruit {
			sample.DiametersMM = append(sample.DiametersMM, meanMM(daysBefore)*(1+variation*s.NormFloat64()))
			weight.MassKG += grams(meanMM(daysBefore)*(1+variation*s.NormFloat64())) / 1000
		}
		switch s.IntN(3) {
		case 1:
			must(t, s.plan.AddSizes([]orchard.SizeSample{sample}, began))
		case 2:
			must(t, s.plan.AddWeights([]orchard.Weight{weight}, began))
		}
		if survey == 1 {
			fruit := s.countByHand(t, trees, rows, record)
			tonnes = fruit * grams(finalMM*math.Pow(s.weather, float64(daysBefore)/42)) * (1 + 3*variation*variation) / 1e6
		}
	}
	return tonnes
}

// countByHand hides some of each tree's fruit from the cameras, counts a panel in each of some rows, and returns all the fruit.
func (s *season) countByHand(t *testing.T, trees *Field, rows []int, record orchard.Record) (all float64) {
	for row := range trees.Rows {
		from, counted := s.IntN(int(trees.LengthM)-4), 0.0
		for tree := range int(trees.LengthM) {
			fruit := float64(trees.Count(float64(tree), float64(tree+1), Sides(row+1, row+1)...)) * (1.1 + 0.8*s.Float64())
			if all += fruit; from <= tree && tree < from+5 {
				counted += fruit
			}
		}
		if slices.Contains(rows, row) {
			panel := orchard.Panel{Record: record, Row: fmt.Sprint(row + 1), FromM: float64(from), ToM: float64(from + 5), Fruit: int(counted + 0.5)}
			must(t, s.plan.AddPanels([]orchard.Panel{panel}, record.Date.Time()))
		}
	}
	return all
}

// This goes all the way from tallies. Packages estimate and sizing try many more kinds of orchard.
func TestTheIntervalOfTonnesHoldsTheTruthOverAThousandSeasons(t *testing.T) {
	const seasons = 1000
	var held [2]int
	for seed := range uint64(seasons) {
		fields := []*Field{{Name: "Early", Rows: 6, LengthM: 20, SpacingM: 4.5}, {Name: "Late", Rows: 6, LengthM: 20, SpacingM: 4.5, OffsetM: 60}}
		s := &season{Rand: rand.New(rand.NewPCG(seed, 3)), plan: Plan(fields...)}
		s.camera, s.weather = s.around(0.025), s.around(0.015)
		early, late := s.grow(t, *fields[0]), s.grow(t, *fields[1])
		f, err := ledgerOf(s.plan, s.flights...).Totals("")
		must(t, err)
		for i, y := range []schemas.Yield{f.Blocks[0].Yield, f.Survey.Yield} {
			if truth := early + float64(i)*late; y.TonnesLow <= truth && truth <= y.TonnesHigh {
				held[i]++
			}
		}
	}
	if t.Logf("a block's tonnes were held %d times in %d, and the orchard's %d", held[0], seasons, held[1]); min(held[0], held[1]) < 920 || max(held[0], held[1]) > 980 {
		t.Error("that is outside 92 to 98 %")
	}
}
