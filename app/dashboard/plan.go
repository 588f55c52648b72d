package dashboard

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"

	"bushel/app/planning"
	"bushel/app/report"
)

// planError marks an error as the fault of what was asked, if it is.
func planError(err error) error {
	if _, refused := errors.AsType[planning.Refusal](err); refused {
		return invalid(err)
	}
	return err
}

func (s *Server) makePlan(w http.ResponseWriter, r *http.Request) error {
	units, err := unitsOf(r)
	if err != nil {
		return err
	}
	request, object := planning.DefaultRequest(), json.RawMessage("{}")
	request.Survey = surveyOf(r)
	if err := readJSON(w, r, &object); err != nil && !errors.Is(err, io.EOF) { // the body may be left out
		return err
	} else if err := decodeUnits(object, &request); err != nil {
		return err
	} else if err := s.exporting.Acquire(r.Context(), 1); err != nil {
		return err
	}
	defer s.exporting.Release(1)
	result, err := planning.Draft(r.Context(), s.bus, orchardOf(r), request, units)
	if err != nil {
		return planError(err)
	} else if err := result.Store(r.Context(), s.bus, orchardOf(r)); err != nil {
		return err
	}
	send(w, http.StatusCreated, withNames(result))
	return nil
}

func withNames(result *planning.Result) *planning.Result {
	for _, file := range result.Forms() {
		result.Files = append(result.Files, file.Name)
	}
	return result
}

// plan sends the stored plan, or one of its files.
func (s *Server) plan(w http.ResponseWriter, r *http.Request) error {
	units, err := unitsOf(r)
	if err != nil {
		return err
	}
	result, err := planning.Stored(r.Context(), s.bus, orchardOf(r), units)
	if _, redrawn := errors.AsType[planning.Refusal](err); redrawn {
		return refusal{http.StatusConflict, err}
	} else if err != nil {
		return err
	}
	name, files := r.PathValue("file"), result.Forms()
	if name == "" {
		return show(w, r, withNames(result))
	}
	i := slices.IndexFunc(files, func(f report.File) bool { return f.Name == name })
	if i < 0 {
		return refuse(http.StatusNotFound, "the plan has no file %.40q; its JSON lists them", name)
	}
	sendFile(w, files[i], name)
	return nil
}

func (s *Server) forgetPlan(w http.ResponseWriter, r *http.Request) error {
	return done(w, planning.Forget(r.Context(), s.bus, orchardOf(r)))
}
