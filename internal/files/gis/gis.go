// Package gis reads shapes and their properties from map files, and gives them in WGS 84.
//
// GeoJSON and KML are read here, since people write them by hand and Google Earth has no fields. GDAL reads the other
// formats in a process of its own (gdal.go), and PROJ converts the coordinates of all (proj.go).
package gis

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/paulmach/orb"
)

// Limits on all the files of one drawing together.
const (
	// MaxBytes is the size of the largest file, and of all that is unpacked from archives.
	MaxBytes = 64 << 20
	// MaxFeatures is about 150 ha of single trees.
	MaxFeatures = 500_000
	// maxValues bounds numbers, properties and tags, the shortest of which take many times their room once they are decoded.
	maxValues = 8_000_000
	// maxPropertyBytes is the size of one feature's properties.
	maxPropertyBytes = 1 << 20
	// maxLayers bounds the times that GDAL is started, and maxTime how long it works.
	maxLayers, maxTime = 100, 30 * time.Second
)

var errTooMany = fmt.Errorf("more than the limit of %d features, or of %d values", MaxFeatures, maxValues)

// Drawing is the shapes of some files, whatever their formats.
type Drawing struct {
	Name     string
	Features []Feature
	// Warnings say why shapes may be missing, or lie metres from their true place.
	Warnings []string
}

// Feature is a shape in longitude and latitude.
type Feature struct {
	// Of two properties with one name, the later holds.
	Properties []Property
	Areas      orb.MultiPolygon
	Lines      []orb.LineString
	Points     orb.MultiPoint
}

// Property has its value as text, whatever its type in the file.
type Property struct{ Name, Value string }

func (f *Feature) set(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		f.Properties = append(f.Properties, Property{strings.TrimSpace(name), value})
	}
}

// layer is features as their file has them. Its crs is empty if the file names none.
type layer struct {
	file, crs string
	features  []Feature
}

// reader collects layers.
type reader struct {
	Drawing
	layers                    []layer
	features, values, started int
	// strayLink says that a link has been warned of. One warning serves for all.
	strayLink                     bool
	unpackedBytes, convertedBytes int64
}

// Read reads one file without a name.
func Read(source io.Reader) (*Drawing, error) {
	return read([]file{{open: func() (io.ReadCloser, error) { return io.NopCloser(source), nil }}})
}

// ReadFiles reads files as one drawing. A shapefile's parts are found beside it, whether or not they are listed.
func ReadFiles(paths ...string) (*Drawing, error) { return read(onDisk(paths)) }

func read(files []file) (*Drawing, error) {
	ctx, stop := context.WithTimeout(context.Background(), maxTime)
	defer stop()
	var r reader
	if err := r.readAll(ctx, files, 0); err != nil {
		return nil, err
	}
	if err := r.convert(); err != nil {
		return nil, err
	}
	for _, l := range r.layers {
		r.Features = append(r.Features, l.features...)
	}
	return &r.Drawing, nil
}

func (r *reader) add(name string, l layer) error {
	r.Name, r.layers = cmp.Or(r.Name, name), append(r.layers, l)
	for _, f := range l.features {
		if r.features += max(len(f.Points), 1); r.features > MaxFeatures {
			return errTooMany
		}
	}
	return nil
}

// admit refuses text that holds too much, before it is decoded. Each of its marks stands for so many values.
func (r *reader) admit(text []byte, marks map[string]int) error {
	for mark, values := range marks {
		r.values += values * bytes.Count(text, []byte(mark))
	}
	if r.values > maxValues {
		return errTooMany
	}
	return nil
}

// points yields every point of a layer, to be changed in place.
func (l layer) points() iter.Seq[*orb.Point] {
	return func(yield func(*orb.Point) bool) {
		for _, f := range l.features {
			runs := [][]orb.Point{f.Points}
			for _, line := range f.Lines {
				runs = append(runs, line)
			}
			for _, polygon := range f.Areas {
				for _, ring := range polygon {
					runs = append(runs, ring)
				}
			}
			for _, run := range runs {
				for i := range run {
					if !yield(&run[i]) {
						return
					}
				}
			}
		}
	}
}
