package dashboard

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/schemas"
)

const (
	// patience bounds a request that moves no file. The bus itself would wait for its server for ever.
	patience = 20 * time.Second
	// maxJSONBytes holds some ten thousand hand counts.
	maxJSONBytes = 1 << 20
)

// handler answers a request, or gives an error before it has written anything.
type handler func(http.ResponseWriter, *http.Request) error

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, values ...any) error {
	return refusal{status, fmt.Errorf(format, values...)}
}

// invalid marks an error, if there is one, as the fault of what was sent.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return refusal{http.StatusBadRequest, err}
}

func (r refusal) Unwrap() error { return r.error }

var errNoBus = errors.New("the dashboard cannot reach the NATS server; it keeps trying")

func quick(handle handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		return handle(w, r.WithContext(ctx))
	}
}

// answer checks the IDs in a request's path, which go into subjects, and turns a handler's error into JSON.
func (s *Server) answer(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var err error
		for name, kind := range map[string]string{"orchard": "an orchard", "flight": "a flight", "block": "a block"} {
			if id := r.PathValue(name); id != "" && err == nil {
				err = invalid(schemas.CheckID(kind, id))
			}
		}
		if err == nil && !s.bus.Conn().IsConnected() {
			err = errNoBus
		}
		if err == nil {
			err = handle(w, r)
		}
		if err == nil {
			return
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err = errNoBus
		}
		status := statusOf(err)
		if status == http.StatusInternalServerError && r.Context().Err() == nil {
			zerolog.Ctx(r.Context()).Error().Err(err).Str("route", r.Pattern).Msg("a request failed")
		}
		w.Header().Del("ETag")
		send(w, status, map[string]string{"error": err.Error()})
	}
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status
	}
	switch {
	case errors.Is(err, bus.ErrNotFound), errors.Is(err, orchard.ErrNoOrchard):
		return http.StatusNotFound
	case errors.Is(err, bus.ErrFull):
		return http.StatusInsufficientStorage
	case errors.Is(err, errNoBus):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func send(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the client has gone
}

// show answers a GET with a value, or with 304 if the client has it.
func show(w http.ResponseWriter, r *http.Request, value any) error {
	text, err := json.Marshal(value)
	if err == nil && !unchanged(w, r, text) {
		send(w, http.StatusOK, json.RawMessage(text))
	}
	return err
}

// unchanged tags a response by what decides it, and answers 304 if the client has that tag.
func unchanged(w http.ResponseWriter, r *http.Request, version []byte) bool {
	tag := fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(version))
	w.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") != tag {
		return false
	}
	w.WriteHeader(http.StatusNotModified)
	return true
}

func readJSON(w http.ResponseWriter, r *http.Request, value any) error {
	return decode(http.MaxBytesReader(w, r.Body, maxJSONBytes), value)
}

// decode refuses unknown keys, since a misspelt one would silently stand for zero.
func decode(body io.Reader, value any) error {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(value)
	if errors.As(err, new(*http.MaxBytesError)) {
		return refuse(http.StatusRequestEntityTooLarge, "the request is beyond the limit of %d MiB of JSON", maxJSONBytes>>20)
	} else if err != nil {
		return refuse(http.StatusBadRequest, "the request's JSON: %w", err)
	}
	return nil
}

func orchardOf(r *http.Request) string { return r.PathValue("orchard") }

func flightOf(r *http.Request) schemas.FlightKey {
	return schemas.FlightKey{Orchard: orchardOf(r), ID: r.PathValue("flight")}
}

// surveyOf is empty for the current survey.
func surveyOf(r *http.Request) string { return r.URL.Query().Get("survey") }
