package report

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"bushel/internal/files/table"
	"bushel/schemas"
)

// String gives the summary for people.
func (s *Summary) String() string {
	if len(s.Surveys) == 0 {
		return line(s.Orchard.Name) + " has no flights yet.\n" + OutcomesText(s.Issued, s.Units)
	}
	m, total := measuresOf(s.Units), s.Orchard.Yield
	rows := []string{"BLOCK\tDATE\t" + m.yieldHeading() + "\tPICKING\t"}
	add := func(name string, y schemas.Yield, remark string) {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s", line(name), cmp.Or(y.Date, "-"), m.yieldCells(y), cmp.Or(y.PickingDate, "-"), line(remark)))
	}
	for _, block := range s.Blocks {
		add(block.Name, block.Yield, standing(block))
	}
	for _, c := range s.Cultivars {
		if len(s.Cultivars) > 1 && len(c.Blocks) > 1 {
			add("all "+cultivarName(c), c.Yield, "")
		}
	}
	if len(s.Blocks) > 1 {
		add("total", total, "")
	}
	text := fmt.Sprintf("%s, survey %s: %s, %s\n%s", line(s.Orchard.Name), line(s.Orchard.Survey), calibration(total), m.MassOf(total), alignFilled(rows))
	if s.Issue != nil {
		text = fmt.Sprintf("Forecast %s, issued %s\n", line(s.Issue.Name), schemas.DayOf(s.Issue.Issued)) + text
	}
	lines := []string{m.Interval(total), m.Shortfall(total), m.packoutLine(total, s.Blocks), weeksLine(s.Weeks)}
	if total.Windfalls > 0 {
		lines = append(lines, fmt.Sprintf("Windfalls, which are in no other figure: %s.", whole(total.Windfalls)))
	}
	for _, sentence := range slices.Concat(lines, s.Notes, []string{progress(s.Plan), s.Next}) {
		if sentence != "" {
			text += line(sentence) + "\n"
		}
	}
	if len(s.Issued) > 0 {
		text += "\n" + OutcomesText(s.Issued, s.Units)
	}
	if len(s.Files) > 1 {
		return text + fmt.Sprintf("Wrote %s and %d exports beside it\n", s.Files[0], len(s.Files)-1)
	} else if len(s.Files) == 1 {
		return text + "Wrote " + s.Files[0] + "\n"
	}
	return text
}

// SurveysText sets surveys side by side.
func SurveysText(surveys []schemas.Survey, units schemas.Units) string {
	if len(surveys) == 0 {
		return "There are no flights yet.\n"
	}
	m := measuresOf(units)
	rows := []string{"SURVEY\tDAYS\tFLIGHTS\t" + m.yieldHeading() + "\t"}
	for _, s := range surveys {
		remarks := calibration(s.Yield)
		if s.Borrowed > 0 {
			remarks += ", " + percent(float64(s.Borrowed)/float64(s.Fruit)) + " borrowed"
		}
		if s.Current {
			remarks += ", current"
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%s\t%s", line(s.Name), days(s), s.Flights, m.yieldCells(s.Yield), remarks))
	}
	return alignFilled(rows)
}

// OutcomesText sets issued forecasts beside what was picked: each one's total, and beneath it the blocks.
func OutcomesText(outcomes []schemas.Outcome, units schemas.Units) string {
	if len(outcomes) == 0 {
		return ""
	}
	crop := measuresOf(units).Crop
	rows := []string{"SEASON\tFORECAST\tISSUED\tOF\t" + strings.ToUpper(crop.Title) + "\t95 % INTERVAL\tPICKED\tERROR\tIN INTERVAL"}
	for _, o := range outcomes {
		start := fmt.Sprintf("%d\t%s\t%s", o.Season, line(o.Name), schemas.DayOf(o.Issued))
		for _, c := range comparisons(o) {
			verdict := "-\t-"
			if c.PickedTonnes > 0 {
				verdict = signed(c.Error) + "\t" + yesNo(c.Held)
			}
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s to %s\t%s\t%s",
				start, line(c.Block), crop.Of(c.Tonnes), crop.Of(c.TonnesLow), crop.Of(c.TonnesHigh), crop.Of(c.PickedTonnes), verdict))
			start = "\t\t"
		}
	}
	return table.Align(rows)
}

// alignFilled leaves out the columns that hold nothing but dashes, to keep lines short.
func alignFilled(rows []string) string {
	var cells [][]string
	for _, row := range rows {
		cells = append(cells, strings.Split(row, "\t"))
	}
	for column := len(cells[0]) - 1; column > 0; column-- {
		if !slices.ContainsFunc(cells[1:], func(row []string) bool { return row[column] != "-" && row[column] != "" }) {
			for i := range cells {
				cells[i] = slices.Delete(cells[i], column, column+1)
			}
		}
	}
	for i := range rows {
		rows[i] = strings.Join(cells[i], "\t")
	}
	return regexp.MustCompile(` +\n`).ReplaceAllString(table.Align(rows), "\n")
}

// PlacementText says what became of each flight's fruit.
func PlacementText(flights []schemas.FlightUse) string {
	rows := []string{"FLIGHT\tUSED\tREPEATED\tTRANSIT\tUNPLACED\tSHOWS"}
	for _, f := range flights {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s", f.ID, used(f), whole(f.Repeated), whole(f.Transit), whole(f.Unplaced), line(shows(f))))
	}
	return table.Align(rows)
}

func (m measures) yieldHeading() string {
	return strings.ToUpper("visible\tflown\tfruit\t95 % interval\tper tree\t" + strings.Join([]string{m.Diameter.Symbol, m.Crop.Title, m.Density.Symbol, "bins"}, "\t"))
}

func (m measures) yieldCells(y schemas.Yield) string {
	return strings.Join([]string{
		whole(y.Visible), percent(y.Coverage), whole(y.Fruit), whole(y.FruitLow) + " to " + whole(y.FruitHigh),
		figure(y.FruitPerTree), m.Diameter.Of(y.DiameterMM), m.Crop.Of(y.Tonnes), m.Density.Of(y.TonnesPerHa), figure(y.Bins),
	}, "\t")
}

// packoutLine gives the mean size, the undersize, and the largest grade and count size.
func (m measures) packoutLine(y schemas.Yield, blocks []schemas.BlockYield) string {
	p := y.Packout
	if p == nil || len(p.Grades) == 0 || len(p.Counts) < 2 {
		return ""
	}
	byShare := func(a, b schemas.Grade) int { return cmp.Compare(a.Share, b.Share) }
	grade, count := slices.MaxFunc(p.Grades, byShare), slices.MaxFunc(p.Counts[:len(p.Counts)-1], byShare) // the last is no count size
	text := fmt.Sprintf("Pack-out %s: mean %s, %s below %s. Most common: %s (%s)", packedOn(y), m.Diameter.With(p.DiameterMM),
		percent(p.Undersize.Share), m.Minimum(p, blocks), m.Grade(grade), percent(grade.Share))
	if count.Share >= leastShare {
		text += fmt.Sprintf(", count %s (%s)", count.Name, percent(count.Share))
	}
	return text + "."
}

func weeksLine(weeks []schemas.PickingWeek) string {
	var parts []string
	for _, w := range weeks {
		parts = append(parts, fmt.Sprintf("%s from %s", figure(w.Bins), w.From))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Bins to pick, by week: " + strings.Join(parts, ", ") + "."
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
