package gis

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"golang.org/x/text/encoding/charmap"
)

const (
	block = `{"type":"Feature","properties":{"name":"Süd"},"geometry":{"type":"Polygon","coordinates":[[[11.04,46.35],[11.04,46.351],[11.041,46.351],[11.04,46.35]]]}}`
	row   = `{"type":"Feature","properties":{"name":"7"},"geometry":{"type":"LineString","coordinates":[[11.0401,46.3503],[11.0401,46.3509]]}}`
	tree  = `{"type":"Feature","properties":{"name":"1"},"geometry":{"type":"Point","coordinates":[11.0401,46.3504]}}`
	farm  = `{"type":"FeatureCollection","features":[` + block + "," + row + "," + tree + `]}`
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// made runs a script in a new folder that holds farm.geojson and its layers, and reads the files that match a pattern.
func made(t *testing.T, script, pattern string) (*Drawing, error) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folderAfter(t, script), pattern))
	must(t, err)
	return ReadFiles(paths...)
}

func folderAfter(t *testing.T, script string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{"farm": farm, "a": block, "b": row, "c": tree} {
		must(t, os.WriteFile(filepath.Join(folder, name+".geojson"), []byte(text), 0o600))
	}
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "PROJ_NETWORK=OFF")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return folder
}

// checkFarm wants each shape of farm within a centimetre.
func checkFarm(t *testing.T, d *Drawing, err error) {
	t.Helper()
	must(t, err)
	want, err := Read(strings.NewReader(farm))
	if must(t, err); len(d.Features) != len(want.Features) {
		t.Fatalf("read %+v", d)
	}
	for i, f := range d.Features {
		got, wanted := slices.Collect(layer{features: d.Features[i : i+1]}.points()), slices.Collect(layer{features: want.Features[i : i+1]}.points())
		same := slices.EqualFunc(got, wanted, func(p, _ *orb.Point) bool {
			return slices.ContainsFunc(wanted, func(q *orb.Point) bool { return geo.Distance(*p, *q) < 0.01 })
		})
		if !same || !slices.Contains(f.Properties, want.Features[i].Properties[0]) && !slices.Contains(f.Properties, Property{"Name", want.Features[i].Properties[0].Value}) {
			t.Errorf("got %v, want %v", f, want.Features[i])
		}
	}
}

func zipOf(t testing.TB, members ...string) *bytes.Buffer {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for pair := range slices.Chunk(members, 2) {
		w, err := archive.Create(pair[0])
		must(t, err)
		_, err = w.Write([]byte(pair[1]))
		must(t, err)
	}
	must(t, archive.Close())
	return &data
}

func TestFilesAsGDALWritesThem(t *testing.T) {
	const layers = `for l in a b c; do ogr2ogr -nln $l `
	for name, c := range map[string]struct{ script, pattern string }{
		"a datum shift":                 {"ogr2ogr -t_srs EPSG:3003 x.gpkg farm.geojson", "x.*"},
		"a meridian of its own":         {"ogr2ogr -t_srs EPSG:4265 y.gpkg farm.geojson; ogr2ogr -t_srs EPSG:4806 x.geojson y.gpkg", "x.*"},
		"northing first":                {"ogr2ogr -t_srs EPSG:3035 x.geojson farm.geojson", "x.*"},
		"northing first in GML":         {"ogr2ogr -t_srs EPSG:3035 x.gml farm.geojson", "x.*"},
		"feet, and a shift in the file": {"ogr2ogr -t_srs '+proj=utm +zone=32 +ellps=intl +towgs84=-87,-98,-121 +units=us-ft' x.gpkg farm.geojson", "x.*"},
		"layers with Z, M and curves": {
			"ogr2ogr -nlt MULTISURFACE -dim XYZM -t_srs EPSG:32632+5773 x.gpkg a.geojson; ogr2ogr -update -nlt MULTICURVE -t_srs EPSG:2056 x.gpkg b.geojson;" +
				"ogr2ogr -update -nlt MULTIPOINT x.gpkg c.geojson; ogr2ogr -update -nlt NONE -nln styles x.gpkg c.geojson", "x.*",
		},
		"every part of shapefiles":  {layers + "-t_srs EPSG:25832 -lco ENCODING=CP850 x$l.shp $l.geojson; done", "x*"},
		"no index and no code page": {layers + "-lco ENCODING=CP1252 x$l.shp $l.geojson; done; rm *.shx *.cpg; mv xa.dbf XA.DBF", "*.shp"},
		"a KMZ with linked layers":  {layers + "-append x.gpkg $l.geojson; done; ogr2ogr -f LIBKML x.kmz x.gpkg", "x.kmz"},
		"a sequence":                {"ogr2ogr x.geojsons farm.geojson", "x.*"},
		"FlatGeobuf":                {"ogr2ogr -lco SPATIAL_INDEX=NO x.fgb farm.geojson", "x.*"},
		"CSV":                       {"ogr2ogr -lco GEOMETRY=AS_WKT x.csv farm.geojson", "x.*"},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := made(t, c.script, c.pattern)
			checkFarm(t, d, err)
		})
	}
}

func TestAZipFromAMac(t *testing.T) {
	folder := folderAfter(t, "ogr2ogr -t_srs EPSG:32632 x.shp a.geojson")
	members := []string{"__MACOSX/Farm/._x.shp", "\x00\x05", "Farm/read me.txt", "Blocks"}
	for _, part := range []string{"x.shp", "x.shx", "x.dbf", "x.prj"} {
		data, err := os.ReadFile(filepath.Join(folder, part))
		must(t, err)
		members = append(members, "Farm/"+strings.ToUpper(part), string(data))
	}
	d, err := Read(zipOf(t, append(members, "b.geojson", row, "inner.zip", zipOf(t, "c.geojson", tree).String())...))
	checkFarm(t, d, err)
}

func TestTextOfWindows(t *testing.T) {
	late := strings.Repeat(" ", 5000) + farm
	windows, err := charmap.Windows1252.NewEncoder().String(late)
	must(t, err)
	for _, text := range []string{late, windows} {
		d, err := Read(strings.NewReader(text))
		checkFarm(t, d, err)
	}
}

func pointIn(crs string, x, y float64) string {
	return fmt.Sprintf(`{"type":"Feature","crs":{"properties":{"name":%q}},"geometry":{"type":"Point","coordinates":[%v,%v]}}`, crs, x, y)
}

func TestADatumIsNeverSilentlyOut(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir()) // which holds no grids
	for want, text := range map[string]string{
		"only to within 2 m, so check that flights land on the right rows. The grid uk_os_OSTN15": pointIn("EPSG:27700", 574758, 147512),
		"without the grid us_noaa":        pointIn("urn:ogc:def:crs:EPSG::26710", 691567, 5163556),
		"is taken to be WGS 84":           pointIn("EPSG:4490", 120, 37),
		"no shift from the datum":         pointIn("EPSG:4022", 11, 46),
		`cannot be in "WGS 84 / UTM`:      pointIn("EPSG:32632", 11.04001, 46.35001),
		`cannot be in "Amersfoort`:        pointIn("EPSG:28992", 656961, 5134958),
		`"EPSG:99999" is not known`:       pointIn("EPSG:99999", 1, 1),
		`"+init=other:1" is not known`:    pointIn("+init=other:1", 1, 1),
		`links to "rows.kml", which is n`: `<kml><NetworkLink><Link><href>rows.kml</href></Link></NetworkLink></kml>`,
	} {
		if d, err := Read(strings.NewReader(text)); !strings.Contains(fmt.Sprint(d, err), want) {
			t.Errorf("got %v and %v, want %s", d, err, want)
		}
	}
	if d, err := Read(strings.NewReader(pointIn("EPSG:25832", 656961, 5134958))); err != nil || len(d.Warnings) > 0 {
		t.Errorf("a datum that is good to a metre gave %v and %v", d, err)
	}
}

func TestBrokenFilesAreRefusedWithTheCause(t *testing.T) {
	const shapefile = "ogr2ogr -t_srs EPSG:32632 x.shp a.geojson; "
	for want, script := range map[string]string{
		"give a shapefile's .prj":    shapefile + "rm x.prj",
		"its .dbf file is missing":   shapefile + "rm x.dbf",
		"give its .shp file too":     shapefile + "rm x.shp",
		"damaged or cut short":       shapefile + "truncate -s -20 x.shp",
		"not valid KML":              `echo '<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>a.geojson' >x.vrt`,
		"starts with a hyphen":       "ogr2ogr -nln ' a' x.gpkg a.geojson; ogrinfo -q x.gpkg -sql 'ALTER TABLE \" a\" RENAME TO \"-a\"'",
		"columns longitude and lati": "echo 'block,row' >x.csv",
	} {
		if _, err := made(t, script, "x.*"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSmallFilesCannotGrowWithoutLimit(t *testing.T) {
	third := "{}" + strings.Repeat(" ", MaxBytes/3)
	for want, data := range map[string]*bytes.Buffer{
		"unpacked, larger than":   zipOf(t, "a.json", third, "b.json", third, "c.json", third),
		"limit of 500000 feature": zipOf(t, "a.json", `{"features":[`+strings.Repeat("{},", 4*MaxFeatures)+`{}]}`),
		"archives in one another": zipOf(t, "a.zip", zipOf(t, "b.zip", zipOf(t, "c.json", farm).String()).String()),
	} {
		if _, err := Read(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	const circle = `<kml><Placemark/><NetworkLink><Link><href>doc.kml</href></Link></NetworkLink></kml>`
	if d, err := Read(zipOf(t, "doc.kml", circle)); err != nil || len(d.Features) != 1 {
		t.Errorf("a KMZ that links to itself gave %v and %v", d, err)
	}
	folder := folderAfter(t, `ogr2ogr -lco SPATIAL_INDEX=NO x.gpkg c.geojson; for sql in \
		"CREATE VIEW v AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT i AS fid, geom FROM n CROSS JOIN c WHERE i < 0" \
		"UPDATE gpkg_contents SET table_name = 'v'" "UPDATE gpkg_geometry_columns SET table_name = 'v'"; do ogrinfo -q x.gpkg -sql "$sql"; done`)
	ctx, stop := context.WithTimeout(t.Context(), time.Second)
	defer stop()
	if err := new(reader).readAll(ctx, onDisk([]string{filepath.Join(folder, "x.gpkg")}), 0); err == nil || !strings.Contains(err.Error(), "takes longer") {
		t.Errorf("a view without end gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(farm)
	f.Add(pointIn("EPSG:3003", 1656961, 5134958))
	f.Add(zipOf(f, "doc.kml", `<kml><NetworkLink><Link><href>a.kml</href></Link></NetworkLink></kml>`, "a.kml",
		`<kml><Placemark><Point><coordinates>11,46</coordinates></Point></Placemark></kml>`).String())
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := Read(strings.NewReader(text)); err == nil {
			for p := range (layer{features: d.Features}).points() {
				if !world.Contains(*p) {
					t.Fatalf("%v is not on Earth", *p)
				}
			}
		}
	})
}
