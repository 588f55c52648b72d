package card

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"

	"bushel/internal/media"
)

// A video continues another if it starts this near to that one's end, in time and in place. Clocks may be in whole
// seconds, and positions in steps of 11 m.
const (
	splitSlack = 1500 * time.Millisecond
	splitM     = 25.0
)

// ends is when and where a video starts and stops. What is unknown is zero.
type ends struct {
	start, end time.Time
	from, to   orb.Point
}

// joinSplits makes one flight of the videos that a camera cut one recording into.
func joinSplits(videos []string) (flights [][]string) {
	var tails []ends
	for _, video := range videos {
		next, i := endsOf(video), len(flights)-1
		for i >= 0 && (series(flights[i][0]) != series(video) || !tails[i].continuedBy(next)) {
			i--
		}
		if i < 0 {
			flights, tails, i = append(flights, nil), append(tails, ends{}), len(flights)
		}
		flights[i], tails[i] = append(flights[i], video), next
	}
	return flights
}

// series is what the files of one lens have in common: their name without its numbers. A full folder runs on in the next.
func series(path string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsDigit(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, filepath.Base(path))
}

func (e ends) continuedBy(next ends) bool {
	located := !slices.Contains([]orb.Point{e.to, next.from}, orb.Point{})
	return !e.start.IsZero() && next.start.After(e.start) && next.start.Sub(e.end).Abs() <= splitSlack && (!located || geo.Distance(e.to, next.from) <= splitM)
}

// endsOf goes by the telemetry's clock, or else the container's. A file that cannot be read joins nothing.
func endsOf(video string) (e ends) {
	metadata, err := media.ReadMetadata(video)
	if err != nil || metadata.Duration == 0 {
		return ends{}
	}
	e.start = metadata.Created
	if t, _ := subtitlesOf(video, metadata); len(t.GetFixes()) > 0 {
		first, last := t.Fixes[0], t.Fixes[len(t.Fixes)-1]
		if e.from, e.to = (orb.Point{first.Longitude, first.Latitude}), (orb.Point{last.Longitude, last.Latitude}); first.UnixMs != 0 {
			e.start = time.UnixMilli(first.UnixMs - first.GetTimeMs())
		}
	}
	e.end = e.start.Add(metadata.Duration)
	return e
}
