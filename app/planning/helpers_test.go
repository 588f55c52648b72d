package planning_test

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/app/planning"
	"bushel/eval/sim"
	"bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fortyHectares is four square blocks, not yet planted.
func fortyHectares() (fields []*yieldtest.Field) {
	for b, name := range []string{"North", "East", "South", "West"} {
		fields = append(fields, &yieldtest.Field{Name: name, Rows: 79, LengthM: 316, SpacingM: 4, OffsetM: 340 * float64(b), FruitPerM: []float64{5, 3, 6, 4}[b]})
	}
	return fields
}

func planFor(t testing.TB, o *orchard.Orchard, request planning.Request, earlier *schemas.Forecast) *planning.Result {
	t.Helper()
	result, err := planning.New(o, request, earlier, "", yieldtest.Morning().AddDate(0, 1, 0))
	must(t, err)
	return result
}

func fileOf(t testing.TB, result *planning.Result, name string) []byte {
	t.Helper()
	var data bytes.Buffer
	for _, file := range result.Forms() {
		if file.Name == name {
			must(t, file.Write(&data))
		}
	}
	if data.Len() == 0 {
		t.Fatal("there is no ", name)
	}
	return data.Bytes()
}

func unzip(t testing.TB, kmz []byte, name string) []byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(kmz), int64(len(kmz)))
	must(t, err)
	file, err := archive.Open(name)
	must(t, err)
	data, err := io.ReadAll(file)
	must(t, err)
	return data
}

// waypoint is a Placemark of waylines.wpml, with the state in which the drone leaves it.
type waypoint struct {
	Coordinates string  `xml:"Point>coordinates"`
	Index       int     `xml:"http://www.dji.com/wpmz/1.0.2 index"`
	HeightM     float64 `xml:"executeHeight"`
	SpeedMPS    float64 `xml:"waypointSpeed"`
	Heading     float64 `xml:"waypointHeadingParam>waypointHeadingAngle"`
	Actions     []struct {
		Name         string  `xml:"actionActuatorFunc"`
		Pitch        float64 `xml:"actionActuatorFuncParam>gimbalPitchRotateAngle"`
		HoverSeconds float64 `xml:"actionActuatorFuncParam>hoverTime"`
	} `xml:"actionGroup>action"`

	point               orb.Point
	pitch, hoverSeconds float64
	recording           bool
}

func readKMZ(t testing.TB, kmz []byte) []waypoint {
	t.Helper()
	var file struct {
		Waypoints []waypoint `xml:"Document>Folder>Placemark"`
	}
	must(t, xml.Unmarshal(unzip(t, kmz, "wpmz/waylines.wpml"), &file))
	var before waypoint
	for i := range file.Waypoints {
		w := &file.Waypoints[i]
		_, err := fmt.Sscanf(strings.TrimSpace(w.Coordinates), "%f,%f", &w.point[0], &w.point[1])
		must(t, err)
		w.pitch, w.recording = before.pitch, before.recording
		for _, action := range w.Actions {
			switch action.Name {
			case "gimbalRotate":
				w.pitch = action.Pitch
			case "hover":
				w.hoverSeconds = action.HoverSeconds
			case "startRecord", "stopRecord":
				if w.recording = !w.recording; w.recording != (action.Name == "startRecord") {
					t.Fatalf("%s twice, at waypoint %d", action.Name, i)
				}
			}
		}
		before = *w
	}
	return file.Waypoints
}

// recording is a video of a mission, and the seconds from the first waypoint to its start.
type recording struct {
	sim.Path
	afterSeconds float64
}

// recordings flies waypoints in the simulator's frame, which is that of a block's first row.
func recordings(waypoints []waypoint, g *orchard.Ground, first orchard.Course) (all []recording) {
	_, along := first.At(0)
	pose := func(w waypoint) sim.Pose {
		x, y, _ := first.Locate(g.Metres(w.point))
		facing := orchard.Bearing(w.Heading)
		yaw := math.Atan2(r2.Dot(facing, orchard.RightOf(along)), r2.Dot(facing, along)) * 180 / math.Pi
		return sim.Pose{At: sim.Vec{X: x, Y: y, Z: w.HeightM}, YawDegrees: yaw, PitchDegrees: w.pitch}
	}
	const stopSeconds = 4
	seconds := 0.0
	for i, w := range waypoints[:len(waypoints)-1] {
		next := pose(waypoints[i+1])
		if w.recording && (i == 0 || !waypoints[i-1].recording) {
			all = append(all, recording{sim.Start(pose(w)).Hover(w.hoverSeconds), seconds})
		}
		if w.recording {
			all[len(all)-1].Path = all[len(all)-1].To(next, w.SpeedMPS)
		}
		seconds += w.hoverSeconds + next.At.Minus(pose(w).At).Length()/w.SpeedMPS + stopSeconds
	}
	return all
}
