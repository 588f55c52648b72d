package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"bushel/internal/files/document"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
)

// done answers a change that has no result.
func done(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// edit changes the orchard's plan, or nothing if change fails.
func (s *Server) edit(w http.ResponseWriter, r *http.Request, change func(*orchard.Plan) error) error {
	_, err := farm.Edit(r.Context(), s.bus, orchardOf(r), func(plan *orchard.Plan) error { return invalid(change(plan)) })
	return done(w, err)
}

func (s *Server) setLayout(w http.ResponseWriter, r *http.Request) error {
	return s.receive(w, r, orchard.MaxBytes, func(_ string, paths []string) error {
		o, err := orchard.ReadFiles(paths...)
		if err != nil {
			return invalid(err)
		}
		return done(w, farm.SetOrchard(r.Context(), s.bus, orchardOf(r), o))
	})
}

func (s *Server) setHarvest(w http.ResponseWriter, r *http.Request) error {
	var given orchard.Settings
	if err := readJSON(w, r, &given); err != nil {
		return err
	}
	return s.edit(w, r, func(plan *orchard.Plan) error {
		return plan.SetHarvest("", given, time.Now())
	})
}

// readRecords takes files, as the command line does, or a JSON list.
func readRecords[T any](s *Server, w http.ResponseWriter, r *http.Request, read func(io.Reader) ([]T, error)) (records []T, err error) {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		var list json.RawMessage
		if err := readJSON(w, r, &list); err != nil {
			return nil, err
		}
		// A count that was left out must not pass for a bare stretch.
		var counts []struct{ Fruit *int }
		if json.Unmarshal(list, &counts) == nil && slices.Contains(counts, struct{ Fruit *int }{}) {
			return nil, refuse(http.StatusBadRequest, "each record needs fruit, the number of apples")
		}
		err = decode(bytes.NewReader(list), &records)
		return records, err
	}
	err = s.receive(w, r, orchard.MaxBytes, func(_ string, paths []string) error {
		for _, path := range paths {
			more, err := document.ReadFile(path, read)
			if err != nil {
				return invalid(err)
			}
			records = append(records, more...)
		}
		return nil
	})
	return records, err
}

func (s *Server) addHandCounts(w http.ResponseWriter, r *http.Request) error {
	panels, err := readRecords(s, w, r, orchard.ReadPanels)
	if err != nil {
		return err
	}
	for i := range panels {
		panels[i].Survey = cmp.Or(panels[i].Survey, surveyOf(r))
	}
	return s.edit(w, r, func(plan *orchard.Plan) error { return plan.AddPanels(panels, time.Now()) })
}

func (s *Server) addWeights(w http.ResponseWriter, r *http.Request) error {
	samples, err := readRecords(s, w, r, orchard.ReadWeights)
	if err != nil {
		return err
	}
	for i := range samples {
		samples[i].Survey = cmp.Or(samples[i].Survey, surveyOf(r))
	}
	return s.edit(w, r, func(plan *orchard.Plan) error { return plan.AddWeights(samples, time.Now()) })
}

// handCounts lists those of every survey, in the order of their entry.
func (s *Server) handCounts(w http.ResponseWriter, r *http.Request) error {
	plan, err := farm.Plan(r.Context(), s.bus, orchardOf(r))
	if err != nil {
		return err
	}
	return show(w, r, append([]orchard.Panel{}, plan.Panels...))
}

func (s *Server) removeHandCount(w http.ResponseWriter, r *http.Request) error {
	var wanted orchard.Panel
	if err := readJSON(w, r, &wanted); err != nil {
		return err
	}
	return s.edit(w, r, func(plan *orchard.Plan) error {
		i := slices.Index(plan.Panels, wanted)
		if i < 0 {
			return errors.New("there is no such hand count; it may have been corrected or removed meanwhile")
		}
		plan.Panels = slices.Delete(plan.Panels, i, i+1)
		return nil
	})
}
