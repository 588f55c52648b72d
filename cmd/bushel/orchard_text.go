package main

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"bushel/internal/orchard"
)

// orchardText says what was understood of an orchard's file.
func orchardText(o *orchard.Orchard) string {
	g := orchard.NewGround(o)
	sums := make([]struct{ lengthM, trees, gapsM, pollinisersM float64 }, len(o.Blocks))
	for _, row := range g.Rows {
		sum, standingM := &sums[row.Block], row.LengthM()*(1-row.Gaps)
		sum.lengthM, sum.gapsM, sum.pollinisersM = sum.lengthM+row.LengthM(), sum.gapsM+row.LengthM()-standingM, sum.pollinisersM+standingM*row.Pollinisers
		if row.TreeSpacingM > 0 {
			sum.trees += standingM / row.TreeSpacingM
		}
	}
	figure := func(format string, value float64) string {
		if !(value > 0) {
			return "-"
		}
		return fmt.Sprintf(format, value)
	}
	var settings string
	text := tabulate("BLOCK\tID\tCULTIVAR\tHA\tROWS\tFIRST\tLAST\tMETRES\tTREES\tGAPS\tPOLLINISERS\tPLANTED", func(row func(string, ...any)) {
		for b, block := range o.Blocks {
			sum, first, last := sums[b], "-", "-"
			if n := len(block.Rows); n > 0 {
				first, last = block.Rows[0].Name, block.Rows[n-1].Name
			}
			row("%s\t%s\t%s\t%.2f\t%d\t%s\t%s\t%.0f\t%s\t%s\t%s\t%s", plain(block.Name), block.ID, plain(cmp.Or(block.Cultivar, "-")), g.AreasHa[b],
				len(block.Rows), plain(first), plain(last), sum.lengthM, figure("%.0f", sum.trees),
				figure("%.1f %%", 100*sum.gapsM/sum.lengthM), figure("%.1f %%", 100*sum.pollinisersM/(sum.lengthM-sum.gapsM)), figure("%.0f", float64(block.Planted)))
			if block.Inferred != nil && block.Inferred.From != orchard.FromTrees {
				settings += lines(block.RowsNote())
			}
			if block.NonBearing {
				settings += plain(block.Name) + ": non-bearing\n"
			}
			settings += settingsText(block.Name, block.Settings)
		}
	})
	return plain(o.Name) + "\n" + text + settings + lines(o.Warnings...) + mapText(o)
}

// mapText says what was understood of an orchard's file, beyond what a forecast's notes say.
func mapText(o *orchard.Orchard) (text string) {
	for _, block := range o.Blocks {
		if block.Inferred != nil && block.Inferred.From == orchard.FromTrees {
			text += lines(block.RowsNote())
		}
	}
	return text + lines(o.Notes...) + unusedText("Properties", o.Unused)
}

func lines(sentences ...string) (text string) {
	for _, sentence := range sentences {
		text += plain(sentence) + "\n"
	}
	return text
}

// settingsText gives a line for the settings, if there are any.
func settingsText(whose string, s orchard.Settings) string {
	var parts []string
	if s.PickingDate != nil {
		parts = append(parts, "picking date "+string(cmp.Or(*s.PickingDate, "none")))
	}
	add := func(format string, value *float64, scale float64) {
		if value != nil {
			parts = append(parts, fmt.Sprintf(format, *value*scale))
		}
	}
	add("%.4g g a fruit", s.MassG, 1)
	add("bins of %.4g kg", s.BinKG, 1)
	add("drop %.3g %%", s.Drop, 100)
	add("minimum size %.4g mm", s.MinSizeMM, 1)
	add("target %g fruit a tree", s.TargetPerTree, 1)
	if len(parts) == 0 {
		return ""
	}
	return plain(whose) + ": " + strings.Join(parts, ", ") + "\n"
}

// unusedText gives a line that names the columns or properties that were passed over, if any were.
func unusedText(what string, names []string) string {
	const most = 20
	if len(names) == 0 {
		return ""
	} else if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return fmt.Sprintf("%s not used: %.1000s\n", what, plain(strings.Join(names, ", ")))
}

// plain keeps a user's text from moving a terminal's cursor.
func plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
