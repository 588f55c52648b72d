package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"bushel/app/count"
	"bushel/app/flights"
	"bushel/app/report"
	"bushel/internal/orchard"
)

// yieldFlags are the flags that turn `count` into a forecast.
type yieldFlags struct {
	cmd                                            *cobra.Command
	orchard                                        []string
	handCounts, weights, telemetry, survey, report string
	fruit                                          bool
	naming                                         *orchard.Naming
	setHarvest                                     func(*orchard.Plan) error
}

func addYieldFlags(cmd *cobra.Command) *yieldFlags {
	y := &yieldFlags{cmd: cmd, naming: addNamingFlags(cmd), setHarvest: addHarvestFlags(cmd)}
	cmd.Flags().StringArrayVar(&y.orchard, "orchard", nil, "forecast the harvest of the blocks and rows in this GeoJSON, KML or KMZ file; may be repeated")
	cmd.Flags().StringVar(&y.handCounts, "hand-counts", "", "calibrate with the panels in this CSV or XLSX file")
	cmd.Flags().StringVar(&y.weights, "weights", "", "take the mean mass from the samples in this CSV or XLSX file")
	cmd.Flags().StringVar(&y.survey, "survey", "", "with flights weeks apart, a day of the survey to show (default the latest)")
	cmd.Flags().StringVar(&y.report, "report", "", "write the report and exports to this folder, or the page alone to this .html file")
	cmd.Flags().BoolVar(&y.fruit, "fruit", false, "with --report, export every single fruit too")
	addTelemetryFlag(cmd, &y.telemetry)
	return y
}

func addTelemetryFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "telemetry", "", "a GPX track or Airdata log to use instead of the telemetry beside the videos")
}

// files lists the files that the flags read.
func (y *yieldFlags) files() []string {
	return append([]string{y.handCounts, y.weights, y.telemetry}, y.orchard...)
}

// checkNeeds refuses a flag that would do nothing without another.
func (y *yieldFlags) checkNeeds() error {
	for _, flags := range [][]string{
		{"orchard", "hand-counts", "weights", "survey", "report", "telemetry", "row", "mass-g", "bin-kg", "drop"},
		{"row", "block", "from-m"},
		{"report", "fruit"},
	} {
		if i := slices.IndexFunc(flags, y.cmd.Flags().Changed); i > 0 {
			return fmt.Errorf("--%s needs --%s", flags[i], flags[0])
		}
	}
	return nil
}

// plan reads the grower's files, so that a fault in one shows before any counting. It is nil without --orchard.
func (y *yieldFlags) plan(inputs []flights.Input) (plan *orchard.Plan, err error) {
	if err := y.checkNeeds(); err != nil || len(y.orchard) == 0 {
		return nil, err
	}
	plan = orchard.NewPlan()
	if plan.Orchard, err = orchard.ReadFiles(y.orchard...); err != nil {
		return nil, err
	}
	failures := []error{y.setHarvest(plan), flights.UseTelemetry(inputs, y.telemetry)}
	if y.handCounts != "" {
		failures = append(failures, addHandCounts(plan, y.handCounts, y.survey))
	}
	if y.weights != "" {
		failures = append(failures, addWeights(plan, y.weights, y.survey))
	}
	for i := 0; i < len(inputs) && y.naming.Row != "" && errors.Join(failures...) == nil; i++ {
		failures = append(failures, plan.NameRow(inputs[i].Flight.ID, *y.naming))
	}
	if err := errors.Join(failures...); err != nil || y.report == "" {
		return plan, err
	}
	return plan, report.Prepare(y.report, y.files())
}

// print shows the counts with their yield, and writes the report.
func (y *yieldFlags) print(local *count.Local, inputs []flights.Input, result *count.Result, plan *orchard.Plan) error {
	r, err := local.Survey(inputs, result, plan, y.survey)
	if err != nil {
		return errors.Join(printResult(y.cmd, result, countText(result)), err)
	}
	summary := r.Summary()
	if !y.fruit {
		r.Fruit = nil
	}
	if y.report != "" {
		summary.Files, err = r.Save(y.report)
	}
	both := struct {
		*count.Result
		*report.Summary
	}{result, summary}
	if asJSON, _ := y.cmd.Flags().GetBool("json"); asJSON {
		for _, note := range summary.Notes {
			y.cmd.PrintErrln(note)
		}
	}
	return errors.Join(printResult(y.cmd, both, countText(result)+"\n"+report.PlacementText(r.Flights)+"\n"+summary.String()), err)
}
