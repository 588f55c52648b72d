package planning_test

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/app/planning"
	"bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

func TestTenPercentOnFortyHectaresTakesUnderTwoHours(t *testing.T) {
	o := yieldtest.Plan(fortyHectares()...).Orchard
	for seed := range uint64(5) {
		request := planning.DefaultRequest()
		request.Seed = seed
		r := planFor(t, o, request, nil)
		t.Logf("%d stretches and %d panels: %g minutes, %d missions, %d batteries, %g GB", len(r.Stretches), len(r.Panels), r.Minutes, len(r.Missions), r.Batteries, r.Gigabytes)
		if r.Minutes > 110 || r.Expected > 10 || r.Expected < 9.7 {
			t.Errorf("%g minutes for %g %%", r.Minutes, r.Expected)
		}
	}
}

// oddOrchard has blocks of any shape, from one short row to rows of kilometres, some of them curved.
func oddOrchard(random *rand.Rand) *orchard.Orchard {
	var fields []*yieldtest.Field
	for b := range 1 + random.IntN(3) {
		fields = append(fields, &yieldtest.Field{
			Name: fmt.Sprint("B_", b), Rows: 1 + random.IntN(1+random.IntN(30)), LengthM: 4 * math.Pow(700, random.Float64()), SpacingM: 3 + 3*random.Float64(), OffsetM: 300 * float64(b),
		})
	}
	o := yieldtest.Plan(fields...).Orchard
	for _, block := range o.Blocks {
		bow, treeM := float64(random.IntN(2))*0.03, []float64{0, 0.9, 4}[random.IntN(3)]
		for r := range block.Rows {
			row := &block.Rows[r]
			from, to := row.Line[0], row.Line[1]
			row.Line, row.TreeSpacingM = nil, treeM
			for i := range 21 {
				along := float64(i) / 20
				row.Line = append(row.Line, orb.Point{from[0] + (along+bow*math.Sin(6*along))*(to[0]-from[0]), from[1] + along*(to[1]-from[1])})
			}
		}
	}
	return o
}

// Below the clearance, a drone only films or climbs, straight up but for less than the shortest leg.
func TestMissionsKeepTheirLimitsAndFilmThePlan(t *testing.T) {
	for seed := range uint64(60) {
		random, request := rand.New(rand.NewPCG(seed, 0)), planning.DefaultRequest()
		request.Within, request.Alleys, request.BatteryMinutes = 8+30*random.Float64(), seed%3 == 0, 18+30*random.Float64()
		request.CanopyM, request.ClearanceM, request.Lens = 2+2*random.Float64(), 1+3*random.Float64(), []float64{24, 28, 50}[random.IntN(3)]
		g := orchard.NewGround(oddOrchard(random))
		r := planFor(t, g.Orchard, request, nil)
		passes, used := r.Passes, map[int]float64{}
		for _, m := range r.Missions {
			waypoints := readKMZ(t, fileOf(t, r, m.Name+".kmz"))
			checkLitchi(t, fileOf(t, r, m.Name+".csv"), waypoints)
			if used[m.Battery] += m.Minutes; used[m.Battery] > request.BatteryMinutes || len(waypoints) > 99 || strings.Contains(m.Name, "_") {
				t.Fatalf("seed %d: %+v", seed, m)
			}
			first, last, flownSeconds := waypoints[0], waypoints[len(waypoints)-1], 0.0
			if first.HeightM != request.TransitM || last.HeightM != request.TransitM || last.recording {
				t.Fatalf("seed %d: it starts with %+v and ends with %+v", seed, first, last)
			}
			for i, to := range waypoints[1:] {
				from := waypoints[i]
				levelM := r2.Norm(r2.Sub(g.Metres(to.point), g.Metres(from.point)))
				legM, low := math.Hypot(levelM, to.HeightM-from.HeightM), min(from.HeightM, to.HeightM) < request.CanopyM+request.ClearanceM-1e-6
				if flownSeconds += legM / from.SpeedMPS; to.Index != i+1 || legM < 0.6 || legM > 1999 || math.Abs(to.Heading) > 180 ||
					low && (!request.Alleys || !from.recording && levelM > 0.65) {
					t.Fatalf("seed %d: from %+v to %+v", seed, from, to)
				}
				if from.recording {
					checkAim(t, g, passes[0], m.Vantage, from, request.CanopyM)
					if !to.recording {
						passes = passes[1:]
					}
				}
			}
			if m.Minutes < flownSeconds/60 || m.FruitPixels < 16 {
				t.Fatalf("seed %d: %+v takes at least %g s", seed, m, flownSeconds)
			}
		}
		if len(passes) > 0 || len(r.Passes) != 2*len(r.Stretches) || len(used) != r.Batteries {
			t.Fatalf("seed %d: %d of %d passes are not filmed", seed, len(passes), len(r.Passes))
		}
		for _, p := range r.Panels {
			if filmedM(r.Stretches, p) < p.ToM-p.FromM-0.02 {
				t.Fatalf("seed %d: the panel %+v is not filmed", seed, p)
			}
		}
	}
}

func filmedM(stretches []schemas.Stretch, p schemas.Stretch) (lengthM float64) {
	for _, s := range stretches {
		if s.Block == p.Block && s.Row == p.Row {
			lengthM += max(min(s.ToM, p.ToM)-max(s.FromM, p.FromM), 0)
		}
	}
	return lengthM
}

// checkAim follows the camera's axis to the height of the canopy's middle.
func checkAim(t *testing.T, g *orchard.Ground, pass schemas.PlannedPass, v schemas.Vantage, w waypoint, canopyM float64) {
	t.Helper()
	row, err := g.FindStretch(pass.Stretch)
	must(t, err)
	aheadM := v.OffsetM
	if w.pitch != 0 {
		aheadM = (w.HeightM - (canopyM+0.6)/2) / math.Tan(-w.pitch*math.Pi/180)
	}
	_, besideM, _ := g.Rows[row].Locate(g.Metres(w.point))
	alongM, missM, _ := g.Rows[row].Locate(r2.Add(g.Metres(w.point), r2.Scale(aheadM, orchard.Bearing(w.Heading))))
	if math.Abs(missM) > 0.2 || alongM < pass.FromM-2.3 || alongM > pass.ToM+2.3 || (besideM > 0) != (pass.Side == schemas.SideRight) {
		t.Fatalf("%+v looks %.1f m beside %+v, at %.1f m", w, missM, pass, alongM)
	}
}

// checkLitchi holds a CSV against the waypoints of its KMZ.
func checkLitchi(t *testing.T, data []byte, waypoints []waypoint) {
	t.Helper()
	lines, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	must(t, err)
	if len(lines) != len(waypoints)+1 || len(lines[0]) != 46 {
		t.Fatalf("%d lines of %d columns, for %d waypoints", len(lines), len(lines[0]), len(waypoints))
	}
	recording := false
	for i, w := range waypoints {
		cell := func(name string) float64 {
			value, err := strconv.ParseFloat(lines[i+1][slices.Index(lines[0], name)], 64)
			must(t, err)
			return value
		}
		for n := 1; n <= 15; n++ {
			action := cell(fmt.Sprint("actiontype", n))
			recording = action == 2 || recording && action != 3
		}
		if heading := cell("heading(deg)"); (orb.Point{cell("longitude"), cell("latitude")}) != w.point || cell("altitude(m)") != w.HeightM || cell("speed(m/s)") != w.SpeedMPS ||
			heading < 0 || heading >= 360 || math.Abs(math.Remainder(heading-w.Heading, 360)) > 0.01 || recording != w.recording || recording && cell("gimbalpitchangle") != w.pitch {
			t.Fatalf("%v is not %+v", lines[i+1], w)
		}
	}
}

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// These are the children that DJI's specification requires of each element.
func TestAKMZHasWhatWPMLRequires(t *testing.T) {
	required := map[string]string{
		"Document":                  "missionConfig Folder",
		"missionConfig":             "flyToWaylineMode finishAction exitOnRCLost executeRCLostAction takeOffSecurityHeight globalTransitionalSpeed globalRTHHeight droneInfo payloadInfo",
		"droneInfo":                 "droneEnumValue droneSubEnumValue",
		"payloadInfo":               "payloadEnumValue payloadPositionIndex",
		"template.kml Folder":       "templateType templateId waylineCoordinateSysParam autoFlightSpeed globalWaypointTurnMode gimbalPitchMode globalHeight Placemark",
		"waylines.wpml Folder":      "templateId waylineId autoFlightSpeed executeHeightMode Placemark",
		"waylineCoordinateSysParam": "coordinateMode heightMode",
		"Placemark":                 "Point index waypointSpeed waypointHeadingParam waypointTurnParam",
		"template.kml Placemark":    "useGlobalHeight ellipsoidHeight height useGlobalSpeed useGlobalHeadingParam useGlobalTurnParam gimbalPitchAngle",
		"waylines.wpml Placemark":   "executeHeight",
		"waypointHeadingParam":      "waypointHeadingMode waypointHeadingAngle waypointHeadingPathMode",
		"waypointTurnParam":         "waypointTurnMode",
		"actionGroup":               "actionGroupId actionGroupStartIndex actionGroupEndIndex actionGroupMode actionTrigger action",
		"action":                    "actionId actionActuatorFunc actionActuatorFuncParam",
		"startRecord":               "payloadPositionIndex fileSuffix payloadLensIndex useGlobalPayloadLensIndex",
		"stopRecord":                "payloadPositionIndex payloadLensIndex",
		"hover":                     "hoverTime",
		"gimbalRotate": "payloadPositionIndex gimbalHeadingYawBase gimbalRotateMode gimbalPitchRotateEnable gimbalPitchRotateAngle gimbalRollRotateEnable " +
			"gimbalRollRotateAngle gimbalYawRotateEnable gimbalYawRotateAngle gimbalRotateTimeEnable gimbalRotateTime",
	}
	r := planFor(t, yieldtest.Plan(fortyHectares()[0]).Orchard, planning.DefaultRequest(), nil)
	for _, file := range []string{"template.kml", "waylines.wpml"} {
		var root element
		must(t, xml.Unmarshal(unzip(t, fileOf(t, r, r.Missions[0].Name+".kmz"), "wpmz/"+file), &root))
		groups := 0
		var check func(e element, name string)
		check = func(e element, name string) {
			for _, wanted := range strings.Fields(required[name] + " " + required[file+" "+name]) {
				if !slices.ContainsFunc(e.Children, func(child element) bool { return child.XMLName.Local == wanted }) {
					t.Fatalf("%s: %s lacks %s", file, name, wanted)
				}
			}
			if name == "actionGroupId" {
				if groups++; e.Text != fmt.Sprint(groups-1) {
					t.Fatalf("%s: group %s follows %d others", file, e.Text, groups-1)
				}
			}
			for i, child := range e.Children {
				if child.XMLName.Local == "actionActuatorFuncParam" {
					check(child, e.Children[i-1].Text)
				} else {
					check(child, child.XMLName.Local)
				}
			}
		}
		if check(root, "kml"); groups != 2*r.Missions[0].Passes {
			t.Errorf("%s has %d action groups", file, groups)
		}
	}
}

func TestWhatCannotBeFlownIsRefused(t *testing.T) {
	o := yieldtest.Plan(&yieldtest.Field{Name: "Tight", Rows: 5, LengthM: 2000, SpacingM: 2.5}).Orchard
	for want, change := range map[string]func(*planning.Request){
		"percentage from 1 to 50":  func(r *planning.Request) { r.Within = 0.1 },
		"not NaN":                  func(r *planning.Request) { r.BlockWithin = math.NaN() },
		"clearance in metres":      func(r *planning.Request) { r.ClearanceM = -1 },
		"transit in metres":        func(r *planning.Request) { r.TransitM = 5 },
		"too small in the picture": func(r *planning.Request) { r.Pixels = 1920 },
		"placed from up to 15 m":   func(r *planning.Request) { r.ClearanceM = 12 },
		"within 2.5 m":             func(r *planning.Request) { r.Alleys = true },
		"more than a mission":      func(r *planning.Request) { r.BatteryMinutes = 4 },
		"the drone is one of":      func(r *planning.Request) { r.Drone = "kite" },
		"no earlier survey":        func(r *planning.Request) { r.Extend = new(true) },
	} {
		request := planning.DefaultRequest()
		change(&request)
		if _, err := planning.New(o, request, nil, "", yieldtest.Morning()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRowsThatAreNotDrawnAreRefusedOrNamed(t *testing.T) {
	for properties, want := range map[string]string{`"name": "A"`: "no rows to plan on", `"name": "A", "row_spacing_m": 4`: "cannot correct them"} {
		o, err := orchard.Read(strings.NewReader(`{"type": "Feature", "properties": {` + properties + `},
			"geometry": {"type": "Polygon", "coordinates": [[[11.04, 46.35], [11.0404, 46.35], [11.0404, 46.351], [11.04, 46.351]]]}}`))
		must(t, err)
		r, err := planning.New(o, planning.DefaultRequest(), nil, "", yieldtest.Morning())
		said := fmt.Sprint(err)
		if err == nil {
			said = string(fileOf(t, r, "field-sheet.html"))
		}
		if !strings.Contains(said, want) {
			t.Errorf("%s gives %s", properties, said)
		}
	}
}
