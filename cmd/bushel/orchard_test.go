package main

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"bushel/aggregate"
	"bushel/app/report"
	"bushel/eval/sim/simtest"
	. "bushel/internal/server/servertest"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func fileOf(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	Must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func TestTheOrchardCommandsSayWhatTheyUnderstood(t *testing.T) {
	server := Start(t)
	b := Connect(t, server)
	Run(t, aggregate.NewWorker(b).Run)
	layout := fileOf(t, `{"type": "Feature", "properties": {"name": "North", "row_spacing_ft": 12, "bearing": 0, "tree_spacing_m": 1, "rootstock": "M9"},
		"geometry": {"type": "Polygon", "coordinates": [[[11.04, 46.35], [11.0401, 46.35], [11.0401, 46.351], [11.04, 46.351]]]}}`)
	weights := fileOf(t, "block,number of apples,mass_g,who\nNorth,10,1800,Ann\nNorth,10,1700,Bo\nNorth,10,1900,Cy\n")
	for _, step := range [][2]string{
		{"set " + layout, "Properties not used: rootstock"},
		{"weights " + weights, "3 weighed samples: 30 fruit, mean 180 g; no date (3 added)\nColumns not used: who"},
		{"weights " + weights, "(3 entered before)"},
		{"weights --date 14.8.2026 " + weights, "2026-08-14 (3 corrected)"},
		{"hand-counts " + fileOf(t, "row,from_tree,to_tree,fruit\n1,11,15,2050"), "2050 fruit, on 5.0 m"},
		{"records edit count-4 --fruit 205 --from-ft 10 --to-ft 20", "row 1, 3.048 to 6.096 m"},
		{"records edit count-4 --bins 3", "--bins does not apply"},
		{"records remove weight-2 weight-9", `no record "weight-9"`},
		{"records remove weight-2", "mean 170 g"},
		{"sizes --block north " + fileOf(t, "Diameter (in)\n2.75\n3"), "2 fruit, mean 73.0 mm"},
		{"picked --block North --bins 12 --date 2026-09-21", "1 pick: 12 bins; 2026-09-21"},
		{"harvest --picking-date 9/10/2026", "could be 9 October or 10 September"},
		{"harvest --min-size-mm 2.5", "check the unit"},
		{"harvest --units imperial", "metric or us"},
		{"harvest --block North --picking-date 2026-09-20 --bin-bushels 20 --mass-oz 6 --target 90 --units us", "North: picking date 2026-09-20, 170.1 g a fruit, bins of 381 kg"},
		{"records", "205 fruit, on 10 ft"},
	} {
		var out bytes.Buffer
		root := rootCommand()
		root.SetOut(&out)
		root.SetArgs(strings.Fields("orchard " + step[0] + " --nats " + server.URL()))
		if err := root.ExecuteContext(t.Context()); err != nil {
			out.WriteString(err.Error())
		}
		if !strings.Contains(out.String(), step[1]) {
			t.Fatalf("%s printed %q, without %q", step[0], &out, step[1])
		}
	}
	plan, err := farm.Plan(t.Context(), b, schemas.DefaultOrchard)
	Must(t, err)
	want := schemas.Harvest{MassG: 170.097139, MassSet: true, BinKG: 381.017591, PickingDate: "2026-09-20", MinSizeMM: 60, TargetPerTree: 90}
	if got := plan.HarvestOf("North", 2026, time.Time{}); got != want || len(plan.Weights) != 2 {
		t.Errorf("got %+v and %d samples", got, len(plan.Weights))
	}
}

func TestCountTakesEverySheetAndGivesTheSameFiguresTwice(t *testing.T) {
	files := simtest.Short(t, "sideways", 1).Files
	args := []string{
		"count", files.Video, "--orchard", files.Orchard, "--bin-lb", "900", "--units", "us",
		"--hand-counts", fileOf(t, "row,from_m,to_m,fruit,date\n1,0,2,90,\n1,0,2,400,1 May 2026"),
		"--weights", fileOf(t, "fruit,mass_g\n10,1500"), "--weights", fileOf(t, "fruit,mass_g\n30,5100"),
		"--picked", fileOf(t, "bins\n0.5"),
	}
	first := jsonOf[report.Summary](t, args...)
	if got := first.Orchard; got.MassG != 165 || !got.Calibrated || got.Factor > 4 || got.PickedBins != 0.5 || got.US == nil {
		t.Errorf("got %+v", got)
	}
	if again := jsonOf[report.Summary](t, args...); !reflect.DeepEqual(again, first) {
		t.Errorf("%+v, and then %+v", first, again)
	}
}
