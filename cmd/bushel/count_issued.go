package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bushel/app/count"
	"bushel/app/forecast"
	"bushel/app/report"
	"bushel/internal/files/document"
	"bushel/internal/files/outfile"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// issueFlags are those with which `count` freezes a forecast in a file, or judges one.
type issueFlags struct {
	write, read string
	// earlier and outcome are of the file that is read.
	earlier *farm.Issued
	outcome schemas.Outcome
}

func addIssueFlags(cmd *cobra.Command) *issueFlags {
	f := &issueFlags{}
	cmd.Flags().StringVar(&f.write, "issue", "", "freeze the forecast in this new JSON file")
	cmd.Flags().StringVar(&f.read, "issued", "", "show the error of the forecast in this file against --picked; needs no video")
	return f
}

func (f *issueFlags) request(survey string) forecast.Request {
	return forecast.Request{Name: schemas.IDFrom(strings.TrimSuffix(filepath.Base(f.write), filepath.Ext(f.write))), Survey: survey}
}

// prepare finds the faults of both files before any counting, and judges the earlier forecast.
func (f *issueFlags) prepare(y *yieldFlags) (err error) {
	if f.write != "" {
		if _, err := os.Lstat(f.write); err == nil {
			return fmt.Errorf("%s exists; %w", f.write, farm.ErrIssued)
		} else if err := outfile.Check([]string{f.write}, nil); err != nil {
			return err
		}
	}
	if f.read == "" {
		return nil
	}
	if f.earlier, err = document.ReadFile(f.read, forecast.ReadIssued); err != nil {
		return err
	}
	// Its own plan has the bin sizes, and carries them over to blocks that have been renamed.
	plan, now := f.earlier.Plan, time.Now()
	if len(y.orchard) > 0 {
		o, err := orchard.ReadFiles(y.orchard...)
		if err == nil {
			err = plan.SetOrchard(o, now)
		}
		if err != nil {
			return err
		}
	}
	failures := []error{y.harvest.apply(plan, "", now)}
	for i, path := range *y.sheets[orchard.KindPicked] {
		if i == 0 {
			plan.Clear(orchard.KindPicked)
		}
		_, err := y.enter(plan, orchard.KindPicked, path)
		failures = append(failures, err)
	}
	f.outcome = forecast.CompareByPlan(f.earlier, plan)
	return errors.Join(failures...)
}

// judge is `count --issued` without any video.
func (f *issueFlags) judge(y *yieldFlags) error {
	forVideo := []string{"issue", "report", "fruit", "hand-counts", "weights", "sizes", "survey", "telemetry", "row", "tracks", "annotate", "plan"}
	if i := slices.IndexFunc(forVideo, y.cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s needs a video to count", forVideo[i])
	}
	if err := f.prepare(y); err != nil {
		return err
	}
	return printIssued(y.cmd, f.earlier, f.outcome, f.earlier.Plan.Units)
}

// apply lists the earlier forecast in a report, and freezes the new one.
func (f *issueFlags) apply(local *count.Local, plan *orchard.Plan, r *report.Report) error {
	if f.earlier != nil {
		r.Issued = []schemas.Outcome{f.outcome}
	}
	if f.write == "" {
		return nil
	}
	issued, err := local.Freeze(plan, f.request(r.Survey.Name))
	if err == nil {
		err = outfile.Write(f.write, func(w io.Writer) error { return json.NewEncoder(w).Encode(issued) })
	}
	if err == nil {
		r.Issue = &issued.Issue
	}
	return err
}
