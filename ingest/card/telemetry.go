package card

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bushel/ingest/recordings"
	"bushel/ingest/segmenter"
	"bushel/internal/telemetry"
	"bushel/schemas"
)

// Options say how flights get their telemetry.
type Options struct {
	// Log names a file to use instead of what lies with the flights.
	Log string
	// ClockOffset is added to the videos' clock to give the logs'.
	ClockOffset time.Duration
}

// recording is a flight of videos on its way to its telemetry.
type recording struct {
	*Found
	telemetry.Video
	marks string
}

// ReadTelemetry gives each flight its fixes, thinned, and leaves out the telemetry that none takes. It fails only if
// the named log is of no use.
func (c *Card) ReadTelemetry(options Options) error {
	return c.readTelemetry(options, telemetry.Thin)
}

func (c *Card) readTelemetry(options Options, thin func(*schemas.Telemetry) *schemas.Telemetry) error {
	shelf := logs{read: map[string]logFile{}, used: map[string]bool{}}
	if options.Log != "" {
		log := shelf.open(options.Log)
		if log.err != nil {
			return log.err
		} else if len(log.Fixes) > 0 && log.Fixes[0].TimeMs != nil && len(c.Flights) > 1 {
			return fmt.Errorf("%s holds the subtitles of one video, but there are %d flights", options.Log, len(c.Flights))
		}
	}
	var all []*recording
	for i := range c.Flights {
		switch flight := &c.Flights[i]; {
		case flight.Err != nil:
		case isFolder(flight.Paths[0]):
			flight.Telemetry, flight.Fault = ofStills(flight.Paths[0])
		default:
			r := c.ownTelemetry(flight, options.ClockOffset)
			flight.Telemetry, all = thin(flight.Telemetry), append(all, r)
			for _, video := range flight.Paths {
				for _, path := range c.namesakes(video, isTelemetry) {
					shelf.used[path] = true
				}
			}
		}
	}
	c.matchLogs(all, options.Log, shelf)
	for _, r := range all {
		if r.Telemetry = thin(r.Telemetry); len(r.Telemetry.Fixes) > 0 {
			continue
		}
		if advice := howToRecord(r.marks, r.Paths[0]); r.Fault == nil {
			r.Fault = fmt.Errorf("%s %w; %s", r.Paths[0], ErrNoTelemetry, advice)
		} else if errors.Is(r.Fault, telemetry.ErrNoMatch) {
			if r.CreatedUnixMS != 0 {
				r.Fault = fmt.Errorf("%w; give a clock offset if the camera's clock is wrong", r.Fault)
			}
			r.Fault = fmt.Errorf("%w. Next time, %s", r.Fault, advice)
		}
	}
	for _, path := range c.telemetry {
		if !shelf.used[path] && (options.Log == "" || isSubtitles(path)) && path != filepath.Clean(options.Log) {
			c.leaveOut(path, shelf.whyUnused(path))
		}
	}
	return nil
}

// ErrNoTelemetry is the Fault of a video that has none, and no log.
var ErrNoTelemetry = errors.New("has no positions")

// ownTelemetry gives a flight the fixes in and beside its videos, whose times need no clock.
func (c *Card) ownTelemetry(flight *Found, clockOffset time.Duration) *recording {
	r, all := &recording{Found: flight}, &schemas.Telemetry{}
	flight.Telemetry = all
	for i, video := range flight.Paths {
		p, err := c.readPart(video)
		if flight.Fault = errors.Join(flight.Fault, err); p == nil {
			continue
		}
		if i == 0 {
			r.marks = p.Marks
			if created := c.startOf(video, p.Metadata); !created.IsZero() {
				r.CreatedUnixMS = created.Add(clockOffset).UnixMilli()
			}
		}
		for _, fix := range p.Fixes {
			if *fix.TimeMs += r.DurationMS; fix.UnixMs == 0 && r.CreatedUnixMS != 0 {
				fix.UnixMs = r.CreatedUnixMS + *fix.TimeMs
			}
			if i == len(flight.Paths)-1 || *fix.TimeMs < r.DurationMS+p.Duration.Milliseconds() {
				all.Fixes = append(all.Fixes, fix)
			}
		}
		all.OrderAssumed, all.Decimals = all.OrderAssumed || p.OrderAssumed, max(all.Decimals, p.Decimals)
		r.DurationMS += p.Duration.Milliseconds()
	}
	return r
}

// howToRecord goes by what a video says of its camera, or else by its name.
func howToRecord(marks, video string) string {
	name := strings.ToLower(filepath.Base(video))
	_, isGoPro := chapterOf(video)
	switch has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(marks, word) })
	}; {
	case has("gopro") || isGoPro:
		return "on a GoPro, switch GPS on in Preferences and wait for its icon to turn white; a HERO12 has no GPS, and needs a GPX track from a phone"
	case has("dji") || strings.HasPrefix(name, "dji_"):
		return "in DJI's app, switch on Video Subtitles (or Video Caption) in the camera's settings, and copy the .SRT file with the video"
	case has("autel") || strings.HasPrefix(name, "max_"):
		return "in Autel's app, switch on the subtitle file in the camera's settings, and copy the .ASS or .SRT file with the video"
	case has("apple", "core media", "android"):
		return "a phone records no track in its video: record a GPX track with an app while filming, and put it beside the video"
	}
	return "switch on the camera's subtitles or GPS, or put the flight's log or a GPX track beside the video"
}

func ofStills(folder string) (*schemas.Telemetry, error) {
	all := &schemas.Telemetry{}
	stills, failure := recordings.Stills(folder)
	for i, still := range stills {
		log, err := telemetry.ReadFile(still)
		failure = cmp.Or(failure, err)
		for _, fix := range log.GetFixes() {
			fix.TimeMs = new(int64(i) * segmenter.StillInterval.Milliseconds())
			all.Fixes = append(all.Fixes, fix)
		}
	}
	return all, failure
}

// Read reads all fixes of any one source of telemetry: a log, a still, a video or a folder of stills.
func Read(path string) (*schemas.Telemetry, error) {
	if !IsVideo(path) && !isProxy(path) && !isFolder(path) {
		log, err := telemetry.ReadFile(path)
		return log.Telemetry, err
	}
	c := Card{Flights: []Found{{Paths: []string{path}}}}
	err := c.readTelemetry(Options{}, func(t *schemas.Telemetry) *schemas.Telemetry { return t })
	return c.Flights[0].Telemetry, cmp.Or(err, c.Flights[0].Fault)
}
