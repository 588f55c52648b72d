package gis

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paulmach/orb"

	"bushel/internal/files/document"
)

// recordSeparator may start each feature of a sequence (RFC 8142).
const recordSeparator = "\x1e"

// geoObject is any GeoJSON object. Each kind fills in its own members.
type geoObject struct {
	Type string
	Name any
	CRS  *struct {
		Properties struct{ Name, Href, Code any }
	}
	Features    []*json.RawMessage
	Properties  json.RawMessage
	Geometry    *geoObject
	Geometries  []*geoObject
	Coordinates json.RawMessage
}

// readGeoJSON reads a collection, a feature, or a sequence of either.
func (r *reader) readGeoJSON(data []byte) (name string, l layer, err error) {
	data = bytes.ReplaceAll(document.Decode(data), []byte(recordSeparator), nil)
	if err := r.admit(data, map[string]int{",": 1, "{": 2}); err != nil {
		return "", l, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var root geoObject
		if err := decoder.Decode(&root); err != nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data[decoder.InputOffset():], new(struct{}))); ok && !errors.As(err, new(*json.UnmarshalTypeError)) {
				return "", l, fmt.Errorf("line %d: not valid JSON: %w", 1+bytes.Count(data[:decoder.InputOffset()+syntax.Offset], []byte("\n")), syntax)
			}
			return "", l, fmt.Errorf("not GeoJSON: %w", err)
		}
		if name = cmp.Or(name, propertyText(root.Name)); root.CRS != nil {
			named := root.CRS.Properties
			if l.crs = cmp.Or(propertyText(named.Name), propertyText(named.Href)); named.Code != nil {
				l.crs = "EPSG:" + propertyText(named.Code)
			}
		}
		if strings.EqualFold(root.Type, "Feature") {
			err = l.add(root)
		}
		for i := 0; i < len(root.Features) && err == nil; i++ {
			var object geoObject
			if root.Features[i] == nil {
				continue
			} else if err = json.Unmarshal(*root.Features[i], &object); err != nil {
				return "", l, fmt.Errorf("not GeoJSON: feature %d: %w", i+1, err)
			}
			err = l.add(object)
		}
		if err != nil {
			return "", l, err
		}
	}
	return name, l, nil
}

func (l *layer) add(object geoObject) error {
	var f Feature
	var properties map[string]any
	if len(object.Properties) > maxPropertyBytes {
		return fmt.Errorf("feature %d: its properties are larger than the limit of %d MiB", len(l.features)+1, maxPropertyBytes>>20)
	} else if err := json.Unmarshal(object.Properties, &properties); err != nil && object.Properties != nil {
		return fmt.Errorf("not GeoJSON: feature %d: %w", len(l.features)+1, err)
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		f.set(name, propertyText(properties[name]))
	}
	if err := object.Geometry.addTo(&f); err != nil {
		return fmt.Errorf("feature %d: the coordinates are not those of a %.20s: %w", len(l.features)+1, object.Geometry.Type, err)
	}
	if l.features = append(l.features, f); len(l.features) > MaxFeatures {
		return errTooMany
	}
	return nil
}

func (g *geoObject) addTo(f *Feature) (err error) {
	if g == nil {
		return nil
	}
	var (
		areas  orb.MultiPolygon
		lines  []orb.LineString
		points orb.MultiPoint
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
	case "point":
		var position []float64 // which may be empty
		if err = json.Unmarshal(g.Coordinates, &position); len(position) >= 2 {
			points = orb.MultiPoint{orb.Point(position)}
		}
	case "multipoint":
		err = json.Unmarshal(g.Coordinates, &points)
	}
	f.Areas, f.Lines, f.Points = append(f.Areas, areas...), append(f.Lines, lines...), append(f.Points, points...)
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
