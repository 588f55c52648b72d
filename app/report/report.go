// Package report writes a survey for people and for other programs: as text, a printable page, CSV, GeoJSON and a shapefile.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bushel/internal/files/outfile"
	"bushel/schemas"
)

// Report is one survey of an orchard.
type Report struct {
	*schemas.Forecast
	// Surveys are all of the orchard's, oldest first.
	Surveys []schemas.Survey
	// Fruit yields the survey's visible fruit; nil leaves out the files of single fruit.
	Fruit iter.Seq[schemas.PlacedFruit]
	// Issue is nil unless the forecast is a frozen one.
	Issue *schemas.Issue
	// Issued are the season's issued forecasts.
	Issued []schemas.Outcome
}

// File is one form of a report.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// Files lists the report's forms. The page is first.
func (r *Report) Files() []File {
	asCSV := func(name string, of func() sheet) File {
		return File{name + ".csv", func(w io.Writer) error {
			if r.Units == schemas.US {
				return writeCSV(w, withUS(of()))
			}
			return writeCSV(w, of())
		}}
	}
	asGeoJSON := func(name string, of func() sheet) File {
		return File{name + ".geojson", func(w io.Writer) error { return writeGeoJSON(w, of()) }}
	}
	files := []File{
		{"report.html", r.HTML}, asCSV("blocks", r.blocks), asCSV("rows", r.rows), asCSV("stretches", r.stretches), asCSV("flights", r.flights),
		asCSV("cultivars", r.cultivars), asCSV("sizes", r.sizes), asCSV("packout", r.packout), asCSV("picking", r.weeks), asCSV("trees", r.trees),
		asCSV("used-hand-counts", r.handCounts), asCSV("used-samples", r.samples),
		asGeoJSON("yield", r.blocks), asGeoJSON("rows", r.rows), asGeoJSON("stretches", r.stretches), asGeoJSON("thinning", r.thinning),
		{"thinning.shp.zip", func(w io.Writer) error { return writeShapefile(w, "thinning", r.thinning()) }},
	}
	if r.Fruit != nil {
		files = append(files, asCSV("fruit", r.fruit), asGeoJSON("fruit", r.fruit))
	}
	return files
}

// withFruit is an empty report that has every form.
func withFruit() *Report { return &Report{Fruit: func(func(schemas.PlacedFruit) bool) {}} }

// FileNames lists every form that a report can have, in the order of Files.
func FileNames() (names []string) {
	for _, file := range withFruit().Files() {
		names = append(names, file.Name)
	}
	return names
}

// targets returns where Save puts each file that it writes, in the order of Files.
func (r *Report) targets(path string) (paths []string) {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".html" || extension == ".htm" {
		return []string{path}
	}
	for _, file := range r.Files() {
		paths = append(paths, filepath.Join(path, file.Name))
	}
	return paths
}

// Prepare makes the folder for Save, and refuses a path at which it would fail or replace an input.
func Prepare(path string, inputs []string) error {
	if slices.Contains([]string{".pdf", ".csv", ".xlsx", ".json", ".geojson", ".zip", ".shp"}, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("cannot write %s: name a folder, which gets the CSV and GeoJSON files too, or an .html file, which prints to PDF", path)
	}
	paths := withFruit().targets(path)
	if err := os.MkdirAll(filepath.Dir(paths[0]), 0o777); err != nil {
		return err
	}
	return outfile.Check(paths, inputs)
}

// Save writes every file into a folder or, to a path that ends in .html, the page alone. It returns their paths.
func (r *Report) Save(path string) ([]string, error) {
	paths, files := r.targets(path), r.Files()
	for i, path := range paths {
		err := outfile.Write(path, func(w io.Writer) error {
			buffered := bufio.NewWriterSize(w, 1<<16)
			if err := files[i].Write(buffered); err != nil {
				return err
			}
			return buffered.Flush()
		})
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Summary is a report as the commands print it under --json.
type Summary struct {
	Orchard   Total                   `json:"orchard"`
	Blocks    []schemas.BlockYield    `json:"blocks"`
	Cultivars []schemas.CultivarYield `json:"cultivars"`
	Weeks     []schemas.PickingWeek   `json:"weeks"`
	// Placement says what became of each flight's fruit.
	Placement  []schemas.FlightUse `json:"placement"`
	HandCounts []schemas.PanelUse  `json:"hand_counts"`
	Samples    []schemas.SampleUse `json:"samples"`
	Surveys    []schemas.Survey    `json:"surveys"`
	Units      schemas.Units       `json:"units"`
	// Issue is there if the forecast is a frozen one. Issued are forecasts beside what was picked.
	Issue  *schemas.Issue    `json:"issue,omitempty"`
	Issued []schemas.Outcome `json:"issued,omitempty"`
	Notes  []string          `json:"notes"`
	// Next and Plan are as in schemas.Forecast.
	Next  string            `json:"next,omitempty"`
	Plan  *schemas.Progress `json:"plan,omitempty"`
	Files []string          `json:"files,omitempty"`
}

// Total is the whole orchard's yield.
type Total struct {
	Name   string `json:"name"`
	Survey string `json:"survey"`
	schemas.Yield
	Unplaced int `json:"unplaced"`
}

// Summary leaves out the rows and the map.
func (r *Report) Summary() *Summary {
	s := &Summary{
		Orchard: Total{r.Name, r.Survey.Name, r.Survey.Yield, r.Survey.Unplaced}, Notes: r.Notes, Surveys: []schemas.Survey{},
		Placement: append([]schemas.FlightUse{}, r.Flights...), HandCounts: append([]schemas.PanelUse{}, r.Panels...),
		Cultivars: append([]schemas.CultivarYield{}, r.Cultivars...), Weeks: append([]schemas.PickingWeek{}, r.Weeks...),
		Samples: append([]schemas.SampleUse{}, r.Samples...), Units: cmp.Or(r.Units, schemas.Metric), Issue: r.Issue, Issued: r.Issued,
		Next: r.Next, Plan: r.Plan,
	}
	for _, survey := range r.Surveys {
		if survey.Flights > 0 {
			s.Surveys = append(s.Surveys, survey)
		}
	}
	for _, block := range r.Blocks {
		block.Outline, block.Rows = nil, nil
		s.Blocks = append(s.Blocks, block)
	}
	return s
}
