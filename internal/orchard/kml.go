package orchard

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/paulmach/orb"

	"bushel/internal/files/document"
)

var (
	// Google Earth has no fields to fill in, so its users write "name: value" lines in the description.
	describedProperty = regexp.MustCompile(`([^\n;:=]+)[:=]([^\n;]+)`)
	markup            = regexp.MustCompile(`<[^>]*>`)
	spacedComma       = regexp.MustCompile(`\s*,\s*`)
)

type kmlFolder struct {
	Name       string         `xml:"name"`
	Documents  []kmlFolder    `xml:"Document"`
	Folders    []kmlFolder    `xml:"Folder"`
	Placemarks []kmlPlacemark `xml:"Placemark"`
}

type kmlPlacemark struct {
	Name        string `xml:"name"`
	Description string `xml:"description"`
	Data        []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value"`
	} `xml:"ExtendedData>Data"`
	Fields []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:",chardata"`
	} `xml:"ExtendedData>SchemaData>SimpleData"`
	kmlGeometry
}

type kmlGeometry struct {
	Polygons []struct {
		Outer string   `xml:"outerBoundaryIs>LinearRing>coordinates"`
		Inner []string `xml:"innerBoundaryIs>LinearRing>coordinates"`
	} `xml:"Polygon"`
	Lines []string      `xml:"LineString>coordinates"`
	Parts []kmlGeometry `xml:"MultiGeometry"`
}

func readKMZ(data []byte) (drawing, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return drawing{}, fmt.Errorf("not a readable KMZ: %w", err)
	}
	for _, file := range archive.File {
		if !strings.EqualFold(path.Ext(file.Name), ".kml") {
			continue
		}
		packed, err := file.Open()
		if err != nil {
			return drawing{}, fmt.Errorf("not a readable KMZ: %w", err)
		}
		defer packed.Close()
		if data, err = document.ReadAll(packed, MaxBytes); err != nil {
			return drawing{}, fmt.Errorf("unpack the KMZ: %w", err)
		}
		return readKML(data)
	}
	return drawing{}, errors.New("a zip archive without a KML file; save the orchard as GeoJSON, KML or KMZ")
}

func readKML(data []byte) (drawing, error) {
	var root kmlFolder
	if err := document.XML(bytes.NewReader(data)).Decode(&root); err != nil {
		return drawing{}, fmt.Errorf("not valid KML: %w", err)
	}
	var drawn drawing
	return drawn, root.addTo(&drawn)
}

func (k kmlFolder) addTo(drawn *drawing) error {
	drawn.name = cmp.Or(drawn.name, strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(k.Name), ".kml"), ".kmz"))
	for _, placemark := range k.Placemarks {
		f, err := placemark.feature()
		if err != nil {
			return fmt.Errorf("placemark %.40q: %w", placemark.Name, err)
		}
		drawn.features = append(drawn.features, f)
	}
	for _, folder := range append(k.Documents, k.Folders...) {
		if err := folder.addTo(drawn); err != nil {
			return err
		}
	}
	return nil
}

func (p kmlPlacemark) feature() (f feature, err error) {
	description := html.UnescapeString(markup.ReplaceAllString(p.Description, "\n"))
	for _, pair := range describedProperty.FindAllStringSubmatch(description, -1) {
		f.set(pair[1], pair[2])
	}
	f.set("name", p.Name)
	for _, data := range p.Data {
		f.set(data.Name, data.Value)
	}
	for _, field := range p.Fields {
		f.set(field.Name, field.Value)
	}
	if err := p.addTo(&f); err != nil {
		return f, err
	}
	return f, checkDegrees(f, "")
}

func (g kmlGeometry) addTo(f *feature) error {
	for _, polygon := range g.Polygons {
		var area orb.Polygon
		for _, text := range append([]string{polygon.Outer}, polygon.Inner...) {
			ring, err := kmlPoints(text)
			if err != nil {
				return err
			}
			area = append(area, ring)
		}
		f.areas = append(f.areas, area)
	}
	for _, text := range g.Lines {
		line, err := kmlPoints(text)
		if err != nil {
			return err
		}
		f.lines = append(f.lines, line)
	}
	for _, part := range g.Parts {
		if err := part.addTo(f); err != nil {
			return err
		}
	}
	return nil
}

func kmlPoints(text string) (points []orb.Point, err error) {
	for tuple := range strings.FieldsSeq(spacedComma.ReplaceAllString(text, ",")) {
		var p orb.Point
		parts := strings.Split(tuple, ",")
		for i := 0; i < 2 && i < len(parts) && err == nil; i++ {
			p[i], err = strconv.ParseFloat(parts[i], 64)
		}
		if err != nil || len(parts) < 2 || len(parts) > 3 || !p.Equal(p) {
			return nil, fmt.Errorf("%.60q is not longitude,latitude with decimal points", tuple)
		}
		points = append(points, p)
	}
	return points, nil
}
