package card

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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

// goProName matches GOPR0042 and its chapters GP010042, GP020042 and so on; and, since the HERO6, GH010042 or GX010042.
var goProName = regexp.MustCompile(`^(?:gopr|g([phxl])(\d\d))(\d{4})$`)

// chapter is a file of a GoPro's recording. The first has number 0.
type chapter struct {
	recording string
	number    int
}

func chapterOf(path string) (chapter, bool) {
	name := goProName.FindStringSubmatch(stem(filepath.Base(path)))
	if name == nil {
		return chapter{}, false
	}
	number, _ := strconv.Atoi(name[2]) // 0 for GOPR
	letter := cmp.Or(name[1], "p")
	if letter != "p" {
		number--
	}
	return chapter{filepath.Join(filepath.Dir(path), letter+name[3]), number}, true
}

// startOf is when a video began, by the camera's clock; zero if that is unknown. A GoPro may give all chapters the time of
// the first, so a later one's start is known only from those before it.
func (c *Card) startOf(video string, metadata media.Metadata) time.Time {
	own, _ := chapterOf(video)
	if own.number <= 0 {
		return metadata.Created
	}
	earlier := c.beside(video, func(path string) bool {
		other, _ := chapterOf(path)
		return IsVideo(path) && other.recording == own.recording && other.number < own.number
	})
	var first time.Time
	var elapsed time.Duration
	for _, path := range earlier {
		other, err := media.ReadMetadata(path)
		if err != nil {
			return time.Time{}
		}
		first, elapsed = cmp.Or(first, other.Created), elapsed+other.Duration
	}
	switch {
	case first.IsZero():
		return first
	case len(earlier) == own.number:
		return first.Add(elapsed)
	case metadata.Created.After(first.Add(elapsed)): // the chapters have times of their own
		return metadata.Created
	}
	return time.Time{}
}

// ends is when and where a video starts and stops. What is unknown is zero.
type ends struct {
	path       string
	chapter    chapter
	start, end time.Time
	from, to   orb.Point
	// stamped says that the times are the container's, and not the telemetry's.
	stamped bool
}

// joinSplits makes one flight of the videos that a camera cut one recording into.
func (c *Card) joinSplits(videos []string) (flights [][]string) {
	var tails []ends
	for _, video := range videos {
		next, i := c.endsOf(video), len(flights)-1
		for i >= 0 && !tails[i].continuedBy(next) {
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
	if e.chapter.recording != "" { // a GoPro's names say it all
		return next.chapter == chapter{e.chapter.recording, e.chapter.number + 1}
	}
	onTime := next.start.After(e.start) && next.start.Sub(e.end).Abs() <= splitSlack
	// No camera starts two recordings in one second, so files that follow one another with one time are parts of one.
	restamped := e.stamped && next.stamped && next.start.Equal(e.start) && follows(e.path, next.path)
	located := !slices.Contains([]orb.Point{e.to, next.from}, orb.Point{})
	return !e.start.IsZero() && (onTime || restamped) && series(e.path) == series(next.path) && (!located || geo.Distance(e.to, next.from) <= splitM)
}

var lastNumber = regexp.MustCompile(`^(.*?)(\d{1,9})(\D*)$`)

// follows reports whether two paths differ only in that the second's last number is one higher.
func follows(path, next string) bool {
	a, b := lastNumber.FindStringSubmatch(stem(path)), lastNumber.FindStringSubmatch(stem(next))
	if a == nil || b == nil || a[1] != b[1] || a[3] != b[3] || filepath.Dir(path) != filepath.Dir(next) {
		return false
	}
	first, _ := strconv.Atoi(a[2]) // nine digits at most
	second, _ := strconv.Atoi(b[2])
	return second == first+1
}

// endsOf goes by the telemetry's clock, or else the container's. A file that cannot be read joins nothing.
func (c *Card) endsOf(video string) ends {
	p, _ := c.readPart(video)
	if p == nil || p.Duration == 0 {
		return ends{}
	}
	e := ends{path: video, start: p.Created, stamped: true}
	e.chapter, _ = chapterOf(video)
	if len(p.Fixes) > 0 {
		first, last := p.Fixes[0], p.Fixes[len(p.Fixes)-1]
		if e.from, e.to = (orb.Point{first.Longitude, first.Latitude}), (orb.Point{last.Longitude, last.Latitude}); first.UnixMs != 0 {
			e.start, e.stamped = time.UnixMilli(first.UnixMs-first.GetTimeMs()), false
		}
	}
	e.end = e.start.Add(p.Duration)
	return e
}
