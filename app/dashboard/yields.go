package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"bushel/app/forecast"
	"bushel/app/report"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// Orchard is a line of the list of orchards.
type Orchard struct {
	ID      string `json:"id"`
	Flights int    `json:"flights"`
	// Total is null until the orchard has blocks and rows.
	Total *schemas.YieldCount `json:"total"`
}

// Forecast is all that the page shows of a survey.
type Forecast struct {
	*schemas.Forecast
	Surveys []schemas.Survey `json:"surveys"`
	// Shades are the fruit per metre at which the map, like the report's, changes colour.
	Shades []float64 `json:"shades"`
}

func (s *Server) orchards(w http.ResponseWriter, r *http.Request) error {
	orchards, err := s.register.orchards(r.Context())
	for i := 0; i < len(orchards) && err == nil; i++ {
		orchards[i].Total, _, err = store.Load[schemas.YieldCount](r.Context(), s.bus, schemas.TotalSubject(orchards[i].ID))
	}
	if err != nil {
		return err
	}
	return show(w, r, orchards)
}

func (s *Server) total(w http.ResponseWriter, r *http.Request) error { return s.showCount(w, r, "") }

func (s *Server) block(w http.ResponseWriter, r *http.Request) error {
	return s.showCount(w, r, r.PathValue("block"))
}

func (s *Server) showCount(w http.ResponseWriter, r *http.Request, block string) (err error) {
	var f *schemas.Forecast
	if surveyOf(r) != "" {
		if f, err = s.stored(r); err != nil {
			return err
		}
	}
	count, err := s.count(r, f, block)
	if err != nil {
		return err
	}
	return show(w, r, count)
}

func (s *Server) blocks(w http.ResponseWriter, r *http.Request) error {
	f, err := s.stored(r)
	if err != nil {
		return err
	}
	counts := []*schemas.YieldCount{}
	for _, block := range f.Blocks {
		if count, err := s.count(r, f, block.ID); err == nil {
			counts = append(counts, count)
		} else if bus.Ignore(err, bus.ErrNotFound) != nil { // a block may have gone since the forecast
			return err
		}
	}
	return show(w, r, counts)
}

// count gives a block's yield, or for no block the total. That of the current survey, for which the forecast may be nil,
// is the message that was published. Another survey's has no version.
func (s *Server) count(r *http.Request, f *schemas.Forecast, block string) (count *schemas.YieldCount, err error) {
	units, err := unitsOf(r)
	if err != nil {
		return nil, err
	}
	id := orchardOf(r)
	subject := schemas.TotalSubject(id)
	if block != "" {
		subject = schemas.BlockSubject(id, block)
	}
	if f == nil || f.Survey.Current {
		count, _, err = store.Load[schemas.YieldCount](r.Context(), s.bus, subject)
	} else if block == "" {
		count = &schemas.YieldCount{Orchard: id, Name: f.Name, Survey: f.Survey.Name, Yield: f.Survey.Yield, Unplaced: f.Survey.Unplaced}
	} else if b := slices.IndexFunc(f.Blocks, func(b schemas.BlockYield) bool { return b.ID == block }); b >= 0 {
		count = &schemas.YieldCount{Orchard: id, Block: block, Name: f.Blocks[b].Name, Survey: f.Blocks[b].Survey, Yield: f.Blocks[b].Yield}
	}
	if err != nil {
		return nil, err
	} else if count == nil || count.Removed {
		return nil, fmt.Errorf("a count on %s: %w", subject, bus.ErrNotFound)
	}
	report.Restate(&count.Yield, units)
	return count, nil
}

// stored reads the forecast of the survey that a request names.
func (s *Server) stored(r *http.Request) (*schemas.Forecast, error) {
	index, err := farm.Surveys(r.Context(), s.bus, orchardOf(r))
	if err != nil {
		return nil, err
	}
	return farm.Forecast(r.Context(), s.bus, orchardOf(r), forecast.Named(index.Surveys, surveyOf(r)))
}

// unitsOf is empty for the orchard's own.
func unitsOf(r *http.Request) (schemas.Units, error) {
	units, err := report.ParseUnits(r.URL.Query().Get("units"))
	return units, invalid(err)
}

// flown leaves out the nameless survey that stands in before the first flight.
func flown(index *farm.Index) []schemas.Survey {
	return slices.DeleteFunc(index.Surveys, func(s schemas.Survey) bool { return s.Flights == 0 })
}

func (s *Server) surveys(w http.ResponseWriter, r *http.Request) error {
	units, err := unitsOf(r)
	if err != nil {
		return err
	}
	index, err := farm.Surveys(r.Context(), s.bus, orchardOf(r))
	if err != nil {
		return err
	}
	for i := range index.Surveys {
		report.Restate(&index.Surveys[i].Yield, units)
	}
	return show(w, r, flown(index))
}

func (s *Server) forecast(w http.ResponseWriter, r *http.Request) error {
	units, err := unitsOf(r)
	if err != nil {
		return err
	}
	index, err := farm.Surveys(r.Context(), s.bus, orchardOf(r))
	// A stored forecast gets a new name whenever it changes, so a page that has it costs one small read.
	if err != nil || unchanged(w, r, fmt.Append(nil, index.Blobs, surveyOf(r), units)) {
		return err
	}
	f, err := s.stored(r)
	if err != nil {
		return err
	}
	for _, block := range f.Blocks {
		for i := range block.Rows {
			block.Rows[i].Trees = nil // they would outweigh the map, and trees.csv has them
		}
	}
	shown := (&report.Report{Forecast: f, Surveys: flown(index)}).In(units)
	send(w, http.StatusOK, Forecast{shown.Forecast, shown.Surveys, report.StretchBounds(f.Blocks)})
	return nil
}

// file sends the report, or one of its exports.
func (s *Server) file(w http.ResponseWriter, r *http.Request) error {
	units, err := unitsOf(r)
	if err != nil {
		return err
	}
	name, names := r.PathValue("file"), report.FileNames()
	choice := forecast.Choice{Survey: surveyOf(r), Issued: r.URL.Query().Get("issued"), Fruit: strings.HasPrefix(name, "fruit."), Units: units}
	place := slices.Index(names, name)
	if place < 0 {
		return refuse(http.StatusNotFound, "there is no file %.40q: choose one of %s", name, strings.Join(names, ", "))
	} else if choice.Fruit {
		if err := s.exporting.Acquire(r.Context(), 1); err != nil {
			return err
		}
		defer s.exporting.Release(1)
	}
	survey, err := forecast.Report(r.Context(), s.bus, orchardOf(r), choice)
	if errors.Is(err, forecast.ErrChoice) {
		return invalid(err)
	} else if err != nil {
		return err
	}
	sendFile(w, survey.Files()[place], schemas.IDFrom(orchardOf(r)+" "+cmp.Or(choice.Issued, survey.Survey.Name))+"-"+name)
	return nil
}

func sendFile(w http.ResponseWriter, file report.File, saveAs string) {
	kind, disposition := "text/csv; charset=utf-8", "attachment"
	switch path.Ext(file.Name) {
	case ".json":
		kind = "application/json"
	case ".kmz":
		kind = "application/vnd.google-earth.kmz"
	case ".html":
		kind, disposition = "text/html; charset=utf-8", "inline"
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	case ".geojson":
		kind = "application/geo+json"
	case ".zip":
		kind = "application/zip"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": saveAs}))
	if file.Write(w) != nil {
		panic(http.ErrAbortHandler) // so that half a file cannot pass for a whole one
	}
}
