package tracker

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"bushel/eval/score"
	"bushel/internal/files/mot"
	"bushel/internal/testkit"
	"bushel/schemas"
)

func TestLinkFollowsRealDroneMotion(t *testing.T) {
	for name, want := range map[string]struct{ idf1, countError float64 }{
		"grapemots-2": {0.93, 0.18}, "grapemots-5": {0.86, 0.12}, "grapemots-7": {0.92, 0.04},
	} {
		truth, err := mot.Read(testkit.Shared(t, "data/tracks/"+name+"/gt.txt"))
		if err != nil {
			t.Fatal(err)
		}
		var anonymous []*schemas.Observation
		for _, s := range truth {
			s.Box.Left, s.Box.Top = s.Box.Left+1, s.Box.Top+1 // these files count pixels from 0
			anonymous = append(anonymous, &schemas.Observation{Frame: s.Frame, Box: s.Box, Score: 1})
		}
		_, linked, err := Link(t.Context(), Boxes{anonymous, image.Pt(3840, 2160), 15}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := score.Tracks(truth, linked); err != nil || got.IDF1 < want.idf1 || math.Abs(got.CountError) > want.countError {
			t.Errorf("%s: %+.3v, %v", name, got, err)
		}
	}
}

func TestLinkIgnoresTheOrderOfRows(t *testing.T) {
	boxes := Boxes{wall{fruitPerWidth: 30}.film(1, 3).truth, image.Pt(1920, 1080), 5}
	_, want, _ := Link(t.Context(), boxes, nil)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(boxes.Observations), func(i, j int) {
		boxes.Observations[i], boxes.Observations[j] = boxes.Observations[j], boxes.Observations[i]
	})
	_, got, err := Link(t.Context(), boxes, nil)
	if err != nil || len(want) == 0 || !slices.EqualFunc(got, want, func(a, b *schemas.Observation) bool { return proto.Equal(a, b) }) {
		t.Errorf("%d observations in order, %d different ones shuffled; %v", len(want), len(got), err)
	}
}

func TestLinkNamesMistakes(t *testing.T) {
	one := func(left, size, score float32) []*schemas.Observation {
		return []*schemas.Observation{{Box: &schemas.Box{Left: left, Width: size, Height: size}, Score: score}}
	}
	size := image.Pt(640, 360)
	for cause, boxes := range map[string]Boxes{
		"check the size":   {one(900, 20, 1), size, 30},
		"in pixels":        {one(0.5, 0.1, 1), size, 30},
		"confidence of 87": {one(9, 20, 87), size, 30},
		"frame rate":       {one(9, 20, 1), size, 0},
		"each side":        {one(9, 20, 1), image.Pt(640, 0), 30},
		"the limit":        {slices.Repeat(one(9, 20, 1), mostPerFrame+1), size, 30},
	} {
		if _, _, err := Link(t.Context(), boxes, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error with %q, got %v", cause, err)
		}
	}
}

func TestAnyBoxesGiveConsistentTracks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		observation := rapid.Custom(func(t *rapid.T) *schemas.Observation {
			draw := func(low, high int) float32 { return float32(rapid.IntRange(low, high).Draw(t, "")) }
			return &schemas.Observation{
				Frame: uint32(draw(0, 12)), Score: draw(0, 10) / 10,
				Box: &schemas.Box{Left: draw(0, 199), Top: draw(0, 99), Width: draw(2, 60), Height: draw(2, 60)},
			}
		})
		boxes := Boxes{rapid.SliceOfN(observation, 0, 200).Draw(t, "boxes"), image.Pt(200, 100), rapid.SampledFrom([]float64{0.01, 5, 1000}).Draw(t, "fps")}
		tally, linked, err := Link(t.Context(), boxes, &schemas.Settings{Tracker: schemas.Tracker(rapid.Int32Range(0, 1).Draw(t, "tracker"))})
		if err != nil {
			t.Fatal(err)
		}
		identities, rows := map[uint32]bool{}, map[[2]uint32]bool{}
		for _, s := range linked {
			identities[s.Fruit], rows[[2]uint32{s.Frame, s.Fruit}] = true, true
		}
		if len(identities) != int(tally.Count) || len(rows) != len(linked) {
			t.Fatalf("a count of %d has %d identities; %d observations are on %d frames and identities", tally.Count, len(identities), len(linked), len(rows))
		}
	})
}
