package pipeline

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

func TestWindfallsAreReportedBesideTheCountAndLeftOutOfItsTracks(t *testing.T) {
	s, ctx := untracked(t), t.Context()
	key := s.store("row", schemas.PriorityUpload, []*schemas.Segment{{Last: true}})
	box := &schemas.Box{Width: 9, Height: 9}
	Must(t, store.Put(ctx, s.bus, schemas.RunKey{Flight: key, Number: 1}.TracksSubject(0), &schemas.Tracks{Observations: []*schemas.Observation{
		{Fruit: 1, Box: box}, {Fruit: 2, Box: box}, {Fruit: 3, Box: box},
	}}))
	s.begun(key, &schemas.Settings{Model: releasedScout}, &schemas.Tally{Last: true, Count: 1, Windfalls: 2, Changed: []*schemas.Fruit{
		{Id: 1, Windfall: true}, {Id: 2, Counted: true}, {Id: 3, Windfall: true},
	}})
	count := s.detecting().tracking().await(key, settled)
	flights, err := Find(ctx, s.bus, key.Orchard)
	Must(t, err)
	statuses, err := StatusOf(ctx, s.bus, flights)
	Must(t, err)
	published, err := json.Marshal(count)
	Must(t, err)
	export := Export{Files: Files{Tracks: filepath.Join(t.TempDir(), "tracks.txt")}}
	Must(t, export.Write(ctx, s.bus, flights[0], nil))
	if rows := string(read(t, export.Tracks)); strings.Count(rows, "\n") != 1 {
		t.Errorf("the tracks are %q", rows)
	}
	replayed, err := Replay(ctx, s.bus, key, ReplayOptions{})
	Must(t, err)
	Must(t, replayed.Wait(ctx, s.bus, nil))
	upload := Uploaded{}
	upload.noteCount(count)
	result := Result{Count: 5, Windfalls: 9, Flights: []FlightResult{{ID: "a", Count: 1, Windfalls: 2}, {ID: "b", Count: 4, Windfalls: 7}}}

	for pattern, text := range map[string]string{
		`"count":1,"windfalls":2,`:                       string(published),
		`(?s)done +1 +2 +1 .*current +1 +2 +method 1`:    statuses.Details(),
		`1 apples and 2 windfalls in`:                    Update{JSON: published}.String(),
		`frames, 1 apples and 2 windfalls`:               Uploads{upload}.String(),
		`against 1 before; 0 windfalls, against 2`:       replayed.String(),
		`(?s)WINDFALLS.*a +1 +2 .*b +4 +7 .*total +5 +9`: result.String(),
	} {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q does not match %s", text, pattern)
		}
	}
}
