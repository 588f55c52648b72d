package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bushel/app/count"
	"bushel/app/flights"
	"bushel/app/report"
	"bushel/ingest/card"
	"bushel/internal/orchard"
	"bushel/internal/orchard/sheet"
	"bushel/schemas"
)

// yieldFlags are the flags that turn `count` into a forecast.
type yieldFlags struct {
	cmd            *cobra.Command
	orchard        []string
	sheets         map[orchard.Kind]*[]string
	date           dayFlag
	telemetry      card.Options
	survey, report string
	design         string
	fruit          bool
	naming         *orchard.Naming
	harvest        *harvestFlags
	issue          *issueFlags
}

func addYieldFlags(cmd *cobra.Command) *yieldFlags {
	y := &yieldFlags{cmd: cmd, sheets: map[orchard.Kind]*[]string{}, naming: addNamingFlags(cmd), harvest: addHarvestFlags(cmd), issue: addIssueFlags(cmd)}
	cmd.Flags().StringArrayVar(&y.orchard, "orchard", nil, "forecast the harvest of the blocks and rows in this GeoJSON, KML, KMZ, shapefile or GeoPackage; may be repeated")
	for kind, usage := range map[orchard.Kind]string{
		orchard.KindPanels: "calibrate with the panels", orchard.KindWeights: "take the mean mass from the samples",
		orchard.KindSizes: "correct sizes and growth with the caliper samples", orchard.KindPicked: "compare with the bins picked",
	} {
		y.sheets[kind] = cmd.Flags().StringArray(string(kind), nil, usage+" in this CSV or XLSX file; may be repeated")
	}
	cmd.Flags().Var(&y.date, "date", "the date of the lines in those files that have none (default that of their block's latest survey)")
	cmd.Flags().StringVar(&y.survey, "survey", "", "with flights weeks apart, a day of the survey to show (default the latest)")
	cmd.Flags().StringVar(&y.report, "report", "", "write the report and exports to this folder, or the page alone to this .html file")
	cmd.Flags().StringVar(&y.design, "plan", "", "the plan.json that was followed, so that \"still to fly\" is what it still needs")
	cmd.Flags().BoolVar(&y.fruit, "fruit", false, "with --report, export every single fruit too")
	addTelemetryFlags(cmd, &y.telemetry)
	return y
}

// files lists the files that the flags read.
func (y *yieldFlags) files() []string {
	files := append([]string{y.telemetry.Log, y.issue.read, y.design}, y.orchard...)
	for _, paths := range y.sheets {
		files = append(files, *paths...)
	}
	return files
}

// checkNeeds refuses a flag that would do nothing without another.
func (y *yieldFlags) checkNeeds() error {
	for _, flags := range [][]string{
		append([]string{"orchard", "hand-counts", "weights", "sizes", "picked", "date", "survey", "report", "telemetry", "clock-offset", "row", "units", "issue", "issued", "plan"}, y.harvest.names...),
		{"row", "block", "from-m", "from-ft"},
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
	o, err := orchard.ReadFiles(y.orchard...)
	if err != nil {
		return nil, err
	}
	// Settings that are entered at the zero time hold for every survey.
	plan, understood := orchard.NewPlan(), mapText(o)
	failures := []error{plan.SetOrchard(o, time.Time{}), y.harvest.apply(plan, "", time.Time{}), followPlan(plan, y.design)}
	for _, kind := range orchard.Kinds() {
		for _, path := range *y.sheets[kind] {
			if kind == orchard.KindPanels && o.AwaitsFlights() {
				_, err := sheet.ReadFiles(kind, path)
				failures = append(failures, err)
				continue
			}
			lines, err := y.enter(plan, kind, path)
			understood, failures = understood+lines, append(failures, err)
		}
	}
	for i := 0; i < len(inputs) && y.naming.Row != "" && errors.Join(failures...) == nil; i++ {
		failures = append(failures, plan.NameRow(inputs[i].Flight.ID, *y.naming))
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	if printUnderstood(y.cmd, understood); y.report != "" {
		err = report.Prepare(y.report, y.files())
	}
	return plan, errors.Join(err, y.issue.prepare(y))
}

// enter takes a sheet. Its lines without a date are of the survey that is shown.
func (y *yieldFlags) enter(plan *orchard.Plan, kind orchard.Kind, path string) (understood string, err error) {
	read, err := sheet.ReadFiles(kind, path)
	if err != nil {
		return "", err
	}
	read.Fill(orchard.Record{Date: schemas.Day(y.date)})
	for _, m := range read.Records {
		r := m.Head()
		// An ID is a running system's.
		if r.ID, r.JoinsNearest = "", true; r.Date == "" && kind != orchard.KindPicked {
			r.Survey = cmp.Or(r.Survey, y.survey)
		}
	}
	if understood, err = enterSheet(plan, kind, read, time.Now()); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return understood, nil
}

// inferRows takes rows from the flights where the orchard's file has none, and then the hand counts that waited for them.
func (y *yieldFlags) inferRows(local *count.Local, inputs []flights.Input, result *count.Result, plan *orchard.Plan) error {
	if !plan.Orchard.AwaitsFlights() {
		return nil
	} else if err := local.FlownRows(inputs, result, plan); err != nil {
		return err
	}
	for _, path := range *y.sheets[orchard.KindPanels] {
		understood, err := y.enter(plan, orchard.KindPanels, path)
		if err != nil {
			return err
		}
		printUnderstood(y.cmd, understood)
	}
	return nil
}

// print shows the counts with their yield, and writes the report.
func (y *yieldFlags) print(local *count.Local, inputs []flights.Input, result *count.Result, plan *orchard.Plan) error {
	if err := y.inferRows(local, inputs, result, plan); err != nil {
		return errors.Join(printResult(y.cmd, result, countText(result)), err)
	}
	// The records count as entered after the flights, so that the order in which those were stored decides nothing.
	now := time.Now()
	for _, record := range plan.Records() {
		record.Entered = now
	}
	r, err := local.Survey(inputs, result, plan, y.survey)
	if err != nil {
		return errors.Join(printResult(y.cmd, result, countText(result)), err)
	}
	issueErr := y.issue.apply(local, plan, r)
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
	return errors.Join(printResult(y.cmd, both, countText(result)+"\n"+report.PlacementText(r.Flights)+"\n"+summary.String()), err, issueErr)
}
