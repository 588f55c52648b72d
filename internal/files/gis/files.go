package gis

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bushel/internal/files/document"
)

const maxMembers, maxNesting = 10_000, 2

var (
	// shapefileParts are those that GDAL needs, and companions the files that are saved beside a map and add nothing.
	shapefileParts = []string{".shx", ".dbf", ".prj", ".cpg"}
	companions     = []string{".qix", ".qpj", ".qmd", ".qml", ".sbn", ".sbx", ".fix", ".xsd", ".gfs", ".csvt"}
	// packedMaps are the members of an archive that are read.
	packedMaps = []string{".shp", ".gpkg", ".fgb", ".gml", ".kml", ".kmz", ".zip", ".geojson", ".geojsonl", ".geojsons", ".json"}

	errUnknown = errors.New("not GeoJSON, KML or KMZ, a shapefile, a GeoPackage, FlatGeobuf or GML; in QGIS, use Export > Save Features As > GeoPackage")
)

// file lies on disk or in an archive.
type file struct {
	// name is its path there, and label what users know it by.
	name, label string
	open        func() (io.ReadCloser, error)
	packed      bool
	// beside finds a file that lies with it, in any letter case.
	beside func(name string) (file, bool)
}

func (f file) extension() string { return strings.ToLower(path.Ext(f.name)) }

func (f file) stem() string { return strings.TrimSuffix(f.name, path.Ext(f.name)) }

func (f file) blame(err error) error {
	if err == nil || f.label == "" {
		return err
	}
	return fmt.Errorf("%s: %w", f.label, err)
}

func onDisk(paths []string) (files []file) {
	for _, name := range paths {
		files = append(files, file{name: name, label: name, open: func() (io.ReadCloser, error) { return os.Open(name) }, beside: besideOnDisk})
	}
	return files
}

func besideOnDisk(name string) (file, bool) {
	entries, _ := os.ReadDir(filepath.Dir(name)) // a folder that cannot be listed has no parts
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), filepath.Base(name)) {
			return onDisk([]string{filepath.Join(filepath.Dir(name), entry.Name())})[0], true
		}
	}
	return file{}, false
}

func (r *reader) load(f file) ([]byte, error) {
	source, err := f.open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	data, err := document.ReadAll(source, MaxBytes)
	if f.packed {
		if r.unpackedBytes += int64(len(data)); r.unpackedBytes > MaxBytes {
			return nil, fmt.Errorf("unpacked, larger than the limit of %d MiB", MaxBytes>>20)
		}
	}
	return data, err
}

func (r *reader) readAll(ctx context.Context, files []file, depth int) error {
	for _, f := range files {
		isMain := func(other file) bool {
			return other.stem() == f.stem() && slices.Contains([]string{".shp", ".csv"}, other.extension())
		}
		switch {
		case slices.Contains(companions, f.extension()) || strings.HasSuffix(strings.ToLower(f.name), ".shp.xml"):
		case !slices.Contains(shapefileParts, f.extension()):
			if err := r.readFile(ctx, f, depth); err != nil {
				return f.blame(err)
			}
		case !slices.ContainsFunc(files, isMain):
			return f.blame(errors.New("only a part of a shapefile; give its .shp file too"))
		}
	}
	return nil
}

// readFile tells formats apart by their first bytes, since an upload may have any name.
func (r *reader) readFile(ctx context.Context, f file, depth int) error {
	data, err := r.load(f)
	if err != nil {
		return err
	}
	if document.IsZip(data) {
		return r.readArchive(ctx, f, data, depth)
	}
	head := bytes.TrimLeft(document.Decode(data[:min(len(data), 1<<16)]), " \t\r\n"+recordSeparator)
	for _, format := range formats {
		if format.is(f, data, head) {
			return r.readWithGDAL(ctx, format, f, data)
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("<")):
		return r.readKML(f, data, map[string]bool{f.name: true})
	case bytes.HasPrefix(head, []byte("{")):
		name, l, err := r.readGeoJSON(data)
		if l.file = f.label; err != nil {
			return err
		}
		return r.add(name, l)
	}
	return errUnknown
}

func (r *reader) readArchive(ctx context.Context, outer file, data []byte, depth int) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("not a readable zip archive: %w", err)
	} else if len(archive.File) > maxMembers || depth == maxNesting {
		return fmt.Errorf("more than the limit of %d files in an archive, or of %d archives in one another", maxMembers, maxNesting)
	}
	var maps []file
	byName := map[string]file{}
	beside := func(name string) (file, bool) {
		f, ok := byName[strings.ToLower(name)]
		return f, ok
	}
	for _, member := range archive.File {
		name := path.Clean(strings.ReplaceAll(member.Name, `\`, "/"))
		f := file{name: name, label: fmt.Sprintf("%.80q", name), open: member.Open, packed: true, beside: beside}
		// macOS packs a file of its own, ._NAME, for each.
		if byName[strings.ToLower(name)] = f; slices.Contains(packedMaps, f.extension()) && !strings.HasPrefix(path.Base(name), "._") && !member.FileInfo().IsDir() {
			maps = append(maps, f)
		}
	}
	// A KMZ shows one document, and what that links to.
	if root, ok := beside("doc.kml"); ok {
		maps = []file{root}
	} else if i := slices.IndexFunc(maps, func(f file) bool { return f.extension() == ".kml" }); i >= 0 && outer.extension() == ".kmz" {
		maps = maps[i : i+1]
	}
	if len(maps) == 0 {
		return errors.New("a zip archive without a .shp, .gpkg, .kml or .geojson file")
	}
	return r.readAll(ctx, maps, depth+1)
}
