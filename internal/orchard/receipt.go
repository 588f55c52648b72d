package orchard

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"bushel/schemas"
)

// Summary says in a line what records of one kind hold, and what became of them.
func (r Receipt) Summary(units schemas.Units) string {
	if len(r.Records) == 0 {
		return "No records"
	}
	noun := r.Records[0].Kind().Noun()
	if len(r.Records) > 1 {
		noun += "s"
	}
	var outcomes []string
	for i, ids := range [][]string{r.Added, r.Corrected, r.Unchanged, r.Removed} {
		if len(ids) > 0 {
			outcomes = append(outcomes, fmt.Sprint(len(ids), " ", []string{"added", "corrected", "entered before", "replaced"}[i]))
		}
	}
	return fmt.Sprintf("%d %s: %s; %s (%s)", len(r.Records), noun, Figures(units, r.Records...), datesOf(r.Records), strings.Join(outcomes, ", "))
}

func datesOf(records []Measurement) string {
	var days []schemas.Day
	for _, m := range records {
		if day := m.Head().Date; day != "" {
			days = append(days, day)
		}
	}
	if len(days) == 0 {
		return "no date"
	}
	text := strings.Join(slices.Compact([]string{string(slices.Min(days)), string(slices.Max(days))}), " to ")
	if undated := len(records) - len(days); undated > 0 {
		text += fmt.Sprintf(", and %d without a date", undated)
	}
	return text
}

// Figures adds up what records of one kind hold.
func Figures(units schemas.Units, records ...Measurement) string {
	var fruit, lengthM, weighed, massG, diametersMM, bins, tonnes float64
	for _, m := range records {
		switch m := m.(type) {
		case *Panel:
			fruit, lengthM = fruit+float64(m.Fruit), lengthM+m.ToM-m.FromM
		case *Weight:
			fruit, weighed, massG = fruit+float64(m.Fruit), weighed+float64(m.Fruit), massG+1000*m.MassKG
		case *SizeSample:
			fruit, diametersMM = fruit+float64(len(m.DiametersMM)), diametersMM+floats.Sum(m.DiametersMM)
			weighed, massG = weighed+float64(len(m.MassesG)), massG+floats.Sum(m.MassesG)
		case *Picked:
			bins, tonnes = bins+m.Bins, tonnes+m.Tonnes
		}
	}
	var parts []string
	add := func(metric string, value float64, us string, size float64) {
		if value > 0 && units == schemas.US {
			parts = append(parts, fmt.Sprintf(us, value/size))
		} else if value > 0 {
			parts = append(parts, fmt.Sprintf(metric, value))
		}
	}
	if bins+tonnes == 0 {
		parts = append(parts, fmt.Sprintf("%.0f fruit", fruit))
	}
	add("on %.1f m", lengthM, "on %.0f ft", schemas.FootM)
	add("mean %.1f mm", diametersMM/fruit, "mean %.2f in", schemas.InchMM)
	add("mean %.3g g", massG/weighed, "mean %.3g oz", schemas.OunceG)
	add("%.7g bins", bins, "%.7g bins", 1)
	add("%.2f t", tonnes, "%.1f bushels", schemas.BushelKG/1000)
	return strings.Join(parts, ", ")
}
