package orchard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
)

// geoObject is any GeoJSON object. Each kind fills in its own members.
type geoObject struct {
	Type        string
	Name        any
	CRS         struct{ Properties struct{ Name string } }
	Features    []geoObject
	Properties  map[string]any
	Geometry    *geoObject
	Geometries  []geoObject
	Coordinates json.RawMessage
}

func readGeoJSON(data []byte) (drawing, error) {
	var root geoObject
	if err := json.Unmarshal(data, &root); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return drawing{}, fmt.Errorf("line %d: not valid JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
		}
		return drawing{}, fmt.Errorf("not GeoJSON: %w", err)
	}
	if strings.EqualFold(root.Type, "Feature") {
		root.Features = []geoObject{root}
	}
	drawn := drawing{name: propertyText(root.Name)}
	for i, object := range root.Features {
		var f feature
		for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
			f.set(name, propertyText(object.Properties[name]))
		}
		if err := object.Geometry.addTo(&f); err != nil {
			return drawing{}, fmt.Errorf("feature %d: the coordinates are not those of a %.20s: %w", i+1, object.Geometry.Type, err)
		}
		if err := checkDegrees(f, root.CRS.Properties.Name); err != nil {
			return drawing{}, err
		}
		drawn.features = append(drawn.features, f)
	}
	return drawn, nil
}

func (g *geoObject) addTo(f *feature) (err error) {
	if g == nil {
		return nil
	}
	var (
		areas orb.MultiPolygon
		lines []orb.LineString
	)
	switch strings.ToLower(g.Type) {
	case "polygon":
		areas = make(orb.MultiPolygon, 1)
		err = json.Unmarshal(g.Coordinates, &areas[0])
	case "multipolygon":
		err = json.Unmarshal(g.Coordinates, &areas)
	case "linestring":
		lines = make([]orb.LineString, 1)
		err = json.Unmarshal(g.Coordinates, &lines[0])
	case "multilinestring":
		err = json.Unmarshal(g.Coordinates, &lines)
	}
	f.areas, f.lines = append(f.areas, areas...), append(f.lines, lines...)
	for i := 0; i < len(g.Geometries) && err == nil; i++ {
		err = g.Geometries[i].addTo(f)
	}
	return err
}

func propertyText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

// checkDegrees refuses projected coordinates. crs is the file's own name for them, if it has one.
func checkDegrees(f feature, crs string) error {
	world := orb.Bound{Min: orb.Point{-180, -90}, Max: orb.Point{180, 90}}
	for _, p := range f.points() {
		if world.Contains(p) {
			continue
		}
		if world.Contains(orb.Point{p[1], p[0]}) {
			return fmt.Errorf("%g is no latitude: latitude and longitude are swapped; each point must give longitude first", p[1])
		}
		if crs != "" {
			crs = fmt.Sprintf(" (%.60s)", crs)
		}
		return fmt.Errorf("the point %.1f, %.1f is in projected coordinates%s, not longitude and latitude; export the layer in WGS 84 (EPSG:4326)", p[0], p[1], crs)
	}
	return nil
}
