package dashboard

import (
	"context"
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

func (s *Server) total(w http.ResponseWriter, r *http.Request) error {
	return s.showCount(w, r, schemas.TotalSubject(orchardOf(r)))
}

func (s *Server) block(w http.ResponseWriter, r *http.Request) error {
	return s.showCount(w, r, schemas.BlockSubject(orchardOf(r), r.PathValue("block")))
}

func (s *Server) showCount(w http.ResponseWriter, r *http.Request, subject string) error {
	count, err := s.count(r.Context(), subject)
	if err != nil {
		return err
	}
	return show(w, r, count)
}

func (s *Server) count(ctx context.Context, subject string) (*schemas.YieldCount, error) {
	count, _, err := store.Load[schemas.YieldCount](ctx, s.bus, subject)
	if err == nil && (count == nil || count.Removed) {
		err = fmt.Errorf("a count on %s: %w", subject, bus.ErrNotFound)
	}
	return count, err
}

func (s *Server) blocks(w http.ResponseWriter, r *http.Request) error {
	forecast, err := farm.Forecast(r.Context(), s.bus, orchardOf(r), "")
	if err != nil {
		return err
	}
	counts := []*schemas.YieldCount{}
	for _, block := range forecast.Blocks {
		if count, err := s.count(r.Context(), schemas.BlockSubject(orchardOf(r), block.ID)); err == nil {
			counts = append(counts, count)
		} else if bus.Ignore(err, bus.ErrNotFound) != nil { // a block may have gone since the forecast
			return err
		}
	}
	return show(w, r, counts)
}

// flown leaves out the nameless survey that stands in before the first flight.
func flown(index *farm.Index) []schemas.Survey {
	return slices.DeleteFunc(index.Surveys, func(s schemas.Survey) bool { return s.Flights == 0 })
}

func (s *Server) surveys(w http.ResponseWriter, r *http.Request) error {
	index, err := farm.Surveys(r.Context(), s.bus, orchardOf(r))
	if err != nil {
		return err
	}
	return show(w, r, flown(index))
}

func (s *Server) forecast(w http.ResponseWriter, r *http.Request) error {
	index, err := farm.Surveys(r.Context(), s.bus, orchardOf(r))
	// A stored forecast gets a new name whenever it changes, so a page that has it costs one small read.
	if err != nil || unchanged(w, r, fmt.Append(nil, index.Blobs, surveyOf(r))) {
		return err
	}
	forecast, err := farm.Forecast(r.Context(), s.bus, orchardOf(r), surveyOf(r))
	if err == nil {
		send(w, http.StatusOK, Forecast{forecast, flown(index), report.StretchBounds(forecast.Blocks)})
	}
	return err
}

// file sends the report, or one of its exports.
func (s *Server) file(w http.ResponseWriter, r *http.Request) error {
	name, names, read := r.PathValue("file"), report.FileNames(), forecast.Survey
	place := slices.Index(names, name)
	if place < 0 {
		return refuse(http.StatusNotFound, "there is no file %.40q: choose one of %s", name, strings.Join(names, ", "))
	} else if strings.HasPrefix(name, "fruit.") {
		if err := s.exporting.Acquire(r.Context(), 1); err != nil {
			return err
		}
		defer s.exporting.Release(1)
		read = forecast.SurveyWithFruit
	}
	survey, err := read(r.Context(), s.bus, orchardOf(r), surveyOf(r))
	if err != nil {
		return err
	}
	kind, disposition := "text/csv; charset=utf-8", "attachment"
	switch path.Ext(name) {
	case ".html":
		kind, disposition = "text/html; charset=utf-8", "inline"
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	case ".geojson":
		kind = "application/geo+json"
	}
	saveAs := schemas.IDFrom(orchardOf(r)+" "+survey.Survey.Name) + "-" + name
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": saveAs}))
	if survey.Files()[place].Write(w) != nil {
		panic(http.ErrAbortHandler) // so that half a file cannot pass for a whole one
	}
	return nil
}
