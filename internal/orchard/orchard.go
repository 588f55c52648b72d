// Package orchard holds what a grower knows of an orchard: its blocks and rows, records and settings.
package orchard

import (
	"fmt"
	"io"
	"strings"

	"github.com/paulmach/orb"

	"bushel/internal/files/gis"
)

// Limits on input, each well above an orchard of 1,000 ha.
const (
	// MaxBytes is the size of the largest file, before and after unpacking.
	MaxBytes = gis.MaxBytes
	// MaxRows is the most rows in an orchard.
	MaxRows = 100_000
	// maxRowsM is the rows' greatest total length.
	maxRowsM = 20_000_000
	// maxSpanM is the greatest distance across an orchard, within which a flat map is true to about half a percent.
	maxSpanM = 60_000
)

// Orchard is a grower's blocks. Its points are WGS 84 longitude and latitude.
type Orchard struct {
	Name   string  `json:"name"`
	Blocks []Block `json:"blocks"`
	// Unused names the properties in its file that say nothing to bushel.
	Unused []string `json:"unused,omitempty"`
	// Notes say how its file was understood. Warnings hold for every forecast: they say why the map may be out.
	Notes    []string `json:"notes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Block is a planting that is picked as one.
type Block struct {
	// ID is unique in the orchard, and safe in a subject.
	ID       string           `json:"id"`
	Name     string           `json:"name"`
	Cultivar string           `json:"cultivar,omitempty"`
	Outline  orb.MultiPolygon `json:"outline"`
	// Rows is empty until flights show them, if the file does not.
	Rows []Row `json:"rows"`
	// Inferred is nil if the file draws the rows, or gives their spacing and bearing.
	Inferred *Inference `json:"inferred,omitempty"`
	// Planted is the year of planting; 0 if unknown.
	Planted int `json:"planted,omitempty"`
	// NonBearing says that no crop is expected, so that the block borrows none and lends none.
	NonBearing bool `json:"non_bearing,omitempty"`
	// Settings are those in the orchard's file. Plan.SetOrchard enters the ones that are new.
	Settings Settings `json:"settings,omitzero"`
}

// Row is a line of trees. Places along it are measured from its first point, and its sides are named looking from there.
type Row struct {
	Name string         `json:"name"`
	Line orb.LineString `json:"line"`
	// TreeSpacingM is 0 when unknown. Tree 1 stands on the first so many metres, and gaps have numbers too.
	TreeSpacingM float64 `json:"tree_spacing_m,omitempty"`
	// Gaps is the share of its places that have no tree, and Pollinisers the share of its trees that are not picked with it.
	Gaps        float64 `json:"gaps,omitempty"`
	Pollinisers float64 `json:"pollinisers,omitempty"`
}

// Read reads an orchard from one file, in any of the formats of package gis.
func Read(r io.Reader) (*Orchard, error) {
	drawn, err := gis.Read(r)
	if err != nil {
		return nil, err
	}
	return build(drawn)
}

// ReadFiles reads one orchard from several files, as when blocks and rows are layers of their own.
func ReadFiles(paths ...string) (*Orchard, error) {
	drawn, err := gis.ReadFiles(paths...)
	if err != nil {
		return nil, err
	}
	orchard, err := build(drawn)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(paths, ", "), err)
	}
	return orchard, nil
}
