package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bushel/internal/orchard"
	"bushel/schemas"
)

func harvestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "harvest",
		Short: "Set the picking date, fruit mass, bin size, drop, minimum size, target crop load and units",
		Long:  "A setting that is not given stays as it is. Earlier surveys keep the settings that they had.",
		Example: "  bushel orchard harvest --bin-kg 300 --drop 0.05\n  bushel orchard harvest --block North --picking-date 2026-09-20 --target 90\n" +
			"  bushel orchard harvest --units us --bin-bushels 20 --min-size-in 2.5",
		Args: cobra.NoArgs,
	}
	harvest := addHarvestFlags(cmd)
	block := cmd.Flags().String("block", "", "set this block alone (default every block that has no setting of its own)")
	wipe := cmd.Flags().Bool("clear", false, "first remove the settings of the block, or of the orchard")
	return asPlanEdit(cmd, func(plan *orchard.Plan, _ []string) (string, error) {
		now := time.Now()
		if *wipe {
			if err := plan.ClearHarvest(*block, now); err != nil {
				return "", err
			}
		}
		var given orchard.Settings
		if err := harvest.decode(&given); err != nil {
			return "", err
		}
		return settingsText(cmp.Or(*block, "The orchard"), given), harvest.apply(plan, *block, now)
	})
}

type harvestFlags struct {
	keyFlags
	units string
}

func addHarvestFlags(cmd *cobra.Command) *harvestFlags {
	h, usual := &harvestFlags{keyFlags: keyFlags{cmd: cmd}}, orchard.DefaultHarvest()
	h.number("mass-g", fmt.Sprintf("mean mass of a fruit at picking, where no sample was weighed (default from its size, or else %g)", usual.MassG), "mass-oz")
	h.number("bin-kg", fmt.Sprintf("mass of the fruit in a full bin (default %g)", usual.BinKG), "bin-lb", "bin-bushels")
	h.number("drop", "share of the fruit expected to fall before picking, such as 0.05")
	h.number("min-size-mm", fmt.Sprintf("least diameter that the packhouse takes (default %g)", usual.MinSizeMM), "min-size-in")
	h.add("target", "target_per_tree", cmd.Flags().Float64("target", 0, "fruit wanted on each tree after thinning"))
	h.day("picking-date", "the day to project sizes and tonnes to, such as 2026-09-20")
	cmd.Flags().StringVar(&h.units, "units", "", "show figures in metric or us units (default metric)")
	return h
}

// apply enters the flags that were given.
func (h *harvestFlags) apply(plan *orchard.Plan, block string, now time.Time) error {
	var settings orchard.Settings
	err := h.decode(&settings)
	if h.units != "" {
		err = errors.Join(err, plan.SetUnits(schemas.Units(h.units)))
	}
	return errors.Join(err, plan.SetHarvest(block, settings, now))
}
