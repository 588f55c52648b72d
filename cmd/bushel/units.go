package main

import (
	"github.com/spf13/cobra"

	"bushel/app/report"
	"bushel/schemas"
)

// unitsFlag refuses unknown units before any work is done.
type unitsFlag schemas.Units

func (u *unitsFlag) String() string { return string(*u) }
func (u *unitsFlag) Type() string   { return "string" }

func (u *unitsFlag) Set(text string) error {
	units, err := report.ParseUnits(text)
	*u = unitsFlag(units)
	return err
}

func addUnitsFlag(cmd *cobra.Command) *schemas.Units {
	units := new(schemas.Units)
	cmd.Flags().Var((*unitsFlag)(units), "units", "metric, or us for acres, feet, inches and bushels (default the orchard's)")
	return units
}
