package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bushel/internal/orchard"
	"bushel/internal/orchard/sheet"
	"bushel/schemas"
)

func sheetCommands() []*cobra.Command {
	return []*cobra.Command{
		sheetCommand(orchard.KindPanels, &cobra.Command{
			Short: "Calibrate with hand-counted panels, from CSV or XLSX",
			Long: "The columns are block, row, fruit, date, and either from_m and to_m, or tree, or from_tree and to_tree.\n" +
				"A count of the same stretch, dated within two days, is a correction.",
			Example: "  bushel orchard hand-counts panels.csv\n  bushel orchard hand-counts panels.xlsx --date 2026-09-10\n  bushel orchard hand-counts --clear",
		}),
		sheetCommand(orchard.KindWeights, &cobra.Command{
			Short:   "Take the mean mass from weighed samples, in CSV or XLSX",
			Long:    "The columns are block, date, fruit, and mass_kg, mass_g, mass_lb or mass_oz. Samples are pooled; a file entered again adds nothing.",
			Example: "  bushel orchard weights samples.csv\n  bushel orchard weights --clear",
		}),
		sheetCommand(orchard.KindSizes, &cobra.Command{
			Short:   "Correct sizes and growth with caliper samples, from CSV or XLSX",
			Long:    "Each line is a fruit. The columns are block, date, diameter_mm, diameter_cm or diameter_in, and optionally mass_g or mass_oz.",
			Example: "  bushel orchard sizes calipers.csv\n  bushel orchard sizes north.xlsx --block North --date 2026-08-14",
		}),
		sheetCommand(orchard.KindPicked, &cobra.Command{
			Short:   "Enter what was picked, from CSV or XLSX, or from flags",
			Long:    "The columns are block, date, and bins, tonnes, kg, lb or bushels. Picks add up; a file entered again adds nothing.",
			Example: "  bushel orchard picked bins.csv\n  bushel orchard picked --block North --bins 42 --date 2026-09-21",
		}),
	}
}

// sheetCommand completes a command that enters records of one kind.
func sheetCommand(kind orchard.Kind, cmd *cobra.Command) *cobra.Command {
	cmd.Use, cmd.Args = string(kind)+" [FILE]", cobra.MaximumNArgs(1)
	var common orchard.Record
	cmd.Flags().Var((*dayFlag)(&common.Date), "date", "the date of the lines that have none, such as 2026-09-10")
	cmd.Flags().StringVar(&common.Block, "block", "", "the block of the lines that have none")
	wipe := cmd.Flags().Bool("clear", false, "first remove every "+kind.Noun()+", of every date")
	amount, needed := &keyFlags{cmd: cmd}, "name a file, or give --clear"
	if kind == orchard.KindPicked {
		addPickedFlags(amount)
		needed = "name a file, or give --bins, --tonnes or --clear"
	} else {
		cmd.Flags().StringVar(&common.Survey, "survey", "", "the survey that they join, whatever their date")
	}
	return asPlanEdit(cmd, func(plan *orchard.Plan, paths []string) (string, error) {
		if *wipe {
			plan.Clear(kind)
		}
		now := time.Now()
		read, err := sheet.ReadFiles(kind, paths...)
		switch {
		case amount.given() && len(paths) > 0:
			err = errors.New("name a file or give an amount, but not both")
		case amount.given():
			pick := &orchard.Picked{Record: orchard.Record{Date: cmp.Or(common.Date, schemas.DayOf(now))}}
			read.Records, err = []orchard.Measurement{pick}, amount.decode(pick)
		case len(paths) == 0 && *wipe:
			return "", nil
		case len(paths) == 0:
			err = errors.New(needed)
		}
		if err != nil {
			return "", err
		}
		read.Fill(common)
		return enterSheet(plan, kind, read, now)
	})
}

func addPickedFlags(k *keyFlags) {
	k.number("bins", "bins picked")
	k.number("tonnes", "tonnes picked", "kg", "lb", "bushels")
}

// enterSheet enters records, and says what was understood.
func enterSheet(plan *orchard.Plan, kind orchard.Kind, read sheet.Sheet, now time.Time) (string, error) {
	receipt, err := plan.Enter(kind, read.Records, now)
	text := receipt.Summary(plan.Units) + "\n" + unusedText("Columns", read.Unused)
	if read.Uncounted > 0 {
		text += fmt.Sprintf("Panels left out, since their fruit is blank: %d.\n", read.Uncounted)
	}
	return text, err
}
