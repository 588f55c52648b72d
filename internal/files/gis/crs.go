package gis

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/paulmach/orb"
)

const (
	// A datum shift is worth a warning beyond exactM. Beyond roughM it is refused, if a grid would do better.
	exactM, roughM = 1.0, 5.0
	// A projection is often used beyond its zone, but not by so many degrees.
	beyondDegrees = 15
	// maxSystems bounds the searches of PROJ's database.
	maxSystems = 20
)

var (
	world = orb.Bound{Min: orb.Point{-180, -90}, Max: orb.Point{180, 90}}
	wgs84 = regexp.MustCompile(`(?i)^$|\b(CRS:?84h?|EPSG[:/.\d]*[:/](4326|4979)|WGS ?84)$`)
)

// convert brings every layer into WGS 84. Those in one system take one datum shift, so that they stay together.
func (r *reader) convert() error {
	conversions := map[string]*conversion{}
	defer func() {
		for _, c := range conversions {
			c.close()
		}
	}()
	for _, l := range r.layers {
		if err := r.convertLayer(l, conversions); err != nil {
			return file{label: l.file}.blame(err)
		}
	}
	return nil
}

func (r *reader) convertLayer(l layer, conversions map[string]*conversion) error {
	c, asItIs := conversions[l.crs], wgs84.MatchString(l.crs)
	for p := range l.points() {
		if !asItIs && c == nil {
			if len(conversions) == maxSystems {
				return fmt.Errorf("more than the limit of %d coordinate systems", maxSystems)
			}
			var err error
			if c, err = newConversion(l.crs, *p); err != nil {
				return err
			}
			conversions[l.crs] = c
			if warning, err := c.judge(*p); err != nil {
				return err
			} else if warning != "" {
				r.Warnings = append(r.Warnings, warning)
			}
		}
		given := *p
		if !asItIs {
			*p = c.apply(given)
		}
		switch {
		case world.Contains(*p) && !math.IsNaN(p[0]+p[1]):
		case world.Contains(orb.Point{given[1], given[0]}):
			return fmt.Errorf("%g is no latitude: latitude and longitude are swapped; each point must give longitude first", given[1])
		case !asItIs:
			return c.outside(given)
		default:
			return fmt.Errorf("the point %.1f, %.1f is in projected coordinates, but the file names no projection; "+
				"give a shapefile's .prj file with it, or export the layer in WGS 84 (EPSG:4326)", given[0], given[1])
		}
	}
	return nil
}

func (c *conversion) outside(p orb.Point) error {
	return fmt.Errorf("the point %.8g, %.8g cannot be in %.80q, which the file names; assign the layer its true coordinate system", p[0], p[1], c.name)
}

// judge says how far the conversion can be trusted around a point of the file.
func (c *conversion) judge(p orb.Point) (warning string, err error) {
	const export = "export the layer in WGS 84 (EPSG:4326) from a GIS that"
	at := c.apply(p)
	inArea := c.area.Min[0] > c.area.Max[0] || c.area.Pad(beyondDegrees).Contains(at) // the former crosses the date line
	inDegrees := world.Contains(p) && p != orb.Point{math.Round(p[0]*1e3) / 1e3, math.Round(p[1]*1e3) / 1e3} && c.area.Contains(p)
	grids := strings.TrimSpace(c.grids)
	switch {
	case !world.Contains(at) || !inArea || c.projected && inDegrees:
		return "", c.outside(p)
	case grids != "" && (c.unshifted || c.accuracyM > roughM):
		return "", fmt.Errorf("without the grid %s, %.80q would be converted more than a row out; put that in %s, or %s has it", grids, c.name, c.gridFolder, export)
	case c.unshifted && !c.earthCentred:
		return "", fmt.Errorf("no shift from the datum of %.80q to WGS 84 is known at %.2f, %.2f, so it may lie hundreds of metres out; %s knows one",
			c.name, at[0], at[1], export)
	case c.unshifted:
		return fmt.Sprintf("The map's datum, that of %.80q, is taken to be WGS 84, which may put it 2 m out.", c.name), nil
	case c.accuracyM > exactM:
		warning = fmt.Sprintf("The map is converted from %.80q only to within %.2g m, so check that flights land on the right rows.", c.name, c.accuracyM)
		if grids != "" {
			warning += fmt.Sprintf(" The grid %s would do better.", grids)
		}
	}
	return warning, nil
}
