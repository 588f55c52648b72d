package demo

import (
	"fmt"
	"strings"

	"bushel/app/report"
	"bushel/eval/sim"
	"bushel/internal/files/table"
)

// Result is the forecast beside the simulator's truth.
type Result struct {
	*report.Summary
	// FlightSum adds up the flights' own counts, and so has the side that was flown twice in it twice.
	FlightSum int   `json:"flight_sum"`
	Truth     Truth `json:"truth"`
}

// Truth is what only the simulator knows.
type Truth struct {
	// Visible is the fruit that showed on the row sides that were flown, once for each side.
	Visible int `json:"visible"`
	// Fruit is all that hangs on the trees, and Blocks the same by block.
	Fruit  int            `json:"fruit"`
	Blocks map[string]int `json:"blocks"`
}

func compare(r *report.Report, trees *sim.Orchard, flights []*pass) *Result {
	result := &Result{Summary: r.Summary(), Truth: Truth{Fruit: len(trees.Fruit), Blocks: map[string]int{}}}
	for _, use := range r.Flights {
		result.FlightSum += use.Count
	}
	for _, fruit := range trees.Fruit {
		block, _ := blockOf(trees, fruit.Row)
		result.Truth.Blocks[block]++
	}
	shown := map[sim.RowSide]int{}
	for _, f := range flights {
		for _, side := range f.truth.Sides {
			shown[side.RowSide] = max(shown[side.RowSide], len(side.AlongM))
		}
	}
	for _, count := range shown {
		result.Truth.Visible += count
	}
	return result
}

// String gives the forecast, and then how far out it is.
func (r *Result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d flights by %d drones. One row side was flown twice, and the last only in part.\n\n%s\n", len(r.Placement), drones, r.Summary)
	rows := []string{"APPLES\tBUSHEL\tSIMULATOR'S TRUTH\tERROR"}
	row := func(name string, got, truth int) {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%+.1f %%", name, got, truth, 100*(float64(got)/float64(truth)-1)))
	}
	row("visible, each stretch once", r.Orchard.Visible, r.Truth.Visible)
	for _, block := range r.Blocks {
		if truth := r.Truth.Blocks[block.Name]; truth > 0 { // the dashboard can replace the blocks meanwhile
			row("forecast for "+block.Name, block.Fruit, truth)
		}
	}
	row("forecast for the orchard", r.Orchard.Fruit, r.Truth.Fruit)
	text.WriteString(table.Align(rows))
	fmt.Fprintf(&text, "\nAdding up the flights would give %d visible apples.\n", r.FlightSum)
	return text.String() + "Drawn apples prove that the pipeline runs; they are no evidence of accuracy on real trees.\n"
}
