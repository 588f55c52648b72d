package report

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jonas-p/go-shp"
	"github.com/paulmach/orb"
)

// wgs84 is the .prj of longitude and latitude, in Esri's words.
const wgs84 = `GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]`

// maxFieldBytes is dBASE's limit.
const maxFieldBytes = 254

// writeShapefile writes a zipped shapefile of a sheet whose shapes are single rings, and whose columns have up to ten letters.
func writeShapefile(w io.Writer, name string, s sheet) error {
	folder, err := os.MkdirTemp("", "bushel-shapefile")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	base := filepath.Join(folder, name)
	if err := writeShapes(base, s.columns, slices.Collect(s.records)); err != nil {
		return err
	}
	err = errors.Join(os.WriteFile(base+".prj", []byte(wgs84), 0o666), os.WriteFile(base+".cpg", []byte("UTF-8"), 0o666))
	archive := zip.NewWriter(w)
	for _, extension := range []string{".shp", ".shx", ".dbf", ".prj", ".cpg"} {
		data, readErr := os.ReadFile(base + extension)
		// A fixed time keeps the file the same from day to day.
		file, zipErr := archive.CreateHeader(&zip.FileHeader{Name: name + extension, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err = errors.Join(err, readErr, zipErr); err != nil {
			return err
		}
		if _, err := file.Write(data); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeShapes(base string, columns []string, records []record) error {
	shapes, err := shp.Create(base+".shp", shp.POLYGON)
	if err != nil {
		return err
	}
	fields := fieldsOf(columns, records)
	err = shapes.SetFields(fields)
	for i := 0; i < len(records) && err == nil; i++ {
		var ring []shp.Point
		for _, point := range slices.Backward(records[i].coordinates.(orb.Polygon)[0]) { // a shapefile's run clockwise
			ring = append(ring, shp.Point{X: point[0], Y: point[1]})
		}
		shapes.Write((*shp.Polygon)(shp.NewPolyLine([][]shp.Point{ring})))
		for f, field := range fields {
			err = errors.Join(err, shapes.WriteAttribute(i, f, padded(records[i].values[f], field)))
		}
	}
	shapes.Close()
	// The library leaves the dot out of the table's name, and reports no failure to write a shape.
	if err := errors.Join(err, os.Rename(base+"dbf", base+".dbf")); err != nil {
		return err
	}
	written, err := shp.Open(base + ".shp")
	if err != nil {
		return err
	}
	defer written.Close()
	count := 0
	for written.Next() {
		count++
	}
	if count != len(records) {
		return fmt.Errorf("only %d of %d shapes could be written in %s", count, len(records), os.TempDir())
	}
	return nil
}

// fieldsOf gives each column the type of its values. One without any takes numbers.
func fieldsOf(columns []string, records []record) (fields []shp.Field) {
	for i, column := range columns {
		field := shp.NumberField(column, 12)
		field.Precision = 1
		longest := 1
		for _, r := range records {
			switch value := r.values[i].(type) {
			case int:
				field = shp.NumberField(column, 9)
			case string:
				longest = min(max(longest, len(inert(value))), maxFieldBytes)
				field = shp.StringField(column, uint8(longest))
			}
		}
		fields = append(fields, field)
	}
	return fields
}

// padded fills a field with spaces, where the library would leave zero bytes. Spreadsheets open dBASE tables too.
func padded(value any, field shp.Field) string {
	size := int(field.Size)
	switch value := value.(type) {
	case int:
		return fmt.Sprintf("%*d", size, value)
	case float64:
		return fmt.Sprintf("%*.1f", size, value)
	case string:
		text := inert(value)
		text = strings.ToValidUTF8(text[:min(len(text), size)], "")
		return text + strings.Repeat(" ", size-len(text))
	}
	return strings.Repeat(" ", size)
}
