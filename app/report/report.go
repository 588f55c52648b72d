// Package report writes a survey for people and for other programs: as text, a printable page, CSV and GeoJSON.
package report

import (
	"bufio"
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
}

// File is one form of a report.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// Files lists the report's forms. The page is first.
func (r *Report) Files() []File {
	files := []File{
		{"report.html", r.HTML}, {"blocks.csv", r.blocksCSV}, {"rows.csv", r.rowsCSV}, {"stretches.csv", r.stretchesCSV},
		{"flights.csv", r.flightsCSV}, {"yield.geojson", r.yieldGeoJSON}, {"stretches.geojson", r.stretchesGeoJSON},
	}
	if r.Fruit != nil {
		files = append(files, File{"fruit.csv", r.fruitCSV}, File{"fruit.geojson", r.fruitGeoJSON})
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
	if slices.Contains([]string{".pdf", ".csv", ".xlsx", ".json", ".geojson"}, strings.ToLower(filepath.Ext(path))) {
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
	Orchard Total                `json:"orchard"`
	Blocks  []schemas.BlockYield `json:"blocks"`
	// Placement says what became of each flight's fruit.
	Placement  []schemas.FlightUse `json:"placement"`
	HandCounts []schemas.PanelUse  `json:"hand_counts"`
	Surveys    []schemas.Survey    `json:"surveys"`
	Notes      []string            `json:"notes"`
	Files      []string            `json:"files,omitempty"`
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
