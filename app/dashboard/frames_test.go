package dashboard_test

import (
	"image/jpeg"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"bushel/ingest/recordings"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/internal/testkit"
	"bushel/schemas"
)

// storeWindfall stores a black flight with a counted fruit on the left, and a windfall on the right.
func (s *site) storeWindfall() {
	ctx, video := s.t.Context(), filepath.Join(s.t.TempDir(), "black.mp4")
	testkit.FFmpeg(s.t, "-f", "lavfi", "-i", "color=black:s=640x360:d=0.4", video)
	recording, err := recordings.Open(video)
	Must(s.t, err)
	flight := schemas.NewFlight(schemas.FlightKey{Orchard: schemas.DefaultOrchard, ID: "row"}, "black.mp4", schemas.PriorityUpload, time.Now())
	for segment, err := range recording.Segments() {
		Must(s.t, err)
		Must(s.t, store.PutSegment(ctx, s.bus, flight.FlightKey, segment))
	}
	tally := &schemas.Tally{Last: true, Count: 1, Windfalls: 1, Frames: 10, TimeMs: 400, Changed: []*schemas.Fruit{{Id: 1, Counted: true}, {Id: 2, Windfall: true}}}
	Must(s.t, store.Put(ctx, s.bus, flight.CurrentKey().TracksSubject(0), &schemas.Tracks{Observations: []*schemas.Observation{
		{Fruit: 1, Box: &schemas.Box{Left: 100, Top: 200, Width: 40, Height: 40}},
		{Fruit: 2, Box: &schemas.Box{Left: 500, Top: 200, Width: 40, Height: 40}},
	}}))
	Must(s.t, store.Put(ctx, s.bus, flight.CurrentKey().TallySubject(0), tally))
	flight.Finish(1, tally)
	Must(s.t, store.CreateFlight(ctx, s.bus, flight))
}

func TestAFlightsPictureMarksWindfallsInViolet(t *testing.T) {
	s := newSite(t, "")
	s.storeWindfall()
	text, _ := s.ask(200, "GET", home+"flights/row/frame.jpg", nil)
	picture, err := jpeg.Decode(strings.NewReader(text))
	Must(t, err)
	for what, c := range map[string]struct {
		left, top int
		violet    bool
	}{"the counted fruit": {90, 170, false}, "the windfall": {490, 170, true}, "the number of windfalls": {0, 0, true}} {
		var violet bool
		for i := range 80 * 80 {
			_, green, blue, _ := picture.At(c.left+i%80, c.top+i/80).RGBA()
			violet = violet || blue > 0xb000 && green < 0x3000
		}
		if violet != c.violet {
			t.Errorf("%s is violet: %v", what, violet)
		}
	}
}

func TestAFlightsViewNamesItsWindfalls(t *testing.T) {
	s, b := newSite(t, ""), newTab(t)
	s.storeWindfall()
	b.do(chromedp.Navigate(s.URL()))
	b.see("#flights", "done")
	b.click("#flights button.link")
	b.see("dialog", "1 apple and 1 windfall in")
}
