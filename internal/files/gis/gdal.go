package gis

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// maxConvertedBytes bounds the GeoJSON that GDAL writes, which is longer than the formats that it reads.
	maxConvertedBytes = 2 * MaxBytes
	// bounded holds a program to 512 MiB of memory and 64 MiB a file. A GeoPackage is a database, whose views can run for ever.
	bounded = `ulimit -d 524288; ulimit -f 131072; ulimit -c 0; exec "$@"`
)

// format is one that GDAL may read. None of these refers to other files or to the network, as its VRT would.
type format struct {
	driver, extension string
	is                func(f file, data, head []byte) bool
	parts, options    []string
}

func startsWith(magic string) func(file, []byte, []byte) bool {
	return func(_ file, data, _ []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }
}

var formats = []format{
	{driver: "ESRI Shapefile", extension: ".shp", is: startsWith("\x00\x00\x27\x0a"), parts: shapefileParts},
	{driver: "GPKG", extension: ".gpkg", is: startsWith("SQLite format 3\x00")},
	{driver: "FlatGeobuf", extension: ".fgb", is: startsWith("fgb\x03")},
	{driver: "GML", extension: ".gml", options: []string{"-oo", "DOWNLOAD_SCHEMA=NO", "-oo", "WRITE_GFS=NO"}, is: func(_ file, _, head []byte) bool {
		return bytes.HasPrefix(head, []byte("<")) && bytes.Contains(head, []byte("opengis.net/gml")) && !bytes.Contains(head, []byte("<kml"))
	}},
	{
		driver: "CSV", extension: ".csv", is: func(f file, _, _ []byte) bool { return f.extension() == ".csv" }, parts: []string{".prj"},
		options: []string{"-oo", "X_POSSIBLE_NAMES=x,lon,lng,long,longitude,easting", "-oo", "Y_POSSIBLE_NAMES=y,lat,latitude,northing", "-oo", "KEEP_GEOM_COLUMNS=NO"},
	},
}

// readWithGDAL gives GDAL a copy of a file and its parts, alone in a folder.
func (r *reader) readWithGDAL(ctx context.Context, format format, f file, data []byte) error {
	folder, err := os.MkdirTemp("", "bushel-gis-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	const stem = "map"
	err = os.WriteFile(filepath.Join(folder, stem+format.extension), data, 0o600)
	for _, extension := range format.parts {
		if part, ok := f.part(extension); ok && err == nil {
			if data, err = r.load(part); err == nil {
				err = os.WriteFile(filepath.Join(folder, stem+extension), data, 0o600)
			}
		} else if extension == ".dbf" && err == nil {
			err = errors.New("its .dbf file is missing, which holds the names and spacings; give all the shapefile's parts, or a zip of them")
		}
	}
	if err != nil {
		return err
	}
	input := slices.Concat([]string{"-if", format.driver}, format.options, []string{stem + format.extension})
	listing, err := r.run(ctx, folder, "ogrinfo", slices.Concat([]string{"-json", "-so", "-ro", "-nocount", "-noextent", "-nomd"}, input))
	if err != nil {
		return err
	}
	var info struct {
		Layers []struct {
			Name           string
			GeometryFields []struct{ CoordinateSystem struct{ WKT string } }
		}
	}
	if err := json.Unmarshal(listing, &info); err != nil {
		return fmt.Errorf("GDAL's list of layers: %w", err)
	}
	before := len(r.layers)
	for _, listed := range info.Layers {
		if len(listed.GeometryFields) == 0 { // a table, as of QGIS's styles
			continue
		} else if strings.HasPrefix(listed.Name, "-") {
			return fmt.Errorf("the layer %.40q starts with a hyphen; rename it", listed.Name)
		} else if r.started++; r.started > maxLayers {
			return fmt.Errorf("more than the limit of %d layers", maxLayers)
		}
		output := []string{"-f", "GeoJSON", "-a_srs", "None", "-dim", "XY", "-nlt", "CONVERT_TO_LINEAR", "-lco", "COORDINATE_PRECISION=10", "/vsistdout/"}
		text, err := r.run(ctx, folder, "ogr2ogr", slices.Concat(output, input, []string{listed.Name}))
		if err != nil {
			return err
		}
		_, l, err := r.readGeoJSON(text)
		if l.file, l.crs = f.label, listed.GeometryFields[0].CoordinateSystem.WKT; err != nil {
			return err
		}
		// A GeoPackage has a system of this name for none.
		if kind, name, _ := strings.Cut(l.crs, `["`); strings.HasPrefix(name, "Undefined ") || kind == "ENGCRS" {
			l.crs = ""
		}
		if l.crs == "" && format.extension != ".csv" {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s names no coordinate system, and is taken to be in WGS 84.", f.title("The map")))
		}
		if err := r.add(f.title(""), l); err != nil {
			return err
		}
	}
	if len(r.layers) == before {
		return errors.New("it has no shapes; a table needs the columns longitude and latitude, or WKT")
	}
	return nil
}

func (f file) part(extension string) (file, bool) {
	if f.beside == nil {
		return file{}, false
	}
	return f.beside(f.stem() + extension)
}

func (f file) title(otherwise string) string {
	if f.name == "" {
		return otherwise
	}
	return strings.ToValidUTF8(path.Base(f.stem()), "")
}

// run runs one of GDAL's programs with settings of its own, and returns what it writes.
func (r *reader) run(ctx context.Context, folder, program string, args []string) ([]byte, error) {
	binary, err1 := installed("bin", program)
	database, err2 := installed("share/proj", "proj.db")
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", slices.Concat([]string{"-c", bounded, "sh", binary}, args)...)
	cmd.Dir, cmd.Env = folder, []string{
		"PROJ_DATA=" + filepath.Dir(database), "PROJ_NETWORK=OFF", "GDAL_DRIVER_PATH=disable", "GDAL_DATA=" + folder, "TMPDIR=" + folder,
		"SHAPE_RESTORE_SHX=YES", "GML_FIELDTYPES=ALWAYS_STRING", "GML_SKIP_RESOLVE_ELEMS=ALL", "OGR_SQLITE_LOAD_EXTENSIONS=", "CPL_MAX_ERROR_REPORTS=100",
	}
	output, complaints := &capped{room: maxConvertedBytes - r.convertedBytes}, &capped{room: 1 << 20}
	cmd.Stdout, cmd.Stderr = output, complaints
	err := cmd.Run()
	r.convertedBytes += int64(len(output.data))
	// GDAL reads on past a shape that is cut off, and ends well.
	_, complaint, failed := strings.Cut("\n"+string(complaints.data), "\nERROR ")
	complaint, _, _ = strings.Cut(complaint, "\n")
	switch {
	case output.room < 0:
		return nil, fmt.Errorf("its shapes come to more than the limit of %d MiB as text", maxConvertedBytes>>20)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("it takes longer to read than the limit of %.0f s", maxTime.Seconds())
	case failed:
		return nil, fmt.Errorf("it is damaged or cut short: GDAL's error %.200q", complaint)
	case err != nil:
		return nil, fmt.Errorf("it is damaged, or needs more than the limit of 512 MiB of memory: GDAL's %s: %w", program, err)
	}
	return output.data, nil
}

// capped is a buffer that fails when it is full, which ends the program that writes to it.
type capped struct {
	data []byte
	room int64
}

func (c *capped) Write(more []byte) (int, error) {
	if c.room -= int64(len(more)); c.room < 0 {
		return 0, io.ErrShortWrite
	}
	c.data = append(c.data, more...)
	return len(more), nil
}
