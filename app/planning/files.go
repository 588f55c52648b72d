package planning

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"bushel/app/forecast"
	"bushel/app/report"
	"bushel/internal/files/document"
	"bushel/internal/files/outfile"
	"bushel/schemas"
)

const (
	planFile, countsFile = "plan.json", "hand-counts.csv"
	// maxBytes holds the plan, or the forecast, of the largest orchard.
	maxBytes = 256 << 20
)

var missionName = regexp.MustCompile(`^mission-[0-9]+-[\w-]+$`)

// Forms lists the result's files.
func (r *Result) Forms() []report.File {
	files := []report.File{
		{Name: "field-sheet.html", Write: func(w io.Writer) error { return report.FieldSheet(w, &r.Itinerary) }},
		{Name: countsFile, Write: func(w io.Writer) error { return report.BlankCounts(w, &r.Itinerary) }},
		{Name: planFile, Write: func(w io.Writer) error { return json.NewEncoder(w).Encode(r) }},
	}
	for _, m := range r.missions {
		files = append(files, report.File{Name: m.Name + ".kmz", Write: m.WriteKMZ}, report.File{Name: m.Name + ".csv", Write: m.WriteLitchi})
	}
	return files
}

// Save writes the files into a folder, and notes their paths. It never replaces an input, or counts that have been filled in.
// The missions of the plan that was there are removed, so that none is flown by mistake.
func (r *Result) Save(folder string, inputs []string) error {
	old, _ := document.ReadFile(filepath.Join(folder, planFile), Read) // a new folder has none
	counts := filepath.Join(folder, countsFile)
	if there, err := os.ReadFile(counts); err == nil && !isBlank(there, &old) && !isBlank(there, &r.Itinerary) {
		return fmt.Errorf("%s may have been filled in; move it away, or choose another folder", counts)
	}
	var paths []string
	files := r.Forms()
	for _, file := range files {
		paths = append(paths, filepath.Join(folder, file.Name))
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	} else if err := outfile.Check(paths, inputs); err != nil {
		return err
	}
	for i, file := range files {
		if err := outfile.Write(paths[i], file.Write); err != nil {
			return err
		}
	}
	for _, m := range old.Missions {
		for _, ending := range []string{".kmz", ".csv"} {
			if path := filepath.Join(folder, m.Name+ending); missionName.MatchString(m.Name) && !slices.Contains(paths, path) {
				if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
		}
	}
	r.Files = paths
	return nil
}

func isBlank(counts []byte, of *schemas.Itinerary) bool {
	var blank bytes.Buffer
	return report.BlankCounts(&blank, of) == nil && bytes.Equal(counts, blank.Bytes())
}

// Read reads what Save wrote as plan.json.
func Read(r io.Reader) (plan schemas.Itinerary, err error) {
	data, err := document.ReadAll(document.Text(r), maxBytes)
	if err != nil {
		return plan, err
	}
	if err := json.Unmarshal(data, &plan); err != nil || plan.Within <= 0 || plan.Stretches == nil {
		return schemas.Itinerary{}, errors.New("not the " + planFile + " that `bushel plan` writes")
	}
	return plan, nil
}

// ReadEarlier reads a survey from an issued forecast, from what `report` or `count` prints as JSON, or from the API's forecast.
func ReadEarlier(r io.Reader) (*schemas.Forecast, error) {
	data, err := document.ReadAll(document.Text(r), maxBytes)
	if err != nil {
		return nil, err
	}
	var keys struct{ Forecast, Placement json.RawMessage }
	f, summary := new(schemas.Forecast), new(report.Summary)
	switch err = json.Unmarshal(data, &keys); {
	case err != nil:
	case keys.Forecast != nil:
		issued, err := forecast.ReadIssued(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		f = issued.Forecast
	case keys.Placement != nil:
		err = json.Unmarshal(data, summary)
		f.Blocks, f.Flights, f.Panels, f.Units = summary.Blocks, summary.Placement, summary.HandCounts, summary.Units
		for _, survey := range summary.Surveys {
			if survey.Name == summary.Orchard.Survey {
				f.Survey = survey
			}
		}
	default:
		err = json.Unmarshal(data, f)
	}
	if err != nil || f.Survey.Name == "" {
		return nil, errors.New("not an issued forecast, or the JSON of a report with a survey")
	}
	return f, nil
}
