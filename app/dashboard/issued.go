package dashboard

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"bushel/app/forecast"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// Issued is a frozen forecast, and how it compares with what has been picked by now.
type Issued struct {
	*farm.Issued
	Outcome schemas.Outcome `json:"outcome"`
}

func (s *Server) issue(w http.ResponseWriter, r *http.Request) error {
	request := forecast.Request{Survey: surveyOf(r)}
	if err := readJSON(w, r, &request); err != nil && !errors.Is(err, io.EOF) { // the body may be left out
		return err
	}
	if err := s.exporting.Acquire(r.Context(), 1); err != nil {
		return err
	}
	defer s.exporting.Release(1)
	issued, err := forecast.Issue(r.Context(), s.bus, orchardOf(r), request)
	switch {
	case errors.Is(err, forecast.ErrName):
		return invalid(err)
	case errors.Is(err, farm.ErrIssued), errors.Is(err, forecast.ErrNotFlown):
		return refusal{http.StatusConflict, err}
	case err != nil:
		return err
	}
	w.Header().Set("Location", "issued/"+url.PathEscape(issued.ID))
	send(w, http.StatusCreated, forecast.Compare(issued.Head(), issued.Forecast.Blocks))
	return nil
}

func (s *Server) outcomes(w http.ResponseWriter, r *http.Request) error {
	outcomes, err := forecast.Outcomes(r.Context(), s.bus, orchardOf(r), 0)
	if err != nil {
		return err
	}
	return show(w, r, outcomes)
}

func (s *Server) issued(w http.ResponseWriter, r *http.Request) error {
	issued, err := farm.FindIssued(r.Context(), s.bus, orchardOf(r), r.PathValue("issued"))
	if err != nil {
		return err
	}
	outcome, err := forecast.Outcome(r.Context(), s.bus, orchardOf(r), issued)
	if err != nil {
		return err
	}
	return show(w, r, Issued{issued, outcome})
}
