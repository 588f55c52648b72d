package fleettest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"bushel/eval/sim"
	"bushel/eval/sim/simtest"
	. "bushel/internal/server/servertest"
	"bushel/internal/testkit"
)

// geotag gives a JPEG picture the XMP that a DJI drone writes.
func geotag(t testing.TB, path string, pose sim.Pose) {
	picture, err := os.ReadFile(path)
	Must(t, err)
	latitude, longitude := sim.Locate(pose.At)
	xmp := "http://ns.adobe.com/xap/1.0/\x00" + fmt.Sprintf(`<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/" drone-dji:GpsLatitude="%.8f" drone-dji:GpsLongitude="%.8f"
 drone-dji:RelativeAltitude="%.2f" drone-dji:GimbalYawDegree="%.1f" drone-dji:GimbalPitchDegree="%.1f"/></rdf:RDF></x:xmpmeta>`,
		latitude, longitude, pose.At.Z, sim.BearingDegrees+pose.YawDegrees, pose.PitchDegrees)
	length := len(xmp) + 2
	Must(t, os.WriteFile(path, append([]byte{0xff, 0xd8, 0xff, 0xe1, byte(length >> 8), byte(length)}, xmp+string(picture[2:])...), 0o666))
}

func TestStillsWithGapsCoverWhatTheyShow(t *testing.T) {
	// A picture shows 2.8 m of the row, and there is one for each 6 m. Only the fruit tells that width, and its boxes
	// are a fifth larger here than the 7 cm that placement assumes.
	const stills, showsM, stepM = 4, 2.8, 6.0
	trees := sim.NewOrchard(sim.Layout{Seed: 4, Rows: 1, Trees: stills * stepM / sim.TreeSpacingM})
	flight := sim.NewFlight(trees, sim.Pass(sim.RowSide{Row: 1, Side: sim.Right}, stepM, stepM/2, trees.LengthM()-stepM/2))
	flight.FPS = 1
	files, folder := simtest.Film(t, flight).Files, t.TempDir()
	testkit.FFmpeg(t, "-i", files.Video, "-q:v", "2", "-start_number", "0", filepath.Join(folder, "%d.jpg"))
	check := func(how string, flags ...string) {
		var counted forecast
		Must(t, programs.Try(t, &counted, append([]string{"count", folder, "--orchard", files.Orchard}, flags...)...))
		total := counted.Orchard
		if total.Visible != int(counted.Flights[0].Count) || math.Abs(2*total.Coverage*stepM/showsM-1) > 0.22 || total.Fruit < 5*total.Visible {
			t.Errorf("%s: %+v, of %+v", how, total, counted.Placement)
		}
	}
	check("named", "--row", "1", "--side", "right")
	for frame := range stills {
		geotag(t, filepath.Join(folder, fmt.Sprint(frame, ".jpg")), flight.Pose(frame))
	}
	check("geotagged")
}
