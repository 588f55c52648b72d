package dashboard_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"bushel/eval/sim/simtest"
	"bushel/eval/yieldtest"
	. "bushel/internal/server/servertest"
	"bushel/internal/store/farm"
)

func TestAGrowerGoesFromAnEmptyPageToACalibratedForecast(t *testing.T) {
	s, b, filmed := newSite(t, ""), newTab(t), simtest.Short(t, "sideways", 1)
	s.count()
	b.do(chromedp.EmulateViewport(820, 1180), chromedp.Navigate(s.URL()))
	b.see("#welcome", "Map the orchard")
	b.picture("empty")

	b.click("#open-layout")
	b.sendFiles("#layout", filmed.Files.Telemetry)
	b.see("#layout output", "flight.SRT: not GeoJSON")
	b.sendFiles("#layout", filmed.Files.Orchard)
	b.see("#summary", "Simulated orchard", "No flights yet")
	b.see("#gaps", "North, row 1", "both sides")

	b.click("#close", "#open-upload")
	b.sendFiles("#upload", filmed.Files.Video, filmed.Files.Telemetry)
	b.see("#upload output", "flight.mp4 is stored")
	b.picture("upload")
	b.click("#close")
	b.see("#flights", "done", "North, row 1 right")
	b.see("#summary", "uncalibrated", fmt.Sprint(s.forecast("").Survey.Visible, " seen"))
	b.await(element("#live img") + "?.naturalWidth === 640")

	b.click("#open-hand-counts")
	for name, text := range map[string]string{"from": "0", "to": "4,0", "fruit": "250"} {
		b.do(chromedp.SendKeys(chromedp.CSS("[name="+name+"]"), text))
	}
	b.click("#hand-count button")
	b.see("dialog table", "North, row 1, 0–4 m", "250")
	b.picture("hand-counts")
	b.see(".figures", "250")
	b.await(element(".harvest .badge") + `.innerText === "calibrated"`)

	evaluate[bool](b, "Boolean(window.confirm = () => true)")
	b.click("dialog table button")
	b.see("#summary", "uncalibrated")

	b.click("#close", "#open-settings")
	b.do(chromedp.SetValue(chromedp.CSS("[name=bin]"), "300"))
	b.click("#harvest button")
	b.see("#summary", "Bins of 300 kg")
	if harvest := s.forecast("").Harvest; harvest.MassSet {
		t.Errorf("saving the bin's size set the mass: %+v", harvest)
	}
	for _, mass := range []string{"150", ""} {
		evaluate[string](b, fmt.Sprintf("%s.value = %q", element("[name=mass]"), mass))
		b.await("!" + element("#harvest button") + ".disabled")
		b.click("#harvest button")
		b.await(fmt.Sprint(element("#summary"), `.innerText.includes("150 g an apple, as set") === `, mass != ""))
	}
	b.click("#close", "#open-report")
	b.picture("report")
	b.see("dialog", "Printable report")
	for _, link := range evaluate[[]string](b, `[...document.querySelectorAll("dialog a")].map((a) => a.getAttribute("href"))`) {
		s.ask(200, "GET", link, nil)
	}

	b.click("#close", "#flights .link", "#replay")
	b.see("dialog table", "Run 2 current")
	b.picture("flight")
	b.click("#withdraw")
	b.see("#flights", "withdrawn")

	s.stop()
	b.see("#trouble", "cannot be reached", "out of date")
}

func TestThePageShowsSurveysGapsAndLiveFlights(t *testing.T) {
	s, b := newSite(t, "windfall"), newTab(t)
	north := s.plant()
	b.do(chromedp.EmulateViewport(1440, 900), chromedp.Navigate("http://grower:windfall@"+s.Listener.Addr().String()))
	b.see("#blocks", hostile, "uncalibrated", "Windfalls", "10 Sep")
	b.see("#summary", "unplaced", "windfalls left out")
	b.see("#gaps", "North, row 2", "right side, all", "North, row 3", hostile+", row 2")
	b.see("#surveys", "11 Aug 2026", "10 Sep")
	b.picture("desktop")
	if n := evaluate[int](b, `document.querySelectorAll("body script, img[src=x]").length`); n > 0 {
		t.Error("a block's name became markup")
	}

	// The rows run across the map, so a tenth of the way down is the first row's left side.
	gap := pixels(0x0f, 0x5f, 0xb3)
	b.click("#show-gaps")
	b.await(gap + " > 10000")
	box := evaluate[struct{ X, Y, Width, Height float64 }](b, element("canvas")+".getBoundingClientRect().toJSON()")
	x, y := box.X+box.Width/2, box.Y+box.Height/10
	b.do(chromedp.MouseClickXY(x, y))
	b.see("#spot", "North, row 1", "Left side", "apples a metre")
	b.picture("gaps")

	before := evaluate[int](b, gap)
	b.click("#zoom-out")
	b.await(fmt.Sprint(gap, " < ", before/3))
	b.do(chromedp.EmulateViewport(1440, 900, chromedp.EmulateTouch))
	b.touch(x, box.Y+box.Height/2, 50, 100)
	b.await(fmt.Sprint(gap, " > ", before*2/3))
	b.do(chromedp.DragAndDropXY(box.X+5, y, box.X+box.Width-5, y, 4))
	b.await(gap + " === 0")
	b.click("#zoom-fit", "#show-yield")

	live := north.Fly(yieldtest.FlightSpec{ID: "drone1", Path: north.Whole(yieldtest.Sides(3, 3)[0]), Live: true})
	live.Tallies = live.Tallies[:10]
	Must(t, live.Store(t.Context(), s.bus))
	b.see("#live", "In the air", fmt.Sprint(live.Tallies[9].Count)+" apples", "North, row 3 left", "0:10 counted")

	b.click(".column")
	b.see("#summary", "11 Aug 2026", "not the current survey", "borrowed from like blocks")
	b.see("#blocks", "11 Aug 2026", "borrowed from North")
	for _, width := range []int64{1024, 768, 390} {
		b.do(chromedp.EmulateViewport(width, 1024))
		b.picture(fmt.Sprint(width))
		if wide := evaluate[int64](b, "document.documentElement.scrollWidth"); wide > width {
			t.Errorf("at %d px the page is %d px wide", width, wide)
		}
	}

	evaluate[bool](b, `((s) => (s.value = "", s.dispatchEvent(new Event("change"))))(`+element("#orchard")+")")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=id]"), "south\n"))
	b.see("#welcome", "Map the orchard")
	b.await(element("#blocks") + ".hidden && " + element("#flights") + ".hidden")
	b.do(chromedp.SetValue(chromedp.CSS("#orchard"), "default"))
	b.see("#blocks", "North")
}

// touch spreads two fingers about a point.
func (b *tab) touch(x, y, fromPx, toPx float64) {
	b.t.Helper()
	fingers := func(px float64) []*input.TouchPoint {
		return []*input.TouchPoint{{X: x - px, Y: y, ID: new(0.0)}, {X: x + px, Y: y, ID: new(1.0)}}
	}
	for _, event := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: fingers(fromPx)}, {Type: "touchMove", TouchPoints: fingers(toPx)}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, event)
		Must(b.t, err)
	}
}

// BenchmarkLargeMap gives the figures for 200 ha in docs/performance.md. It takes some minutes.
func BenchmarkLargeMap(t *testing.B) {
	s := newSite(t, "")
	fields := yieldtest.Large(func(r yieldtest.Recorded) { Must(t, r.Store(t.Context(), s.bus)) })
	Must(t, farm.SetOrchard(t.Context(), s.bus, "default", yieldtest.Plan(fields...).Orchard))
	f := s.forecast("")
	b := newTab(t)
	b.do(chromedp.EmulateViewport(1180, 820, chromedp.EmulateScale(2)))
	_, err := chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	Must(t, err)
	b.do(chromedp.Navigate(s.URL()))
	const drawn = `performance.getEntriesByName("map drawn")[0]`
	b.await(drawn)
	t.ReportMetric(evaluate[float64](b, drawn+".startTime")/1000, "s/map")
	b.see("#flights", fmt.Sprint("Show all ", len(f.Flights)))
	t.ReportMetric(evaluate[float64](b, "performance.now()")/1000, "s/page")
	metrics, err := chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{})
	Must(t, err)
	for _, metric := range metrics.Metrics {
		if metric.Name == "TaskDuration" { // of the page's own thread, which still tells something on a busy machine
			t.ReportMetric(metric.Value, "cpu-s/page")
		}
	}
	t.ReportMetric(float64(f.Survey.Visible)/1e6, "millionFruit")
	t.ReportMetric(f.Survey.AreaHa, "ha")
	t.ReportMetric(float64(len(f.Flights)), "flights")
	b.picture("large")
	b.click("#blocks .link")
	b.picture("block")
}
