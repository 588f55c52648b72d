package report

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"bushel/internal/files/table"
	"bushel/schemas"
)

const yieldHeading = "VISIBLE\tFLOWN\tFRUIT\t95 % INTERVAL\tPER TREE\tTONNES\tT/HA\tBINS"

// String gives the summary for people.
func (s *Summary) String() string {
	if len(s.Surveys) == 0 {
		return line(s.Orchard.Name) + " has no flights yet.\n"
	}
	rows := []string{"BLOCK\t" + yieldHeading}
	for _, block := range s.Blocks {
		rows = append(rows, line(block.Name)+"\t"+yieldCells(block.Yield))
	}
	if len(s.Blocks) > 1 {
		rows = append(rows, "total\t"+yieldCells(s.Orchard.Yield))
	}
	text := fmt.Sprintf("%s, survey %s: %s, %s\n%s", line(s.Orchard.Name), line(s.Orchard.Survey), calibration(s.Orchard.Yield), mass(s.Orchard.Yield), table.Align(rows))
	if s.Orchard.Windfalls > 0 {
		text += fmt.Sprintf("Windfalls, which are in no other figure: %s.\n", whole(s.Orchard.Windfalls))
	}
	for _, note := range s.Notes {
		text += line(note) + "\n"
	}
	for _, path := range s.Files {
		text += "Wrote " + path + "\n"
	}
	return text
}

// SurveysText sets surveys side by side.
func SurveysText(surveys []schemas.Survey) string {
	if len(surveys) == 0 {
		return "There are no flights yet.\n"
	}
	rows := []string{"SURVEY\tDAYS\tFLIGHTS\t" + yieldHeading + "\t"}
	for _, s := range surveys {
		remarks := calibration(s.Yield)
		if s.Current {
			remarks += ", current"
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%s\t%s", line(s.Name), days(s), s.Flights, yieldCells(s.Yield), remarks))
	}
	return table.Align(rows)
}

// PlacementText says what became of each flight's fruit.
func PlacementText(flights []schemas.FlightUse) string {
	rows := []string{"FLIGHT\tUSED\tREPEATED\tTRANSIT\tUNPLACED\tSHOWS"}
	for _, f := range flights {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%s", f.ID, f.Used, f.Repeated, f.Transit, f.Unplaced, line(shows(f))))
	}
	return table.Align(rows)
}

func yieldCells(y schemas.Yield) string {
	return strings.Join([]string{
		whole(y.Visible), percent(y.Coverage), whole(y.Fruit), whole(y.FruitLow) + " to " + whole(y.FruitHigh),
		figure(y.FruitPerTree), figure(y.Tonnes), figure(y.TonnesPerHa), figure(y.Bins),
	}, "\t")
}

// line keeps a user's text from moving a terminal's cursor.
func line(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}

// shows names a flight's row sides or, if they are many, the first and the last.
func shows(f schemas.FlightUse) string {
	const most = 4
	var sides []string
	for i, p := range f.Passes {
		side := fmt.Sprintf("%s %s", p.Row, p.Side)
		if i == 0 || p.Block != f.Passes[i-1].Block || len(f.Passes) > most {
			side = p.Block + " " + side
		}
		sides = append(sides, side)
	}
	switch {
	case f.Withdrawn:
		return "withdrawn"
	case len(sides) == 0:
		return "-"
	case len(sides) > most:
		return fmt.Sprintf("%d passes, %s to %s", len(sides), sides[0], sides[len(sides)-1])
	}
	return strings.Join(sides, ", ")
}

func calibration(y schemas.Yield) string {
	if !y.Calibrated {
		return "uncalibrated"
	}
	return fmt.Sprintf("calibrated by a factor of %.2f", y.Factor)
}

func mass(y schemas.Yield) string {
	if y.Weighed {
		return fmt.Sprintf("%.0f g a fruit as weighed", y.MassG)
	}
	return fmt.Sprintf("%.0f g a fruit assumed", y.MassG)
}

func days(s schemas.Survey) string {
	from, to := s.From.Format(time.DateOnly), s.To.Format(time.DateOnly)
	if from == to {
		return from
	}
	return from + " to " + to
}

// whole writes a count with its thousands marked.
func whole(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// figure writes an estimate to about three digits, and a dash for none.
func figure(value float64) string {
	switch {
	case value == 0:
		return "-"
	case value >= 99.95:
		return whole(int(math.Round(value)))
	case value >= 9.995:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

// percent never rounds a share that falls short up to all.
func percent(share float64) string {
	return fmt.Sprintf("%.0f %%", min(math.Round(100*share), math.Max(math.Floor(100*share+0.1), 99)))
}
