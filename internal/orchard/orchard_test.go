package orchard

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"
	"pgregory.net/rapid"

	"bushel/internal/testkit"
	"bushel/schemas"
)

// points writes pairs of metres east and north as degrees, each in a format such as "[%v,%v]".
func points(format, separator string, metres ...float64) string {
	var all []string
	for i := 0; i < len(metres); i += 2 {
		p := PlaneAt(orb.Point{11.04, 46.35}).Degrees(r2.Vec{X: metres[i], Y: metres[i+1]})
		all = append(all, fmt.Sprintf(format, p[0], p[1]))
	}
	return strings.Join(all, separator)
}

func polygon(properties string, metres ...float64) string {
	return `{"type":"Feature","properties":{` + properties + `},"geometry":{"type":"Polygon","coordinates":[[` + points("[%v,%v]", ",", metres...) + `]]}}`
}

func rectangle(properties string) string {
	return polygon(properties, 0, 0, 8, 0, 8, 100, 0, 100, 0, 0)
}

func row(properties string, metres ...float64) string {
	return `{"type":"Feature","properties":{` + properties + `},"geometry":{"type":"LineString","coordinates":[` + points("[%v,%v]", ",", metres...) + `]}}`
}

func collection(features ...string) string {
	return `{"type":"FeatureCollection","name":"Farm","features":[` + strings.Join(features, ",\n") + `]}`
}

func drawnGeoJSON() string {
	return collection(rectangle(`"name":"North","cultivar":"Gala"`),
		row(`"block":"North","row":1,"tree_spacing_m":0.8`, 2, 0, 2, 100), row(`"block":"North","row":2,"tree_spacing_m":0.8`, 6, 0, 6, 100))
}

func drawnKML() string {
	coordinates := func(metres ...float64) string {
		return "<coordinates>\n" + points("%v,%v,0", " ", metres...) + "\n</coordinates>"
	}
	return `<?xml version="1.0" encoding="UTF-8"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>Farm.kml</name><Folder><name>Layer</name>
<Placemark><name>Row 2</name><LineString>` + coordinates(6, 0, 6, 100) + `</LineString></Placemark>
<Placemark><name>Shed</name><Point><coordinates>11,46</coordinates></Point></Placemark>
<Placemark><name>North</name><description><![CDATA[Variety: Gala<br>Tree spacing (m) = 0,8]]></description>
<Polygon><outerBoundaryIs><LinearRing>` + coordinates(0, 0, 8, 0, 8, 100, 0, 100) + `</LinearRing></outerBoundaryIs></Polygon></Placemark>
<Placemark><ExtendedData><SchemaData><SimpleData name="BLOCK">north</SimpleData><SimpleData name="ROW">1</SimpleData></SchemaData></ExtendedData>
<MultiGeometry><LineString>` + coordinates(2, 0, 2, 100) + `</LineString></MultiGeometry></Placemark></Folder></Document></kml>`
}

func mustRead(t *testing.T, text string) *Ground {
	t.Helper()
	o, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return NewGround(o)
}

func summary(g *Ground) string {
	text := fmt.Sprintf("%s %s %s %.3f ha:", g.Name, g.Blocks[0].Name, g.Blocks[0].Cultivar, g.AreasHa[0])
	origin := g.Metres(orb.Point{11.04, 46.35})
	for _, row := range g.Rows {
		start, _ := row.At(0)
		text += fmt.Sprintf(" %s@%.0f,%.0f+%.0f/%g", row.Name, math.Abs(start.X-origin.X), math.Abs(start.Y-origin.Y), row.LengthM(), row.TreeSpacingM)
	}
	return text
}

func TestEveryFormGivesTheSameOrchard(t *testing.T) {
	var kmz bytes.Buffer
	archive := zip.NewWriter(&kmz)
	if file, err := archive.Create("doc.kml"); err != nil {
		t.Fatal(err)
	} else if _, err := file.Write([]byte(drawnKML())); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"GeoJSON": drawnGeoJSON(), "KML": drawnKML(), "KMZ": kmz.String(),
		"saved on Windows": "\ufeff" + strings.NewReplacer("\n", "\r\n", `"row"`, `"ROW"`, `"name":"N`, `"Name":"N`, "0.8", `"0,8"`).Replace(drawnGeoJSON()),
		"derived":          collection(rectangle(`"name":"North","cultivar":"Gala","row_spacing_m":4,"bearing":0,"tree_spacing_m":0.8`)),
	} {
		if got, want := summary(mustRead(t, text)), "Farm North Gala 0.080 ha: 1@2,0+100/0.8 2@6,0+100/0.8"; got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestDerivedRows(t *testing.T) {
	notched := polygon(`"row_spacing_m":"4 m","bearing":180,"headland_m":5`, 0, 0, 8, 0, 8, 40, 4, 40, 4, 60, 8, 60, 8, 100, 0, 100, 0, 0)
	if got, want := summary(mustRead(t, collection(notched))), "Farm Block 1  0.072 ha: 1a@6,95+30/0 1b@6,35+30/0 2@2,95+90/0"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	edge := rectangle(`"row_spacing_m":4,"bearing":0,"first_row_m":0`)
	if got := len(mustRead(t, collection(edge)).Rows); got != 3 {
		t.Errorf("%d rows, want one on each edge and one between", got)
	}
}

func TestRefusedOrchards(t *testing.T) {
	north := rectangle(`"name":"North"`)
	for want, text := range map[string]string{
		"the file names no projection":                 `{"features":[{"geometry":{"type":"Polygon","coordinates":[[[657000,5135000]]]}}]}`,
		"they are projected":                           `{"features":[{"geometry":{"type":"Polygon","coordinates":[[[0,0],[20,0],[20,80],[0,0]]]}}]}`,
		"are swapped":                                  `{"features":[{"geometry":{"type":"LineString","coordinates":[[48,-121]]}}]}`,
		`row "1" lies up to 2.0 m outside its block`:   collection(north, row(`"block":"North","row":1`, 10, 0, 10, 100)),
		`row "1" lies up to 20.0 m outside its block`:  collection(north, row(`"block":"North","row":1`, 2, 0, 2, 120)),
		`row "7" lies outside every block`:             collection(north, row(`"name":"Row 7"`, 50, 0, 50, 100)),
		`block "South", but no polygon has that name`:  collection(north, row(`"block":"South"`, 2, 0, 2, 100)),
		`two rows are named "01"`:                      collection(north, row(`"row":1`, 2, 0, 2, 100), row(`"row":"01"`, 6, 0, 6, 100)),
		`row "1" of block "North" lies on row "2"`:     collection(north, row("", 2, 0, 2, 100), row("", 2, 100, 2, 0)),
		`two blocks are named "North"`:                 collection(north, north),
		`row_spacing_m is "450", but must be a number`: collection(rectangle(`"row_spacing_m":450,"bearing":0`)),
		"no block was found":                           collection(row("", 2, 0, 2, 100)),
		"line 2: not valid JSON":                       "{\n,}",
		"not GeoJSON, KML or KMZ":                      "block,row",
		"larger than the limit of 64 MiB":              strings.Repeat(" ", MaxBytes+1),
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBlockIDsAreSafeAndDistinct(t *testing.T) {
	var blocks []string
	for i, name := range []string{"<script>", "script", "=1+1", "1.1", "*", ">"} {
		x := 10 * float64(i)
		blocks = append(blocks, polygon(fmt.Sprintf(`"name":%q,"spacing":4,"bearing":0`, name), x, 0, x+8, 0, x+8, 9, x, 9))
	}
	var ids []string
	for _, block := range mustRead(t, collection(blocks...)).Blocks {
		ids = append(ids, block.ID)
	}
	if want := []string{"script", "script-2", "1-1", "1-1-4", "block", "block-6"}; !reflect.DeepEqual(ids, want) {
		t.Errorf("got %q, want %q", ids, want)
	}
}

func TestTheIndexFindsWhatASearchWould(t *testing.T) {
	g := mustRead(t, collection(polygon("", -50, -50, 90, -50, 90, 90, -50, 90), row("", 0, 0, 30, 40, 35, 80), row("", 5, 0, 60, 33), row("", -9, 7, -8, 5)))
	rapid.Check(t, func(t *rapid.T) {
		point := r2.Vec{X: rapid.Float64Range(-50, 60).Draw(t, "x"), Y: rapid.Float64Range(-50, 80).Draw(t, "y")}
		found := map[int]bool{}
		for number := range g.Near(point) {
			found[number] = true
		}
		for number, row := range g.Rows {
			along, _, _ := row.Locate(point)
			foot, _ := row.At(min(max(along, 0), row.LengthM()))
			if r2.Norm(r2.Sub(foot, point)) < ReachM-0.01 && !found[number] {
				t.Fatalf("missed row %s", row.Name)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(drawnGeoJSON())
	f.Add(drawnKML())
	f.Add(collection(planted(func(row, _ int) string { return fmt.Sprintf(`"row":%d`, row) })[:12]...))
	f.Add(collection(planted(func(_, _ int) string { return "" })[:12]...))
	f.Add(collection(rectangle(`"row_spacing_m":4,"bearing":33`)))
	f.Fuzz(func(t *testing.T, text string) {
		o, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		g := NewGround(o)
		for number, row := range g.Rows {
			block := g.Blocks[row.Block]
			if found, err := g.FindRow(block.Name, row.Name); err != nil || found != number || !(row.LengthM() >= minRowM) || schemas.CheckID("", block.ID) != nil {
				t.Fatalf("row %q of %q, %g m: %v", row.Name, block.ID, row.LengthM(), err)
			}
		}
	})
}

func TestReportedFilesGiveTheCleanOrchard(t *testing.T) {
	folder := testkit.Shared(t, "data/reported")
	read := func(pattern string) *Ground {
		paths, _ := filepath.Glob(filepath.Join(folder, pattern))
		o, err := ReadFiles(paths...)
		if err != nil {
			t.Fatal(err)
		}
		o.Name = ""
		return NewGround(o)
	}
	clean := read("orchard.geojson")
	for _, pattern := range []string{"gis/utm.zip", "gis/utm.gpkg", "gis/monte-mario.geojson", "gis/cut-names-[br]*"} {
		if g := read(pattern); summary(g) != summary(clean) || r2.Norm(r2.Sub(clean.Metres(g.Rows[1].Line[1]), clean.Metres(clean.Rows[1].Line[1]))) > 0.01 {
			t.Errorf("%s gives %s, want %s", pattern, summary(g), summary(clean))
		}
	}
	if got := read("gis/cut-names-derived.geojson").Blocks[0]; got.Inferred != nil || got.Rows[0].TreeSpacingM != 1 {
		t.Errorf("cut names give %+v", got)
	}
}
