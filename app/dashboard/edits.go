package dashboard

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"bushel/internal/orchard"
	"bushel/internal/orchard/unit"
	"bushel/internal/store/farm"
	"bushel/schemas"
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
	return s.editAndTell(w, r, func(plan *orchard.Plan) (any, error) { return nil, invalid(change(plan)) })
}

// editAndTell is edit for a change that can say what was understood, which a client gets if it asks as in RFC 7240.
func (s *Server) editAndTell(w http.ResponseWriter, r *http.Request, change func(*orchard.Plan) (any, error)) error {
	const preference = "return=representation"
	var understood any
	_, err := farm.Edit(r.Context(), s.bus, orchardOf(r), func(plan *orchard.Plan) (err error) {
		understood, err = change(plan)
		return err
	})
	if err != nil || understood == nil || !strings.Contains(strings.Join(r.Header.Values("Prefer"), ","), preference) {
		return done(w, err)
	}
	w.Header().Set("Preference-Applied", preference)
	send(w, http.StatusOK, understood)
	return nil
}

func (s *Server) setLayout(w http.ResponseWriter, r *http.Request) error {
	return s.receive(w, r, orchard.MaxBytes, func(_ string, paths []string) error {
		o, err := orchard.ReadFiles(paths...)
		if err != nil {
			return invalid(err)
		}
		return s.editAndTell(w, r, func(plan *orchard.Plan) (any, error) { return o, invalid(plan.SetOrchard(o, time.Now())) })
	})
}

func (s *Server) setHarvest(w http.ResponseWriter, r *http.Request) error {
	var given struct {
		orchard.Settings
		Block  string        `json:"block"`
		Target *float64      `json:"target"`
		Units  schemas.Units `json:"units"`
		Clear  bool          `json:"clear"`
	}
	if err := readMeasures(w, r, &given); err != nil {
		return err
	}
	block := cmp.Or(given.Block, r.URL.Query().Get("block"))
	given.TargetPerTree = cmp.Or(given.TargetPerTree, given.Target)
	return s.edit(w, r, func(plan *orchard.Plan) (err error) {
		now := time.Now()
		if given.Clear {
			err = plan.ClearHarvest(block, now)
		}
		if given.Units != "" {
			err = cmp.Or(err, plan.SetUnits(given.Units))
		}
		return cmp.Or(err, plan.SetHarvest(block, given.Settings, now))
	})
}

// readMeasures is readJSON for an object whose lengths and masses may be in other units.
func readMeasures(w http.ResponseWriter, r *http.Request, value any) error {
	var object json.RawMessage
	if err := readJSON(w, r, &object); err != nil {
		return err
	}
	return decodeUnits(object, value)
}

func decodeUnits(object []byte, value any) error {
	if err := unit.Decode(object, value); err != nil {
		return refuse(http.StatusBadRequest, "the request's JSON: %w", err)
	}
	return nil
}
