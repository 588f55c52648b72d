package dashboard

import (
	"net/http"
	"strings"

	"bushel/app/flights"
	"bushel/internal/orchard"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func (s *Server) flights(w http.ResponseWriter, r *http.Request) error {
	statuses, err := s.register.statuses(r.Context(), orchardOf(r))
	if err != nil {
		return err
	}
	return show(w, r, statuses)
}

func (s *Server) flight(w http.ResponseWriter, r *http.Request) error {
	flight, err := store.Flight(r.Context(), s.bus, flightOf(r))
	if err != nil {
		return err
	}
	statuses, err := flights.StatusOf(r.Context(), s.bus, []*schemas.Flight{flight})
	if err != nil {
		return err
	}
	return show(w, r, statuses[0])
}

func (s *Server) frame(w http.ResponseWriter, r *http.Request) error {
	picture, err := s.frames.latest(r.Context(), flightOf(r))
	if err == nil && !unchanged(w, r, picture) {
		w.Header().Set("Content-Type", "image/jpeg")
		_, _ = w.Write(picture) // fails only if the client has gone
	}
	return err
}

func (s *Server) replay(w http.ResponseWriter, r *http.Request) error {
	flight, err := store.Flight(r.Context(), s.bus, flightOf(r))
	if err != nil {
		return err
	}
	if run := flight.Runs[len(flight.Runs)-1]; !run.State.Settled() {
		return refuse(http.StatusConflict, "run %d of flight %s is still counting", run.Number, flight.ID)
	}
	run, err := flights.Replay(r.Context(), s.bus, flight.FlightKey, flights.ReplayOptions{})
	if err == nil {
		send(w, http.StatusAccepted, run)
	} else if r.Context().Err() == nil {
		return refusal{http.StatusConflict, err}
	}
	return err
}

// withdraw also answers /restore.
func (s *Server) withdraw(w http.ResponseWriter, r *http.Request) error {
	return done(w, farm.SetWithdrawn(r.Context(), s.bus, flightOf(r), strings.HasSuffix(r.Pattern, "/withdraw")))
}

func (s *Server) nameRow(w http.ResponseWriter, r *http.Request) error {
	var naming orchard.Naming
	if err := readMeasures(w, r, &naming); err != nil {
		return err
	}
	return s.editFlight(w, r, func(plan *orchard.Plan) error { return plan.NameRow(flightOf(r).ID, naming) })
}

func (s *Server) forgetRows(w http.ResponseWriter, r *http.Request) error {
	return s.editFlight(w, r, func(plan *orchard.Plan) error {
		plan.ForgetRows(flightOf(r).ID)
		return nil
	})
}

func (s *Server) editFlight(w http.ResponseWriter, r *http.Request, change func(*orchard.Plan) error) error {
	if _, err := store.Flight(r.Context(), s.bus, flightOf(r)); err != nil {
		return err
	}
	return s.edit(w, r, change)
}
