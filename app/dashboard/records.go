package dashboard

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"bushel/internal/files/table"
	"bushel/internal/orchard"
	"bushel/internal/orchard/sheet"
	"bushel/internal/orchard/unit"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// records serves the grower's records of one kind.
type records struct {
	*Server
	kind orchard.Kind
}

// routeRecords adds the routes of every kind, below an orchard's path.
func (s *Server) routeRecords(mux *http.ServeMux, orchardPath string) {
	for _, kind := range orchard.Kinds() {
		these, path := records{s, kind}, orchardPath+"/"+string(kind)
		for pattern, handle := range map[string]handler{
			"GET " + path:                  quick(these.list),
			"POST " + path:                 these.add,
			"GET " + path + "/{record}":    quick(these.one),
			"PUT " + path + "/{record}":    quick(these.correct),
			"DELETE " + path + "/{record}": quick(these.remove),
		} {
			mux.Handle(pattern, s.answer(handle))
		}
	}
}

// list gives those of every survey, in the order of their entry.
func (s records) list(w http.ResponseWriter, r *http.Request) error {
	plan, err := farm.Plan(r.Context(), s.bus, orchardOf(r))
	if err != nil {
		return err
	}
	return show(w, r, plan.Measurements(s.kind))
}

func (s records) find(plan *orchard.Plan, r *http.Request) (orchard.Measurement, error) {
	record, err := plan.Find(r.PathValue("record"), s.kind)
	if err != nil {
		return nil, refusal{http.StatusNotFound, err}
	}
	return record, nil
}

func (s records) one(w http.ResponseWriter, r *http.Request) error {
	plan, err := farm.Plan(r.Context(), s.bus, orchardOf(r))
	if err != nil {
		return err
	}
	record, err := s.find(plan, r)
	if err != nil {
		return err
	}
	return show(w, r, record)
}

func (s records) add(w http.ResponseWriter, r *http.Request) error {
	common := orchard.Record{Survey: surveyOf(r), Block: r.URL.Query().Get("block")}
	if text := r.URL.Query().Get("date"); text != "" {
		day, err := table.ReadDate(text)
		if err != nil {
			return refuse(http.StatusBadRequest, "the date %w", err)
		}
		common.Date = schemas.DayOf(day)
	}
	read, err := s.read(w, r)
	if err != nil {
		return err
	}
	read.Fill(common)
	return s.editAndTell(w, r, func(plan *orchard.Plan) (any, error) {
		receipt, err := plan.Enter(s.kind, read.Records, time.Now())
		return struct {
			Summary string `json:"summary"`
			orchard.Receipt
			Unused    []string `json:"unused,omitempty"`
			Uncounted int      `json:"uncounted,omitempty"`
		}{receipt.Summary(plan.Units), receipt, read.Unused, read.Uncounted}, invalid(err)
	})
}

// read takes files, as the command line does, or a JSON list.
func (s records) read(w http.ResponseWriter, r *http.Request) (read sheet.Sheet, err error) {
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		err = s.receive(w, r, orchard.MaxBytes, func(_ string, paths []string) error {
			read, err = sheet.ReadFiles(s.kind, paths...)
			return invalid(err)
		})
		return read, err
	}
	var list []json.RawMessage
	if err := readJSON(w, r, &list); err != nil {
		return read, err
	}
	for _, object := range list {
		record := s.kind.New()
		if err := decodeUnits(object, record); err != nil {
			return read, err
		}
		// A count that was left out must not pass for a bare stretch.
		var count struct{ Fruit *int }
		if json.Unmarshal(object, &count) == nil && count.Fruit == nil && s.kind == orchard.KindPanels {
			return read, refuse(http.StatusBadRequest, "each record needs fruit, the number of apples")
		}
		read.Records = append(read.Records, record)
	}
	return read, nil
}

func (s records) correct(w http.ResponseWriter, r *http.Request) error {
	var object json.RawMessage
	if err := readJSON(w, r, &object); err != nil {
		return err
	}
	return s.editAndTell(w, r, func(plan *orchard.Plan) (any, error) {
		record, err := s.find(plan, r)
		if err != nil {
			return nil, err
		}
		record, err = plan.Correct(record, func(m orchard.Measurement) error { return unit.Decode(object, m) })
		return record, invalid(err)
	})
}

func (s records) remove(w http.ResponseWriter, r *http.Request) error {
	return s.editAndTell(w, r, func(plan *orchard.Plan) (any, error) {
		record, err := s.find(plan, r)
		if err == nil {
			plan.Remove(record)
		}
		return record, err
	})
}

// removeHandCount finds a count by what it holds, since a client need not know of IDs.
func (s *Server) removeHandCount(w http.ResponseWriter, r *http.Request) error {
	var wanted orchard.Panel
	if err := readJSON(w, r, &wanted); err != nil {
		return err
	}
	return s.edit(w, r, func(plan *orchard.Plan) error {
		i := slices.IndexFunc(plan.Panels, func(p orchard.Panel) bool {
			return (wanted.ID == "" || p.ID == wanted.ID) && p.Entered.Equal(wanted.Entered) && p.Survey == wanted.Survey && p.SameStretch(wanted) && p.Fruit == wanted.Fruit
		})
		if i < 0 {
			return errors.New("there is no such hand count; it may have been corrected or removed meanwhile")
		}
		plan.Remove(&plan.Panels[i])
		return nil
	})
}
