package dashboard_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"

	. "bushel/app/dashboard"
	"bushel/app/flights"

	"bushel/eval/sim/simtest"
	"bushel/eval/yieldtest"
	. "bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

func TestTheAPIGivesTheFiguresOfTheCountsSubjects(t *testing.T) {
	s := newSite(t, "")
	north := s.plant()
	for path, subject := range map[string]string{"total": schemas.TotalSubject("default"), "blocks/North": schemas.BlockSubject("default", "North")} {
		published, err := store.Blob(t.Context(), s.bus, subject)
		Must(t, err)
		if text, _ := s.ask(200, "GET", home+path, nil); strings.TrimSpace(text) != string(published) {
			t.Errorf("%s is %s, but %s holds %s", path, text, subject, published)
		}
	}
	total, blocks, f := get[schemas.YieldCount](s, home+"total"), get[[]schemas.YieldCount](s, home+"blocks"), s.forecast("")
	if want := north.Count(0, 30, yieldtest.Sides(1, 2)[:3]...); len(blocks) != 2 || blocks[0].Visible != want || blocks[1].Name != hostile {
		t.Errorf("the blocks are %+v, want %d visible in the first", blocks, want)
	}
	if !reflect.DeepEqual(f.Survey.Yield, total.Yield) || f.Survey.Unplaced == 0 || len(f.Shades) == 0 || len(get[[]schemas.Survey](s, home+"surveys")) != 2 {
		t.Errorf("the forecast is %+v with shades %v, and the total %+v", f.Survey, f.Shades, total)
	}
	if orchards := get[[]Orchard](s, "api/orchards"); len(orchards) != 1 || orchards[0].Flights != 6 || !reflect.DeepEqual(*orchards[0].Total, total) {
		t.Errorf("the orchards are %+v", orchards)
	}
	for name, want := range map[string]string{"report.html": "&lt;script&gt;", "rows.csv": "North,", "yield.geojson": "FeatureCollection"} {
		if text, _ := s.ask(200, "GET", home+"files/"+name, nil); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
	august := s.forecast("2026-08-11").Survey
	text, header := s.ask(200, "GET", home+"files/fruit.csv?survey=2026-08-11", nil)
	if lines := strings.Count(text, "\n"); lines != august.Visible+1 || header.Get("Content-Disposition") != "attachment; filename=default-2026-08-11-fruit.csv" {
		t.Errorf("%d lines for %d fruit, as %v", lines, august.Visible, header)
	}
}

func TestFiguresFollowEachChange(t *testing.T) {
	s := newSite(t, "")
	s.plant()
	before := s.forecast("")
	_, header := s.ask(200, "GET", home+"forecast", nil)
	s.ask(304, "GET", home+"forecast", nil, "If-None-Match", header.Get("ETag"))

	const stretch = `"block": "North", "row": "1", "from_m": 0, "to_m": 5`
	s.ask(204, "POST", home+"hand-counts?survey=2026-08-11", `[{`+stretch+`, "fruit": 200}]`)
	s.ask(204, "POST", home+"hand-counts?survey=2026-09-10", form{{"panels.csv", "\ufeffBlock;Row;From m;To m;Fruit\r\nnorth;1;0;5,0;300\r\n"}})
	s.ask(204, "POST", home+"weights?survey=2026-09-10", form{{"weights.csv", "block,fruit,mass_kg\nNorth,10,2\n"}})
	s.ask(204, "PUT", home+"harvest", `{"bin_kg": 300}`)
	s.ask(204, "PUT", home+"flights/north4/row", `{"block": "North", "row": "2", "side": "right"}`)
	f := s.forecast("")
	if !f.Survey.Calibrated || f.Panels[0].Fruit != 300 || f.Blocks[0].MassG != 200 || f.Harvest != (schemas.Harvest{MassG: 181, BinKG: 300, MinSizeMM: 60}) || f.Survey.Unplaced != 0 {
		t.Errorf("after the changes: %+v, %+v, %+v", f.Survey, f.Panels, f.Harvest)
	}
	s.ask(200, "GET", home+"forecast", nil, "If-None-Match", header.Get("ETag"))

	s.ask(204, "DELETE", home+"hand-counts", string(get[[]json.RawMessage](s, home+"hand-counts")[1]))
	s.ask(204, "DELETE", home+"flights/north4/row", nil)
	if now, august := s.forecast("").Survey, s.forecast("2026-08-11").Survey; now.Fruit != before.Survey.Fruit || !august.Calibrated {
		t.Errorf("with one survey's hand count removed: %+v and %+v", now, august)
	}
	for _, step := range []struct {
		action string
		state  schemas.State
	}{{"withdraw", schemas.StateWithdrawn}, {"restore", schemas.StateDone}} {
		s.ask(204, "POST", home+"flights/august/"+step.action, nil)
		Eventually(t, "the list follows", func() bool { return get[[]flights.Status](s, home+"flights")[0].State == step.state })
	}
}

func TestAnUploadIsCountedPlacedPicturedAndReplayed(t *testing.T) {
	s, filmed := newSite(t, ""), simtest.Short(t, "sideways", 1)
	s.count()
	s.ask(204, "PUT", home+"layout", form{{"orchard.geojson", contentOf(t, filmed.Files.Orchard)}})
	card := form{{"DJI_0001.SRT", contentOf(t, filmed.Files.Telemetry)}, {"../DJI_0001.MP4", contentOf(t, filmed.Files.Video)}}
	s.ask(200, "POST", home+"flights", card)
	// A broken file fails alone, and a recording is one flight however often it is sent.
	text, _ := s.ask(400, "POST", home+"flights", append(card, [2]string{"broken.mp4", "no video"}))
	if !strings.Contains(text, `"known":true`) || !strings.Contains(text, `"error":"`) || strings.Contains(text, s.Spool) {
		t.Errorf("the second upload gave %s", text)
	}
	text, _ = s.ask(200, "POST", home+"flights?clock_offset=+5m", append(card, [2]string{"DJI_0002.SRT", card[0][1]}))
	if !strings.Contains(text, `"left_out":[{"file":"DJI_0002.SRT","reason":"subtitles, but no video`) {
		t.Errorf("subtitles without their video gave %s", text)
	}
	s.ask(400, "POST", home+"flights?clock_offset=5", card)
	counted := func(run int) (status flights.Status) {
		Eventually(t, "the flight is counted", func() bool {
			status = get[flights.Status](s, home+"flights/DJI_0001")
			return status.State == schemas.StateDone && status.Run == run
		})
		return status
	}
	first := counted(1)
	if f := s.forecast(""); len(f.Flights) != 1 || f.Survey.Visible < filmed.Count*3/4 || f.Survey.Coverage != 0.5 {
		t.Errorf("%d apples gave %+v", filmed.Count, f.Survey)
	}
	flight, err := store.Flight(t.Context(), s.bus, schemas.FlightKey{Orchard: schemas.DefaultOrchard, ID: "DJI_0001"})
	Must(t, err)
	Must(t, flights.Prune(t.Context(), s.bus, flight))
	s.ask(404, "GET", home+"flights/DJI_0001/frame.jpg", nil)
	s.ask(200, "POST", home+"flights", card)
	text, _ = s.ask(200, "GET", home+"flights/DJI_0001/frame.jpg", nil)
	if picture, err := jpeg.Decode(strings.NewReader(text)); err != nil || picture.Bounds().Dx() != 640 {
		t.Errorf("the picture: %v", err)
	}
	s.ask(202, "POST", home+"flights/DJI_0001/replay", nil)
	if again := counted(2); again.Count != first.Count {
		t.Errorf("the replay counted %d, against %d", again.Count, first.Count)
	}
	if left, _ := os.ReadDir(s.Spool); len(left) > 0 {
		t.Errorf("the spool still holds %v", left)
	}
}

func TestRefusalsNameTheCauseAndChangeNothing(t *testing.T) {
	s := newSite(t, "")
	s.plant()
	before, _ := s.ask(200, "GET", home+"forecast", nil)
	for _, c := range []struct {
		status       int
		method, path string
		body         any
		cause        string
	}{
		{400, "GET", "api/orchards/*/flights", nil, "cannot name an orchard"},
		{400, "GET", home + "blocks/%3E", nil, "cannot name a block"},
		{400, "POST", home + "flights/a.b/replay", nil, "cannot name a flight"},
		{404, "GET", "api/orchards/south/forecast", nil, "no blocks and rows"},
		{404, "GET", home + "forecast?survey=May", nil, "May"},
		{404, "GET", home + "files/all.zip", nil, "blocks.csv"},
		{404, "GET", home + "flights/north1/frame.jpg", nil, "pruned"},
		{404, "PUT", home + "flights/nobody/row", "{}", "nobody"},
		{409, "POST", home + "flights/north1/replay", nil, "no video"},
		{400, "POST", home + "flights", form{{"a.SRT", "1"}}, "together with its video"},
		{400, "POST", home + "flights", form{{"a.mp4", "1"}, {"a.mp4", "2"}}, "is taken"},
		{400, "POST", home + "flights", form{{"..", "1"}}, "is taken"},
		{400, "POST", home + "flights", form{}, "no file"},
		{400, "POST", home + "flights", "video", "multipart"},
		{400, "PUT", home + "layout", form{{"map.shp", "\x00\x00"}}, `"map.shp: `},
		{400, "POST", home + "hand-counts", `[{"block": "North", "row": "1", "to_m": 5, "fruit": 9}, {"block": "North", "row": "1", "to_m": 99, "fruit": 9}]`, "30.0 m long"},
		{400, "POST", home + "hand-counts", `[{"block": "North", "row": "1", "form_m": 2, "to_m": 5, "fruit": 9}]`, "form_m"},
		{400, "POST", home + "hand-counts", `[{"block": "North", "row": "1", "to_m": 5}]`, "needs fruit"},
		{400, "DELETE", home + "hand-counts", `{"block": "North", "row": "1", "to_m": 5}`, "no such hand count"},
		{413, "POST", home + "hand-counts", strings.Repeat(" ", MaxJSONBytes+1), "limit"},
		{413, "GET", "api/room?bytes=200000000000", nil, "limit"},
		{400, "PUT", home + "harvest", `{"drop": 5}`, "0.05"},
	} {
		if text, _ := s.ask(c.status, c.method, c.path, c.body); !strings.Contains(text, c.cause) {
			t.Errorf("%s %s: %s does not say %q", c.method, c.path, text, c.cause)
		}
	}
	s.settle()
	if after, _ := s.ask(200, "GET", home+"forecast", nil); after != before {
		t.Error("the forecast changed")
	}
}

func TestAnUploadThatIsCutShortOrTooLargeStoresNothing(t *testing.T) {
	s := newSite(t, "")
	for length, want := range map[int]int{1000: http.StatusBadRequest, MaxUploadBytes + 1: http.StatusRequestEntityTooLarge} {
		connection, err := net.Dial("tcp", s.Listener.Addr().String())
		Must(t, err)
		defer connection.Close()
		fmt.Fprintf(connection, "POST /%sflights HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\nContent-Length: %d\r\n\r\n"+
			"--b\r\nContent-Disposition: form-data; name=file; filename=a.mp4\r\n\r\nthe start", home, length)
		Must(t, connection.(*net.TCPConn).CloseWrite())
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		Must(t, err)
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("a length of %d gave %s", length, response.Status)
		}
	}
	if left, _ := os.ReadDir(s.Spool); len(left) > 0 || len(get[[]Orchard](s, "api/orchards")) > 0 {
		t.Errorf("something was kept: %v", left)
	}
}

func TestThePasswordGuardsEverything(t *testing.T) {
	s := newSite(t, "windfall")
	for _, path := range []string{"", "page/app.js", "api/orchards"} {
		s.ask(401, "GET", path, nil)
		s.ask(200, "GET", path, nil, "Authorization", "Bearer windfall")
	}
	s.ask(403, "PUT", home+"harvest", "{}", "Authorization", "Bearer windfall", "Sec-Fetch-Site", "cross-site")
}

func TestWithoutNATSTheAPISaysSo(t *testing.T) {
	s := newSite(t, "")
	connection := Connect(t, s.server)
	s.stop()
	var err error
	s.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	Run(t, New(connection, s.Options).Run)
	connection.Close()
	s.ask(503, "GET", "api/orchards", nil)
	s.ask(200, "GET", "", nil)
}
