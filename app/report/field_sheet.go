package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"bushel/internal/files/table"
	"bushel/schemas"
)

//go:embed field_sheet.html
var fieldSheetTemplate string

// Cautions are what the pilot must know of a plan's missions.
func Cautions(plan *schemas.Itinerary) []string {
	length, rig := measuresOf(plan.Units).Length, plan.Rig
	cautions := []string{
		"No mission from bushel has been flown by a real drone. Check each on the map, and fly it in sight, ready to take over.",
		"Terrain, wires and nets are unknown, as are poles and windbreaks. Passes along a block's edge may lie outside it.",
		fmt.Sprintf("Heights are above the take-off point, and keep %s over trees of %s only where the ground is level with it. "+
			"Take off in the block; on a slope, have the app follow the terrain.", length.Exact(rig.ClearanceM), length.Exact(rig.CanopyM)),
		"After importing into Litchi, set the heading mode to Custom, the path mode to Straight Lines, and the finish action to RTH. Its CSV cannot hold them.",
	}
	if rig.Alleys {
		cautions = slices.Insert(cautions, 2, "Passes are in the alleys, below the treetops, and only transit has that clearance. "+
			"Plain GPS can be out by more than the room there: fly them only with RTK, on rows that were surveyed with it.")
	}
	return cautions
}

// promise says what a plan is for and what it takes.
func promise(plan *schemas.Itinerary) []string {
	lines := []string{fmt.Sprintf("Film %s from both sides, and count %s by hand: the 95 %% interval of the whole crop's fruit should then be within %g %%.",
		counted(len(plan.Stretches), "stretch", "stretches"), counted(len(plan.Panels), "panel", "panels"), plan.Expected)}
	if plan.Extends {
		lines = append(lines, fmt.Sprintf("This adds to the survey %q. Flights over a week after that must be moved into it.", plan.Earlier))
	} else if plan.Earlier != "" {
		lines = append(lines, fmt.Sprintf("It is weighted by the survey %q.", plan.Earlier))
	}
	if plan.Expected > plan.Within || plan.BlockWithin > 0 && slices.ContainsFunc(plan.Blocks, func(b schemas.BlockDesign) bool { return b.Expected > plan.BlockWithin }) {
		lines = append(lines, "That falls short of what was asked: there are too few trees for more panels.")
	}
	return append(lines, fmt.Sprintf("It takes %.0f minutes in the air, %s and %.1f GB.", math.Ceil(plan.Minutes), counted(plan.Batteries, "battery", "batteries"), plan.Gigabytes))
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return whole(n) + " " + many
}

func assumptions(plan *schemas.Itinerary) string {
	m, rig := measuresOf(plan.Units), plan.Rig
	return fmt.Sprintf("It assumes fruit of %s, video %g px wide at %g Mbit/s through a %g mm lens, transit at %s/s and a height of %s, and %g minutes from a battery.",
		m.Diameter.Exact(rig.FruitMM), rig.Pixels, rig.Megabits, rig.Lens, m.Length.Exact(rig.TransitSpeed), m.Length.Exact(rig.TransitM), rig.BatteryMinutes)
}

// PlanText gives a plan for people.
func PlanText(plan *schemas.Itinerary) string {
	length := measuresOf(plan.Units).Length
	blocks, missions := []string{"BLOCK\tSTRETCHES\tPANELS\tWITHIN"}, []string{"MISSION\tBATTERY\tMINUTES\tGB\tPASSES\tHEIGHT\tOFFSET\tPITCH\tSPEED\tFRUIT"}
	for _, b := range plan.Blocks {
		blocks = append(blocks, fmt.Sprintf("%s\t%d\t%d\t%.0f %%", line(b.Name), b.Stretches, b.Panels, b.Expected))
	}
	for _, m := range plan.Missions {
		missions = append(missions, fmt.Sprintf("%s\t%d\t%.1f\t%.1f\t%d\t%s\t%s\t%g°\t%s/s\t%g px",
			m.Name, m.Battery, m.Minutes, m.Gigabytes, m.Passes, length.Exact(m.HeightM), length.Exact(m.OffsetM), m.PitchDegrees, length.Exact(m.SpeedMPS), m.FruitPixels))
	}
	text := table.Align(blocks) + "\n"
	if len(plan.Missions) > 0 {
		text += table.Align(missions) + "\n"
	}
	sentences := append(promise(plan), assumptions(plan))
	if plan.Next != "" && !plan.Extends {
		sentences = append(sentences, fmt.Sprintf("That is a new survey. Of %q itself: %s", plan.Earlier, plan.Next))
	}
	for _, sentence := range slices.Concat(sentences, []string{""}, plan.Cautions) {
		text += line(sentence) + "\n"
	}
	return text
}

// FieldSheet writes a plan as one printable page.
func FieldSheet(w io.Writer, plan *schemas.Itinerary) error {
	t, err := template.New("sheet").Funcs(template.FuncMap{
		"length": func() unit { return measuresOf(plan.Units).Length }, "promise": promise, "assumptions": assumptions,
		"tape": func(metres float64) string { return fmt.Sprint(onTape(metres, plan.Units)) },
		"passesOf": func(m schemas.Mission) []schemas.PlannedPass {
			first := slices.IndexFunc(plan.Passes, func(p schemas.PlannedPass) bool { return p.Mission == m.Name })
			return plan.Passes[first:][:m.Passes]
		},
	}).Parse(fieldSheetTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, plan)
}

func onTape(metres float64, units schemas.Units) float64 {
	return math.Round(100*metres/measuresOf(units).Length.size) / 100
}

// BlankCounts writes a plan's panels as a sheet of hand counts, whose dates and fruit are to be filled in.
func BlankCounts(w io.Writer, plan *schemas.Itinerary) error {
	symbol := measuresOf(plan.Units).Length.Symbol
	tree := func(number int) any { return known(float64(number)) }
	return writeCSV(w, sheet{strings.Fields("block row from_" + symbol + " to_" + symbol + " from_tree to_tree date fruit"), func(yield func(record) bool) {
		for _, p := range plan.Panels {
			if !yield(record{values: []any{p.Block, p.Row, onTape(p.FromM, plan.Units), onTape(p.ToM, plan.Units), tree(p.FromTree), tree(p.ToTree), nil, nil}}) {
				return
			}
		}
	}})
}

// progress says what a survey's plan still needs. It is empty without one.
func progress(p *schemas.Progress) string {
	if p == nil {
		return ""
	} else if p.PassesLeft+len(p.PanelsLeft) == 0 {
		return fmt.Sprintf("The plan for %g %% is complete.", p.Within)
	}
	return fmt.Sprintf("The plan for %g %% still needs %d of its %s flown, and %d of its %s counted.",
		p.Within, p.PassesLeft, counted(p.Passes, "pass", "passes"), len(p.PanelsLeft), counted(p.Panels, "panel", "panels"))
}
