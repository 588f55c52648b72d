package count

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"bushel/app/flights"
	"bushel/app/roles"
	"bushel/eval/sim"
	"bushel/eval/sim/simtest"
	"bushel/ingest/card"
	"bushel/internal/orchard"
	"bushel/internal/server/servertest"
	"bushel/internal/testkit"
	"bushel/schemas"
)

// counted counts a video once. What it returns works out the video's forecast, by the telemetry in a file if one is given.
func counted(t *testing.T, video, geoJSON string) func(telemetry string, namings ...orchard.Naming) *schemas.Forecast {
	t.Helper()
	local, err := StartLocal(t.Context(), roles.Detection{Device: "cpu"})
	servertest.Must(t, err)
	t.Cleanup(local.Close)
	inputs := flights.Inputs("default", []string{video})
	result, err := local.Count(inputs, nil)
	servertest.Must(t, err)
	return func(telemetry string, namings ...orchard.Naming) *schemas.Forecast {
		t.Helper()
		plan := orchard.NewPlan()
		plan.Orchard, err = orchard.ReadFiles(geoJSON)
		servertest.Must(t, err)
		for _, naming := range namings {
			servertest.Must(t, plan.NameRow(inputs[0].Flight.ID, naming))
		}
		inputs, _, err = flights.Search("default", []string{video}, card.Options{Log: telemetry})
		servertest.Must(t, err)
		r, err := local.Survey(inputs, result, plan, "")
		servertest.Must(t, err)
		return r.Forecast
	}
}

func filmed(t *testing.T, change func(*sim.Plan)) simtest.Recording {
	t.Helper()
	plan := sim.DefaultPlan()
	plan.FPS, plan.GPSErrorM = 10, 1.5
	change(&plan)
	flight, err := plan.Flight()
	servertest.Must(t, err)
	return simtest.Film(t, flight)
}

// withoutTelemetry copies a video away from its telemetry.
func withoutTelemetry(t *testing.T, video string) string {
	t.Helper()
	alone := filepath.Join(t.TempDir(), "alone.mp4")
	servertest.Must(t, os.WriteFile(alone, servertest.ReadFile(t, video), 0o600))
	return alone
}

func TestSimulatedFruitIsMeasuredThroughGPSError(t *testing.T) {
	for _, c := range []struct{ diameterMM, spreadMM, distanceM float64 }{{40, 0, 1.5}, {65, 25, 2}, {90, 0, 4}} {
		r := filmed(t, func(p *sim.Plan) {
			p.Trees, p.DiameterMM, p.SpreadMM, p.DistanceM = 24, c.diameterMM, c.spreadMM, c.distanceM
		})
		got, trueMM := counted(t, r.Files.Video, r.Files.Orchard)("").Survey, slices.Collect(maps.Values(r.DiametersMM))
		if wantMM := stat.Mean(trueMM, nil); math.Abs(got.DiameterMM/wantMM-1) > 0.03 {
			t.Errorf("%+v: the mean is %g mm, want %.1f", c, got.DiameterMM, wantMM)
		}
		for i := 0; i < len(got.Sizes) && c.spreadMM > 0; i++ {
			class := got.Sizes[i]
			inside := slices.DeleteFunc(slices.Clone(trueMM), func(mm float64) bool { return mm < class.FromMM || mm >= class.ToMM })
			if want := float64(len(inside)) / float64(len(trueMM)); math.Abs(class.Share-want) > 0.05 {
				t.Errorf("%+v: %+v, want %.3f", c, class, want)
			}
		}
	}
}

func TestRealWalksAreMeasuredByTheirPositions(t *testing.T) {
	for _, name := range []string{"row1-back", "row2-front", "row3-back", "row4-front"} {
		walk := testkit.Shared(t, "data/walks/"+name)
		var reference struct{ Fruit [][4]float64 }
		servertest.Must(t, json.Unmarshal(servertest.ReadFile(t, walk+".json"), &reference))
		wantMM := 0.0
		for _, fruit := range reference.Fruit {
			wantMM += 1000 * fruit[3] / float64(len(reference.Fruit))
		}
		// The walks run east, through this longitude.
		apart := regexp.MustCompile(`11\.0[0-9]{6}`).ReplaceAllStringFunc(string(servertest.ReadFile(t, walk+".SRT")), func(text string) string {
			longitude, _ := strconv.ParseFloat(text, 64)
			return fmt.Sprintf("%.8f", 11.04+1.2*(longitude-11.04))
		})
		moved := filepath.Join(t.TempDir(), "apart.SRT")
		servertest.Must(t, os.WriteFile(moved, []byte(apart), 0o600))
		forecast := counted(t, walk+".mp4", walk+".geojson")
		if gotMM, apartMM := forecast("").Survey.DiameterMM, forecast(moved).Survey.DiameterMM; !(math.Abs(gotMM/wantMM-1) < 0.15 && math.Abs(apartMM/gotMM-1.2) < 0.01) {
			t.Errorf("%s: %g mm, want %.1f; %g mm with positions a fifth further apart", name, gotMM, wantMM, apartMM)
		}
	}
}

func TestANamingIsCheckedAgainstTheVideo(t *testing.T) {
	for route, why := range map[string]string{"return": "", "orbit": "several passes", "forward": "along the alley"} {
		r := filmed(t, func(p *sim.Plan) { p.Route, p.Trees, p.Height = route, 6, 360 })
		for _, video := range []string{r.Files.Video, withoutTelemetry(t, r.Files.Video)} {
			forecast := counted(t, video, r.Files.Orchard)
			for _, toM := range []float64{0, 6} {
				f := forecast("", orchard.Naming{Row: "1", Side: schemas.SideRight, ToM: toM})
				use := f.Flights[0]
				if why == "" && math.Abs(float64(f.Survey.Visible)/float64(r.Count)-1) > 0.1 || why != "" && use.Unplaced != use.Count || !strings.Contains(use.Why, why) {
					t.Errorf("%s, %s, to %g m: %+v, where %d show", route, filepath.Base(video), toM, use, r.Count)
				}
				if video != r.Files.Video && f.Survey.DiameterMM != 0 {
					t.Errorf("%s has a diameter of %g mm without telemetry", route, f.Survey.DiameterMM)
				}
			}
		}
	}
}
