package flights_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	. "bushel/app/flights"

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
	found, err := Find(ctx, s.bus, key.Orchard)
	Must(t, err)
	statuses, err := StatusOf(ctx, s.bus, found)
	Must(t, err)
	published, err := json.Marshal(count)
	Must(t, err)
	export := Export{Files: Files{Tracks: filepath.Join(t.TempDir(), "tracks.txt")}}
	Must(t, export.Write(ctx, s.bus, found[0], nil))
	if rows := string(ReadFile(t, export.Tracks)); strings.Count(rows, "\n") != 1 {
		t.Errorf("the tracks are %q", rows)
	}
	replayed, err := Replay(ctx, s.bus, key, ReplayOptions{})
	Must(t, err)
	Must(t, replayed.Wait(ctx, s.bus, nil))
	if !strings.Contains(string(published), `"count":1,"windfalls":2,`) || statuses[0].Windfalls != 2 || statuses[0].Runs[0].Windfalls != 2 ||
		replayed.WindfallsBefore != 2 || *replayed.Windfalls != 0 {
		t.Errorf("published %s, listed %+v and replayed %+v", published, statuses, replayed)
	}
}
