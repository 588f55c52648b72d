package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"bushel/internal/files/document"
	"bushel/internal/orchard"
)

const surveyOfMeasures = "the survey that they belong to (default the one nearest in time to today)"

func handCountsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hand-counts [FILE]",
		Short:   "Calibrate with hand-counted panels, from CSV or XLSX",
		Long:    "The columns are block, row, from_m, to_m and fruit. Entering a stretch again within a week corrects it.",
		Example: "  bushel orchard hand-counts panels.csv\n  bushel orchard hand-counts panels.xlsx --survey 2026-09-10\n  bushel orchard hand-counts --clear",
		Args:    cobra.MaximumNArgs(1),
	}
	survey, wipe := cmd.Flags().String("survey", "", surveyOfMeasures), cmd.Flags().Bool("clear", false, "first remove the hand counts of every survey")
	return asPlanEdit(cmd, func(plan *orchard.Plan, args []string) error {
		if *wipe {
			plan.Panels = nil
		}
		return withFile(args, *wipe, func(path string) error { return addHandCounts(plan, path, *survey) })
	})
}

func weightsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "weights [FILE]",
		Short:   "Take the mean mass from weighed samples, in CSV or XLSX",
		Long:    "The columns are block, fruit, and mass_kg, mass_g or mass_lb. Entering a block again within a week corrects it.",
		Example: "  bushel orchard weights samples.csv\n  bushel orchard weights --clear",
		Args:    cobra.MaximumNArgs(1),
	}
	survey, wipe := cmd.Flags().String("survey", "", surveyOfMeasures), cmd.Flags().Bool("clear", false, "first remove the samples of every survey")
	return asPlanEdit(cmd, func(plan *orchard.Plan, args []string) error {
		if *wipe {
			plan.Weights = nil
		}
		return withFile(args, *wipe, func(path string) error { return addWeights(plan, path, *survey) })
	})
}

func withFile(args []string, optional bool, use func(path string) error) error {
	if len(args) > 0 {
		return use(args[0])
	} else if !optional {
		return errors.New("name a file, or give --clear")
	}
	return nil
}

func addHandCounts(plan *orchard.Plan, path, survey string) error {
	panels, err := document.ReadFile(path, orchard.ReadPanels)
	if err != nil {
		return err
	}
	for i := range panels {
		panels[i].Survey = cmp.Or(panels[i].Survey, survey)
	}
	return plan.AddPanels(panels, time.Now())
}

func addWeights(plan *orchard.Plan, path, survey string) error {
	samples, err := document.ReadFile(path, orchard.ReadWeights)
	if err != nil {
		return err
	}
	for i := range samples {
		samples[i].Survey = cmp.Or(samples[i].Survey, survey)
	}
	return plan.AddWeights(samples, time.Now())
}

func harvestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "harvest",
		Short:   "Set the fruit's mass, the bins' size and the expected drop",
		Long:    "A setting that is not given stays as it is.",
		Example: "  bushel orchard harvest --mass-g 165 --bin-kg 300 --drop 0.05",
		Args:    cobra.NoArgs,
	}
	set := addHarvestFlags(cmd)
	return asPlanEdit(cmd, func(plan *orchard.Plan, _ []string) error { return set(plan) })
}

// addHarvestFlags returns a function that applies the flags that were given.
func addHarvestFlags(cmd *cobra.Command) func(*orchard.Plan) error {
	given := orchard.DefaultHarvest()
	cmd.Flags().Float64Var(&given.MassG, "mass-g", given.MassG, "mean mass of a fruit at picking, where no sample was weighed")
	cmd.Flags().Float64Var(&given.BinKG, "bin-kg", given.BinKG, "mass of the fruit in a full bin")
	cmd.Flags().Float64Var(&given.Drop, "drop", given.Drop, "share of the fruit expected to fall before picking, such as 0.05")
	return func(plan *orchard.Plan) error {
		pick := func(flag string, value *float64) *float64 {
			if cmd.Flags().Changed(flag) {
				return value
			}
			return nil
		}
		return plan.SetHarvest("", orchard.Settings{MassG: pick("mass-g", &given.MassG), BinKG: pick("bin-kg", &given.BinKG), Drop: pick("drop", &given.Drop)}, time.Now())
	}
}
