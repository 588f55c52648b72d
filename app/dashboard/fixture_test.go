package dashboard_test

import (
	"bytes"
	"encoding/json"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	. "bushel/app/dashboard"
	"bushel/app/roles"

	"bushel/aggregate"
	"bushel/eval/sim"
	"bushel/eval/yieldtest"
	"bushel/internal/bus"
	"bushel/internal/server"
	. "bushel/internal/server/servertest"
	"bushel/internal/store/farm"
	"bushel/schemas"
	"bushel/track"
)

const (
	home = "api/orchards/default/"
	// hostile is a name that would show if it were ever taken for markup.
	hostile = `<script>alert(1)</script><img src=x>`
)

// site is a dashboard and an aggregator on a server of their own.
type site struct {
	t      testing.TB
	server *server.Server
	bus    *bus.Bus
	Options
	stop func()
}

func newSite(t testing.TB, password string) *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	s := &site{t: t, server: Start(t), Options: Options{Listener: listener, Password: password, Spool: t.TempDir()}}
	s.bus = Connect(t, s.server)
	Run(t, aggregate.NewWorker(s.bus).Run)
	s.stop = Run(t, New(Connect(t, s.server), s.Options).Run)
	return s
}

// count adds the roles that count video.
func (s *site) count() {
	detector, err := roles.OpenDetector(s.t.Context(), s.bus, roles.Detection{Device: "cpu", Settings: &schemas.Settings{}})
	Must(s.t, err)
	s.t.Cleanup(detector.Close)
	Run(s.t, detector.Run)
	Run(s.t, track.NewWorker(s.bus, detector.Slots()).Run)
}

// plant gives the default orchard two blocks, and two surveys of which the later leaves rows out and one flight unplaced.
func (s *site) plant() (north *yieldtest.Field) {
	north = yieldtest.Field{Name: "North", Rows: 3, LengthM: 30, SpacingM: 4, FruitPerM: 15, WindfallsPerM: 2, Seed: 1}.Plant()
	other := yieldtest.Field{Name: hostile, Rows: 2, LengthM: 24, SpacingM: 4, OffsetM: 16, FruitPerM: 10, Seed: 2}.Plant()
	Must(s.t, farm.SetOrchard(s.t.Context(), s.bus, schemas.DefaultOrchard, yieldtest.Plan(north, other).Orchard))
	fly := func(id string, field *yieldtest.Field, side sim.RowSide, days int) yieldtest.Recorded {
		return field.Fly(yieldtest.FlightSpec{ID: id, Path: field.Whole(side), PictureHeight: 1.5, Began: yieldtest.Morning().AddDate(0, 0, days)})
	}
	flights := []yieldtest.Recorded{fly("august", north, yieldtest.Sides(1, 1)[0], -30), fly("other", other, yieldtest.Sides(1, 1)[0], 0)}
	for i, side := range yieldtest.Sides(1, 2) {
		flights = append(flights, fly("north"+string(rune('1'+i)), north, side, 0))
	}
	flights[len(flights)-1].Telemetry = nil
	for _, flight := range flights {
		Must(s.t, flight.Store(s.t.Context(), s.bus))
	}
	s.settle()
	return north
}

func (s *site) settle() {
	s.t.Helper()
	Must(s.t, farm.AwaitForecasts(s.t.Context(), s.bus, schemas.DefaultOrchard))
}

// form is files by name.
type form [][2]string

func contentOf(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	Must(t, err)
	return string(content)
}

// ask sends a form, a string or nothing, with headers given as name and value, and checks the answer's status.
func (s *site) ask(status int, method, path string, body any, headers ...string) (string, http.Header) {
	s.t.Helper()
	var content bytes.Buffer
	switch body := body.(type) {
	case string:
		content.WriteString(body)
	case form:
		parts := multipart.NewWriter(&content)
		for _, file := range body {
			part, err := parts.CreateFormFile("file", file[0])
			Must(s.t, err)
			_, err = io.WriteString(part, file[1])
			Must(s.t, err)
		}
		Must(s.t, parts.Close())
		headers = append(headers, "Content-Type", parts.FormDataContentType())
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL()+path, &content)
	Must(s.t, err)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := http.DefaultClient.Do(request)
	Must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Must(s.t, err)
	if response.StatusCode != status {
		s.t.Fatalf("%s %s: got %s %.300s, want %d", method, path, response.Status, text, status)
	}
	return string(text), response.Header
}

func get[T any](s *site, path string) (value T) {
	s.t.Helper()
	text, _ := s.ask(http.StatusOK, http.MethodGet, path, nil)
	Must(s.t, json.NewDecoder(strings.NewReader(text)).Decode(&value))
	return value
}

func (s *site) forecast(survey string) Forecast {
	s.t.Helper()
	s.settle()
	return get[Forecast](s, home+"forecast?survey="+survey)
}
