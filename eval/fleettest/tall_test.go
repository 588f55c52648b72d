package fleettest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"bushel/eval/sim"
	. "bushel/internal/server/servertest"
)

// tallRow is a row whose fruit takes two pictures from the middle of the alley, at lowM and at highM.
type tallRow struct{ *sim.Orchard }

const lowM, highM, middleM = 1.3, 2.45, 1.9

func newTallRow(seed uint64, trees int) tallRow {
	return tallRow{sim.NewOrchard(sim.Layout{Seed: seed, Rows: 1, Trees: trees, TreeHeightM: 3.3, FruitPerTree: 90})}
}

// pass flies the row's right side, from its start if forwards is 1 and from its end if it is -1.
func (r tallRow) pass(heightM, pitchDegrees, forwards float64) sim.Path {
	halfM := r.LengthM() / 2
	path := sim.Vantage{HeightM: heightM}.Pass(sim.RowSide{Row: 1, Side: sim.Right}, 2, halfM-forwards*(halfM+sim.HeadlandM), halfM+forwards*(halfM+sim.HeadlandM))
	path[0].PitchDegrees, path[1].PitchDegrees = pitchDegrees, pitchDegrees
	return path
}

func (r tallRow) flight(path sim.Path) sim.Flight {
	flight := sim.NewFlight(r.Orchard, path)
	flight.Width, flight.Height, flight.FPS = 640, 360, 10
	return flight
}

// whole has a picture that is high enough for the trees, with the same pixels on each fruit.
func (r tallRow) whole() sim.Flight {
	flight := r.flight(r.pass(middleM, 0, 1))
	flight.Height = 640
	return flight
}

// forecastOf counts a card on which any second flight took off lower, so that its heights are 0.6 m too great.
func forecastOf(t testing.TB, flights ...sim.Flight) (counted forecast) {
	card, orchard := cardOf(t, flights...)
	if path := filepath.Join(card, "DJI_0002.SRT"); len(flights) > 1 {
		cues, err := os.ReadFile(path)
		Must(t, err)
		Must(t, os.Remove(path)) // a link to the shared recording
		Must(t, os.WriteFile(path, regexp.MustCompile(`rel_alt: \S+`).ReplaceAllFunc(cues, func(tag []byte) []byte {
			heightM, err := strconv.ParseFloat(strings.Fields(string(tag))[1], 64)
			Must(t, err)
			return fmt.Appendf(nil, "rel_alt: %.1f", heightM+0.6)
		}), 0o666))
	}
	Must(t, programs.Try(t, &counted, "count", card, "--orchard", orchard))
	return counted
}

func TestALowAndAHighPassOnFilmCountAsAWholeOne(t *testing.T) {
	row := newTallRow(1, 5)
	whole, both := forecastOf(t, row.whole()), forecastOf(t, row.flight(row.pass(lowM, 0, 1)), row.flight(row.pass(highM, 0, -1)))
	if got, want := both.Orchard.Visible, whole.Orchard.Visible; math.Abs(float64(got-want)) > 0.02*float64(want) || want < 220 {
		t.Errorf("%d visible, and %d in a whole pass: %+v", got, want, both.Placement)
	}
	if notes := strings.Join(both.Notes, " "); strings.Contains(notes, "runs out") {
		t.Error(notes)
	}
}

// BenchmarkTallTrees counts each way of flying two bands over three rows, against a whole pass. It gives figures in docs/accuracy.md.
func BenchmarkTallTrees(b *testing.B) {
	for seed := range uint64(3) {
		row := newTallRow(2+seed, 10)
		whole := forecastOf(b, row.whole()).Orchard.Visible
		low, high, down, up := row.pass(lowM, 0, 1), row.pass(highM, 0, -1), row.pass(middleM, -16, 1), row.pass(middleM, 16, -1)
		joined := func(a, b sim.Path) sim.Flight {
			return row.flight(a.To(b[0].Pose, 1).Along(b[1].Target, b[1].Pose, 2))
		}
		for _, way := range []struct {
			name    string
			flights []sim.Flight
		}{
			{"two flights", []sim.Flight{row.flight(low), row.flight(high)}},
			{"one flight", []sim.Flight{joined(low, high)}},
			{"two flights, tilted", []sim.Flight{row.flight(down), row.flight(up)}},
			{"one flight, tilted", []sim.Flight{joined(down, up)}},
		} {
			counted := forecastOf(b, way.flights...)
			fmt.Printf("row %d, %s: %d for %d (%+.1f %%)\n", seed, way.name, counted.Orchard.Visible, whole, 100*float64(counted.Orchard.Visible-whole)/float64(whole))
		}
	}
}
