package gis

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/paulmach/orb"

	"bushel/internal/files/document"
)

// maxDescribed is the most properties that are taken from a description.
const maxDescribed = 200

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
	Links      []string       `xml:"NetworkLink>Link>href"`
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
	Lines  []string      `xml:"LineString>coordinates"`
	Points []string      `xml:"Point>coordinates"`
	Parts  []kmlGeometry `xml:"MultiGeometry"`
}

// readKML follows links to other files of the same archive, once each, as GDAL writes one for each layer.
func (r *reader) readKML(f file, data []byte, seen map[string]bool) error {
	if err := r.admit(data, map[string]int{"<": 1, ",": 1, ":": 2, "=": 1, "Folder": 8, "Document": 8, "Placemark": 4}); err != nil {
		return err
	}
	var root kmlFolder
	if err := document.XML(bytes.NewReader(bytes.TrimLeft(data, " \t\r\n"))).Decode(&root); err != nil {
		return fmt.Errorf("not valid KML: %w", err)
	}
	all := kmlContents{layer: layer{file: f.label}}
	if err := all.add(root); err != nil {
		return err
	} else if err := r.add(all.name, all.layer); err != nil {
		return err
	}
	for _, link := range all.links {
		var linked file
		if name, err := url.PathUnescape(strings.TrimSpace(link)); f.packed {
			linked, _ = f.beside(path.Join(path.Dir(f.name), strings.TrimSpace(link)))
			if linked.open == nil && err == nil {
				linked, _ = f.beside(path.Join(path.Dir(f.name), name))
			}
		}
		if linked.extension() != ".kml" {
			if !r.strayLink {
				r.Warnings = append(r.Warnings, fmt.Sprintf("The map links to %.80q, which is not read: links are followed only within a KMZ.", link))
			}
			r.strayLink = true
		} else if !seen[linked.name] {
			seen[linked.name] = true
			data, err := r.load(linked)
			if err == nil {
				err = r.readKML(linked, data, seen)
			}
			if err != nil {
				return linked.blame(err)
			}
		}
	}
	return nil
}

type kmlContents struct {
	layer
	name  string
	links []string
}

func (c *kmlContents) add(k kmlFolder) error {
	c.name = cmp.Or(c.name, strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(k.Name), ".kml"), ".kmz"))
	c.links = append(c.links, k.Links...)
	for _, placemark := range k.Placemarks {
		f, err := placemark.feature()
		if err != nil {
			return fmt.Errorf("placemark %.40q: %w", placemark.Name, err)
		}
		c.features = append(c.features, f)
	}
	for _, folder := range append(k.Documents, k.Folders...) {
		if err := c.add(folder); err != nil {
			return err
		}
	}
	return nil
}

func (p kmlPlacemark) feature() (f Feature, err error) {
	description := html.UnescapeString(markup.ReplaceAllString(p.Description[:min(len(p.Description), maxPropertyBytes)], "\n"))
	for _, pair := range describedProperty.FindAllStringSubmatch(description, maxDescribed) {
		f.set(pair[1], pair[2])
	}
	f.set("name", p.Name)
	for _, data := range p.Data {
		f.set(data.Name, data.Value)
	}
	for _, field := range p.Fields {
		f.set(field.Name, field.Value)
	}
	err = p.addTo(&f)
	return f, err
}

func (g kmlGeometry) addTo(f *Feature) error {
	for _, polygon := range g.Polygons {
		var area orb.Polygon
		for _, text := range append([]string{polygon.Outer}, polygon.Inner...) {
			ring, err := kmlPoints(text)
			if err != nil {
				return err
			}
			area = append(area, ring)
		}
		f.Areas = append(f.Areas, area)
	}
	for _, text := range g.Lines {
		line, err := kmlPoints(text)
		if err != nil {
			return err
		}
		f.Lines = append(f.Lines, line)
	}
	for _, text := range g.Points {
		points, err := kmlPoints(text)
		if err != nil {
			return err
		}
		f.Points = append(f.Points, points...)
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
