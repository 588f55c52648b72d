package main

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"bushel/app/count"
	"bushel/app/flights"
	"bushel/schemas"
)

func TestTextsShowWindfallsAndGapsBesideTheCount(t *testing.T) {
	one, two := new(uint32(1)), new(uint32(2))
	status := flights.Status{
		FlightCount: schemas.FlightCount{Count: 1, Windfalls: 2, Run: 1, State: schemas.StateDone},
		Runs:        []schemas.Run{{Number: 1, Count: 1, Windfalls: 2, State: schemas.StateDone, Settings: &schemas.Settings{}}},
	}
	cut := schemas.Counted{Frames: 9, Partial: true, Gaps: []schemas.Missing{{StartSeconds: 1, EndSeconds: 62, Cause: "truncated"}}}
	result := &count.Result{Count: 5, Windfalls: 9, Elapsed: time.Second, Flights: []count.FlightResult{
		{ID: "a", Count: 1, Windfalls: 2}, {ID: "b", File: "b.mp4", Count: 4, Windfalls: 7, Counted: cut},
	}}
	for pattern, text := range map[string]string{
		`(?s)done +1 +2 +1 .*current +1 +2 +method 1`: runsText([]flights.Status{status}),
		`1 apples and 2 windfalls in`:                 updateText(flights.Update{JSON: []byte(`{"flight":"a","count":1,"windfalls":2}`)}),
		`2.5 t, 71.2 mm across, as of 2026-09-10`:     updateText(flights.Update{JSON: []byte(`{"tonnes":2.5,"diameter_mm":71.24,"date":"2026-09-10"}`)}),
		`131 bu, 2.80 in across`:                      updateText(flights.Update{JSON: []byte(`{"diameter_mm":71,"us":{"bushels":131.2,"diameter_in":2.8}}`)}),
		`frames, 1 apples and 2 windfalls; partial`:   uploadsText(flights.Uploads{{Count: one, Windfalls: two, Warning: "partial"}}),
		`against 1 before; 1 windfall, against 2`:     replayText(&flights.Replayed{Count: one, Before: 1, Windfalls: one, WindfallsBefore: 2}),
		`(?s)a +1 +2 .*b +4 \(partial\) +7 .*total +5 +9.*b.mp4: partial, from 1s to 1m2s: truncated`: countText(result),
	} {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q does not match %s", text, pattern)
		}
	}
}

func TestAnErrorNamesTheFlagThatMendsIt(t *testing.T) {
	for _, c := range []struct{ args, want string }{
		{"serve --nats-listen 192.0.2.1:0", "--users"},
		{"serve --nats-listen 0 --mqtt-listen nowhere:", "--mqtt-listen"},
		{"serve --nats-listen 0 --tls-cert cert.pem", "--tls-key"},
		{"demo --http-listen 192.0.2.1:0", "--http-password-file"},
		{"flights --nats nats://ann:pass/word@127.0.0.1", "BUSHEL_NATS_PASSWORD"},
	} {
		t.Setenv("BUSHEL_DATA", t.TempDir())
		root := rootCommand()
		root.SetArgs(strings.Fields(c.args))
		if err := root.ExecuteContext(t.Context()); err == nil || strings.Contains(err.Error(), "--") || !strings.Contains(withHint(err), c.want) {
			t.Errorf("bushel %s: %v", c.args, err)
		}
	}
}
