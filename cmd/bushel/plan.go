package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"bushel/app/planning"
	"bushel/app/report"
	"bushel/internal/bus"
	"bushel/internal/files/document"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// planFlags are those of `plan`.
type planFlags struct {
	cmd           *cobra.Command
	request       planning.Request
	measures      keyFlags
	units         *schemas.Units
	out, earlier  string
	extend, clear bool
}

func planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan ORCHARD...",
		Short: "Choose what to film and count for a wanted precision, and write the missions and the field sheet",
		Long: "ORCHARD is the orchard's file or files, or its ID on a running system. There its surveys weight the plan, and the\n" +
			"plan is stored, so that \"still to fly\" is what it still needs. Missions know nothing of terrain, wires or nets.",
		Example: "  bushel plan orchard.geojson --within 10 --out survey\n" +
			"  bushel plan orchard.geojson --within 5 --block-within 15 --earlier june.json --canopy-m 4\n" +
			"  bushel plan default --within 8 --extend --nats nats://127.0.0.1:4222",
		Args: cobra.MinimumNArgs(1),
	}
	p := &planFlags{cmd: cmd, request: planning.DefaultRequest(), measures: keyFlags{cmd: cmd}, units: addUnitsFlag(cmd)}
	flags, r := cmd.Flags(), &p.request
	number := func(value *float64, name, usage string) { flags.Float64Var(value, name, *value, usage) }
	number(&r.Within, "within", "the precision of the whole crop: half its 95 % interval, in percent")
	number(&r.BlockWithin, "block-within", "that of each block, if one is wanted")
	flags.Uint64Var(&r.Seed, "seed", r.Seed, "another gives another sample")
	flags.StringVar(&p.out, "out", "plan", "the folder to write")
	flags.StringVar(&p.earlier, "earlier", "", "with an orchard's file, weight the plan by this issued forecast, or a report's JSON")
	flags.StringVar(&r.Survey, "survey", "", "on a running system, weight the plan by this survey (default the current one)")
	flags.BoolVar(&p.extend, "extend", false, "plan only what the earlier survey still needs (default if its last flight is within a week)")
	flags.BoolVar(&p.clear, "clear", false, "on a running system, forget the plan and make none")
	flags.BoolVar(&r.Alleys, "alleys", false, "film side-on from the alleys, below the treetops; needs RTK")
	flags.StringVar(&r.Drone, "drone", r.Drone, "the model that DJI's missions name: m3e, m3t, m3m, m3d, m3td, m30, m30t, m300 or m350")
	p.measures.number("canopy-m", fmt.Sprintf("the height of the trees and their posts (default %g)", r.CanopyM), "canopy-ft")
	p.measures.number("clearance-m", fmt.Sprintf("the least room above them (default %g)", r.ClearanceM), "clearance-ft")
	p.measures.number("transit-m", fmt.Sprintf("the height of flight to and from a block (default %g)", r.TransitM), "transit-ft")
	p.measures.number("fruit-mm", fmt.Sprintf("the fruit's diameter (default %g)", r.FruitMM), "fruit-in")
	number(&r.Pixels, "pixels", "the video's width")
	number(&r.Lens, "lens", "the focal length in mm, as on 35 mm film")
	number(&r.Megabits, "megabits", "the video's rate, in Mbit/s")
	number(&r.Speed, "speed", "that of filming, in m/s (default by the fruit's size)")
	number(&r.TransitSpeed, "transit-speed", "that between passes, in m/s")
	number(&r.BatteryMinutes, "battery-minutes", "the flight that a battery gives, less its reserve")
	addNATSFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := p.measures.decode(&r.Rig); err != nil {
			return err
		}
		if flags.Changed("extend") {
			r.Extend = &p.extend
		}
		if file, err := os.Stat(args[0]); len(args) == 1 && schemas.CheckID("an orchard", args[0]) == nil && (err != nil || file.IsDir()) {
			return p.onServer(args[0])
		}
		return p.fromFiles(args)
	}
	return cmd
}

func (p *planFlags) fromFiles(paths []string) error {
	if p.clear || p.request.Survey != "" {
		return errors.New("--survey and --clear need the ID of an orchard on a running system; with a file, see --earlier")
	}
	o, err := orchard.ReadFiles(paths...)
	if err != nil {
		return err
	}
	var earlier *schemas.Forecast
	if p.earlier != "" {
		if earlier, err = document.ReadFile(p.earlier, planning.ReadEarlier); err != nil {
			return err
		}
		*p.units = cmp.Or(*p.units, earlier.Units)
	}
	result, err := planning.New(o, p.request, earlier, *p.units, time.Now())
	if err != nil {
		return err
	} else if earlier != nil && result.Earlier == "" {
		return fmt.Errorf("%s has no flown block of this orchard", p.earlier)
	} else if err := result.Save(p.out, append(slices.Clip(paths), p.earlier)); err != nil {
		return err
	}
	return p.print(result, "")
}

func (p *planFlags) onServer(id string) error {
	if p.earlier != "" {
		return errors.New("--earlier needs an orchard's file; on a running system, see --survey")
	}
	ctx := p.cmd.Context()
	b, err := connect(ctx, p.cmd, bus.Options{Patience: clientPatience, SlowLink: true})
	if err != nil {
		return fmt.Errorf("%s is no file, so it is taken for an orchard's ID: %w", id, err)
	}
	defer b.Close()
	if p.clear {
		if err := planning.Forget(ctx, b, id); err != nil {
			return err
		}
		return printResult(p.cmd, struct{}{}, "The orchard has no plan now.\n")
	}
	result, err := planning.Draft(ctx, b, id, p.request, *p.units)
	if err != nil {
		return err
	} else if err := result.Save(p.out, nil); err != nil {
		return err
	} else if err := result.Store(ctx, b, id); err != nil {
		return err
	}
	return p.print(result, " The plan is stored.")
}

func (p *planFlags) print(result *planning.Result, more string) error {
	return printResult(p.cmd, result, fmt.Sprintf("%s\nWrote the field sheet, the missions and plan.json to %s.%s\n", report.PlanText(&result.Itinerary), p.out, more))
}

// followPlan has a count's survey follow the plan in a file, if one is named.
func followPlan(plan *orchard.Plan, path string) error {
	if path == "" {
		return nil
	}
	read, err := document.ReadFile(path, planning.Read)
	if err != nil {
		return err
	}
	read.Stored = time.Time{} // every flight that is given is of it
	return plan.SetDesign(&read.Design)
}
