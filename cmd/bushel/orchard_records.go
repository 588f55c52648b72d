package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func recordsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "records",
		Short:   "List the hand counts, weighed samples, caliper samples and picks; edit or remove them by ID",
		Example: "  bushel orchard records\n  bushel orchard records edit count-3 --fruit 205\n  bushel orchard records remove weight-7",
		Args:    cobra.NoArgs,
	}
	id := addOrchardID(cmd)
	cmd.AddCommand(recordsEditCommand(), recordsRemoveCommand())
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, _ []string) error {
		plan, err := farm.Plan(ctx, b, *id)
		if err != nil {
			return err
		}
		byKind := map[string][]orchard.Measurement{}
		for _, kind := range orchard.Kinds() {
			byKind[strings.ReplaceAll(string(kind), "-", "_")] = plan.Measurements(kind)
		}
		return printResult(cmd, byKind, recordsText(plan.Units, plan.Measurements(orchard.Kinds()...)...))
	})
}

func recordsText(units schemas.Units, records ...orchard.Measurement) string {
	return tabulate("ID\tBLOCK\tWHERE\tDATE\tSURVEY\tHOLDS", func(row func(string, ...any)) {
		for _, m := range records {
			r, where := m.Head(), "-"
			if p, ok := m.(*orchard.Panel); ok && p.FromTree > 0 {
				where = fmt.Sprintf("row %s, trees %d to %d", p.Row, p.FromTree, p.ToTree)
			} else if ok && units == schemas.US {
				where = fmt.Sprintf("row %s, %.0f to %.0f ft", p.Row, p.FromM/schemas.FootM, p.ToM/schemas.FootM)
			} else if ok {
				where = fmt.Sprintf("row %s, %.5g to %.5g m", p.Row, p.FromM, p.ToM)
			}
			date := cmp.Or(string(r.Date), "entered "+r.Entered.Format(time.DateOnly))
			row("%s\t%s\t%s\t%s\t%s\t%s", r.ID, plain(cmp.Or(r.Block, "all")), plain(where), date, plain(cmp.Or(r.Survey, "-")), orchard.Figures(units, m))
		}
	})
}

func recordsEditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "edit ID",
		Short:   "Correct a record; what is not given stays as it is",
		Example: "  bushel orchard records edit count-3 --fruit 205\n  bushel orchard records edit weight-7 --date 2026-08-14 --mass-kg 17.5",
		Args:    cobra.ExactArgs(1),
	}
	fields := &keyFlags{cmd: cmd}
	fields.text("block", "its block")
	fields.day("date", "when it was measured")
	fields.text("survey", "the survey that it joins, whatever its date")
	fields.text("row", "a hand count's row")
	fields.number("from-m", "where its stretch starts", "from-ft")
	fields.number("to-m", "where its stretch ends", "to-ft")
	for _, flag := range [][2]string{{"from-tree", "its first tree"}, {"to-tree", "its last tree"}, {"fruit", "the fruit counted or weighed"}} {
		fields.add(flag[0], flag[0], cmd.Flags().Int(flag[0], 0, flag[1]))
	}
	fields.number("mass-kg", "the mass of a whole weighed sample", "mass-g", "mass-lb", "mass-oz")
	for _, flag := range [][2]string{{"diameters-mm", "a caliper sample's diameters"}, {"diameters-in", "--diameters-mm in inches"}, {"masses-g", "each fruit's mass"}} {
		fields.add(flag[0], flag[0], cmd.Flags().Float64Slice(flag[0], nil, flag[1]))
	}
	addPickedFlags(fields)
	return asPlanEdit(cmd, func(plan *orchard.Plan, args []string) (string, error) {
		record, err := plan.Find(args[0], orchard.Kinds()...)
		if err != nil {
			return "", err
		} else if !fields.given() {
			return "", errors.New("give what is to change, such as --fruit or --date")
		}
		if record, err = plan.Correct(record, func(m orchard.Measurement) error { return fields.decode(m) }); err != nil {
			return "", err
		}
		return recordsText(plan.Units, record), nil
	})
}

func recordsRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove ID...",
		Short:   "Remove records",
		Example: "  bushel orchard records remove count-3 weight-7",
		Args:    cobra.MinimumNArgs(1),
	}
	return asPlanEdit(cmd, func(plan *orchard.Plan, ids []string) (string, error) {
		var removed []orchard.Measurement
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			record, err := plan.Find(id, orchard.Kinds()...)
			if err != nil {
				return "", err
			}
			plan.Remove(record)
			removed = append(removed, record)
		}
		return "Removed:\n" + recordsText(plan.Units, removed...), nil
	})
}
