package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"

	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// redrawn is the greatest ratio of areas at which a block of another name, in the same place, is the same block.
const redrawn = 1.25

// Outcomes lists a running system's issued forecasts by season, each beside what has been picked. Season 0 takes all.
func Outcomes(ctx context.Context, b *bus.Bus, id string, season int) ([]schemas.Outcome, error) {
	heads, err := farm.IssuedHeads(ctx, b, id)
	outcomes := []schemas.Outcome{}
	var blocks []schemas.BlockYield
	for i, head := range heads {
		if season != 0 && head.Season != season {
			continue
		}
		if i == 0 || head.Season != heads[i-1].Season {
			if blocks, err = pickedBlocks(ctx, b, id, head.Season); err != nil {
				return nil, err
			}
		}
		outcomes = append(outcomes, Compare(head, blocks))
	}
	return outcomes, err
}

// Outcome sets one issued forecast beside what has been picked.
func Outcome(ctx context.Context, b *bus.Bus, id string, issued *farm.Issued) (schemas.Outcome, error) {
	blocks, err := pickedBlocks(ctx, b, id, issued.Season)
	return Compare(issued.Head(), blocks), err
}

// pickedBlocks gives today's blocks with what was picked from them in a season.
func pickedBlocks(ctx context.Context, b *bus.Bus, id string, season int) ([]schemas.BlockYield, error) {
	r, err := Survey(ctx, b, id, "")
	if err != nil {
		return nil, err
	}
	for _, survey := range slices.Backward(r.Surveys) {
		if survey.Season == season && survey.Current {
			return r.Blocks, nil
		} else if survey.Season == season {
			if r, err = Survey(ctx, b, id, survey.Name); err != nil {
				return nil, err
			}
			return r.Blocks, nil
		}
	}
	return nil, nil
}

// CompareByPlan sets a forecast beside a plan's picks, without any flight. Those without a date are of its season.
func CompareByPlan(issued *farm.Issued, plan *orchard.Plan) schemas.Outcome {
	var blocks []schemas.BlockYield
	for b, areaHa := range orchard.NewGround(plan.Orchard).AreasHa {
		block := plan.Orchard.Blocks[b]
		y := schemas.BlockYield{Name: block.Name, Outline: coordinates(block.Outline), Yield: schemas.Yield{AreaHa: areaHa}}
		binT := plan.HarvestOf(block.Name, issued.Season, time.Time{}).BinKG / 1000
		for _, p := range plan.Picked {
			if p.Block == block.Name && (p.Date == "" || plan.Orchard.Season(p.Date) == issued.Season) {
				y.PickedBins, y.PickedTonnes = y.PickedBins+cmp.Or(p.Bins, p.Tonnes/binT), y.PickedTonnes+cmp.Or(p.Tonnes, p.Bins*binT)
			}
		}
		blocks = append(blocks, y)
	}
	return Compare(issued.Head(), blocks)
}

// Compare sets a forecast beside today's blocks, of which only those that have been picked count.
func Compare(head farm.IssuedHead, blocks []schemas.BlockYield) schemas.Outcome {
	o := schemas.Outcome{
		Issue: head.Issue, Tonnes: head.Total.Tonnes, TonnesLow: head.Total.TonnesLow, TonnesHigh: head.Total.TonnesHigh, Bins: head.Total.Bins,
		Blocks: []schemas.Comparison{},
	}
	var total schemas.Comparison
	var picked []farm.IssuedBlock
	compared := make([]bool, len(blocks))
	for i, b := range match(head.Blocks, blocks) {
		issued := head.Blocks[i]
		switch {
		case issued.Coverage == 0 && issued.Tonnes == 0: // it had no figure
			continue
		case b < 0:
			o.Unpicked = append(o.Unpicked, issued.Name)
			continue
		case blocks[b].PickedTonnes == 0:
			o.Unpicked = append(o.Unpicked, blocks[b].Name)
			continue
		}
		c := schemas.Comparison{
			Block: blocks[b].Name, Tonnes: issued.Tonnes, TonnesLow: issued.TonnesLow, TonnesHigh: issued.TonnesHigh, Bins: issued.Bins,
			PickedTonnes: blocks[b].PickedTonnes, PickedBins: blocks[b].PickedBins,
		}
		if issued.Name != c.Block {
			c.IssuedAs = issued.Name
		}
		o.Blocks, picked, compared[b] = append(o.Blocks, judged(c)), append(picked, issued), true
		total.Tonnes, total.Bins = total.Tonnes+c.Tonnes, total.Bins+c.Bins
		total.PickedTonnes, total.PickedBins = total.PickedTonnes+c.PickedTonnes, total.PickedBins+c.PickedBins
	}
	for b, block := range blocks {
		if block.PickedTonnes > 0 && !compared[b] {
			o.Unforecast = append(o.Unforecast, block.Name)
		}
	}
	if len(picked) > 0 {
		total.TonnesLow = total.Tonnes - margin(head, picked, func(y schemas.Yield) float64 { return y.Tonnes - y.TonnesLow })
		total.TonnesHigh = total.Tonnes + margin(head, picked, func(y schemas.Yield) float64 { return y.TonnesHigh - y.Tonnes })
		o.Total = new(judged(total))
	}
	return o
}

func judged(c schemas.Comparison) schemas.Comparison {
	c.Error, c.Held = c.Tonnes/c.PickedTonnes-1, c.TonnesLow <= c.PickedTonnes && c.PickedTonnes <= c.TonnesHigh
	for _, value := range []*float64{&c.Tonnes, &c.TonnesLow, &c.TonnesHigh, &c.Bins, &c.PickedTonnes, &c.PickedBins, &c.Error} {
		*value = math.Round(1e4**value) / 1e4
	}
	return c
}

// margin gives one side of the interval of some blocks' sum. Their errors are taken to share one correlation: that which
// makes all the blocks' intervals add up to the total's.
func margin(head farm.IssuedHead, some []farm.IssuedBlock, of func(schemas.Yield) float64) float64 {
	moments := func(blocks []farm.IssuedBlock) (own, shared float64) {
		sum := 0.0
		for _, block := range blocks {
			sum, own = sum+of(block.Yield), own+of(block.Yield)*of(block.Yield)
		}
		return own, sum*sum - own
	}
	allOwn, allShared := moments(head.Blocks)
	own, shared := moments(some)
	if own == allOwn {
		return of(head.Total)
	} else if allShared <= 0 {
		return math.Sqrt(own)
	}
	return math.Sqrt(own + shared*min(max((of(head.Total)*of(head.Total)-allOwn)/allShared, 0), 1))
}

// match finds each issued block among today's, or gives -1. The ground goes before the name, since names can be swapped.
func match(issued []farm.IssuedBlock, blocks []schemas.BlockYield) []int {
	found, taken := slices.Repeat([]int{-1}, len(issued)), make([]bool, len(blocks))
	sameGround := func(was farm.IssuedBlock, is schemas.BlockYield) bool {
		return max(was.AreaHa, is.AreaHa) <= redrawn*min(was.AreaHa, is.AreaHa) && contains(is.Outline, was.At)
	}
	sameName := func(was farm.IssuedBlock, is schemas.BlockYield) bool { return was.Name == is.Name }
	both := func(was farm.IssuedBlock, is schemas.BlockYield) bool {
		return sameName(was, is) && sameGround(was, is)
	}
	for _, same := range []func(farm.IssuedBlock, schemas.BlockYield) bool{both, sameGround, sameName} {
		for i := range issued {
			for b := 0; b < len(blocks) && found[i] < 0; b++ {
				if !taken[b] && same(issued[i], blocks[b]) {
					found[i], taken[b] = b, true
				}
			}
		}
	}
	return found
}

func contains(outline [][][][2]float64, point orb.Point) bool {
	return slices.ContainsFunc(outline, func(rings [][][2]float64) bool {
		polygon := make(orb.Polygon, len(rings))
		for i, ring := range rings {
			for _, corner := range ring {
				polygon[i] = append(polygon[i], corner)
			}
		}
		return planar.PolygonContains(polygon, point)
	})
}

func coordinates(outline orb.MultiPolygon) [][][][2]float64 {
	polygons := make([][][][2]float64, len(outline))
	for p, polygon := range outline {
		polygons[p] = make([][][2]float64, len(polygon))
		for r, ring := range polygon {
			for _, corner := range ring {
				polygons[p][r] = append(polygons[p][r], corner)
			}
		}
	}
	return polygons
}
