package forecast

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"bushel/aggregate/yield"
	"bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// sideBySide gives blocks that are squares in a line, and a forecast of 100 ± 10 t for each and ± margin for all.
func sideBySide(margin float64, names ...string) (head farm.IssuedHead, blocks []schemas.BlockYield) {
	for i, name := range names {
		x, y := float64(i), schemas.Yield{Coverage: 1, AreaHa: 1, Tonnes: 100, TonnesLow: 90, TonnesHigh: 110}
		head.Blocks = append(head.Blocks, farm.IssuedBlock{Name: name, At: [2]float64{x + 0.5, 0.5}, Yield: y})
		blocks = append(blocks, schemas.BlockYield{Name: name, Yield: y, Outline: [][][][2]float64{{{{x, 0}, {x + 1, 0}, {x + 1, 1}, {x, 1}, {x, 0}}}}})
		head.Total.Tonnes += 100
	}
	head.Total.TonnesLow, head.Total.TonnesHigh = head.Total.Tonnes-margin, head.Total.Tonnes+margin
	return head, blocks
}

func TestThePickedBlocksIntervalSharesWhatTheTotalsDoes(t *testing.T) {
	for _, c := range []struct {
		total  float64
		picked int
		want   float64
	}{{20, 2, 10 * math.Sqrt2}, {40, 2, 20}, {30, 1, 10}, {30, 4, 30}} {
		head, blocks := sideBySide(c.total, "A", "B", "C", "D")
		for b := range c.picked {
			blocks[b].PickedTonnes = 92
		}
		got := Compare(head, blocks)
		if total := got.Total; math.Abs(total.TonnesHigh-total.Tonnes-c.want) > 0.001 || total.Error != 0.087 || len(got.Unpicked) != 4-c.picked ||
			total.Held != (8*float64(c.picked) <= c.want) {
			t.Errorf("%+v gave %+v", c, total)
		}
	}
}

func TestABlockIsKnownByItsGroundAndThenByItsName(t *testing.T) {
	head, blocks := sideBySide(30, "A", "B", "Moved", "Split", "Missing")
	head.Blocks[4].Yield = schemas.Yield{AreaHa: 1, MissingHa: 1}
	blocks[0].Name, blocks[1].Name, blocks[2].Outline = "B", "A", nil
	blocks[3].Name, blocks[3].AreaHa = "Half", 0.5
	for b := range blocks {
		blocks[b].PickedTonnes = 80
	}
	o := Compare(head, blocks)
	var pairs []string
	for _, c := range o.Blocks {
		pairs = append(pairs, c.IssuedAs+">"+c.Block)
	}
	if got := fmt.Sprint(pairs, o.Unpicked, o.Unforecast, o.Total.Error, o.Total.Held); got != "[A>B B>A >Moved] [Split] [Half Missing] 0.25 false" {
		t.Errorf("got %s", got)
	}
}

func FuzzReadIssued(f *testing.F) {
	l, plan := yield.NewLedger(), yieldtest.Plan(&yieldtest.Field{Name: "North", Rows: 1, LengthM: 4, SpacingM: 4})
	plan.Picked = []orchard.Picked{{Record: orchard.Record{Block: "North"}, Bins: 2}}
	l.SetPlan(plan)
	forecast, err := l.Forecast("")
	whole, _ := json.Marshal(farm.Issued{Format: 1, Forecast: forecast, Plan: plan, Surveys: []schemas.Survey{{Flights: 1}}})
	if _, readErr := ReadIssued(bytes.NewReader(whole)); err != nil || readErr != nil {
		f.Fatal(err, readErr)
	}
	f.Add(whole)
	for _, key := range []string{"blocks", "rows", "line", "outline"} {
		f.Add(bytes.ReplaceAll(whole, []byte(`"`+key+`"`), []byte(`"other"`)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if issued, err := ReadIssued(bytes.NewReader(data)); err == nil {
			summary := Frozen(issued).Summary()
			summary.Issued = append(summary.Issued, Compare(issued.Head(), issued.Forecast.Blocks), CompareByPlan(issued, issued.Plan))
			if summary.String() == "" {
				t.Error("there is no text")
			}
		}
	})
}

func TestOnlyAnIssuedForecastOfAKnownFormatIsRead(t *testing.T) {
	for text, want := range map[string]string{"block,bins": "not an issued", `{"orchard": {}}`: "not an issued", `{"format": 2, "plan": 7}`: "later bushel"} {
		if _, err := ReadIssued(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
