package telemetry

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"bushel/schemas"
)

const (
	// slackMS is how far a log and a video may disagree about the length of a recording.
	slackMS = 3000
	// marginMS is how far their clocks may be apart. So much of the log is kept on either side of the video, for
	// placement to find the offset in.
	marginMS = 90_000
	// Zones lie within 14 hours of UTC, in steps of half an hour for all but a few.
	zoneStepMS, zoneSteps = 30 * 60 * 1000, 28
)

// ErrNoMatch says that a log and a video are of different times, by their clocks.
var ErrNoMatch = errors.New("neither the video's time nor its length places it there")

// Video is what ties a recording to a log that has only clock times.
type Video struct {
	// CreatedUnixMS is the container's time of creation, in UTC or the camera's zone; 0 when unknown.
	CreatedUnixMS int64
	DurationMS    int64
}

// fit is how well a time in a log suits a video. A greater one is better.
type fit int

const (
	apart    fit = iota
	touching     // they overlap, if only within the margin
	nearly       // the video lies inside the log and its margin
	inside
	recorded // the log has a recording of the video's length there
)

// Logs are those that may belong to some videos.
type Logs struct {
	Logs []Log
	// Named says that they are known to. Otherwise a mere overlap in some zone is no sign of it.
	Named bool
}

// Match is a video's telemetry, or why it has none.
type Match struct {
	// Logs are the indices of the logs that fit best. Only a sole one gives telemetry.
	Logs      []int
	Telemetry *schemas.Telemetry
	Err       error
}

// Match gives each of one camera's videos the fixes around it, with their times in it. Subtitles have those already.
func (ls Logs) Match(videos []Video) []Match {
	zonesMS, matches := ls.zones(videos), make([]Match, len(videos))
	for v, video := range videos {
		var starts []int64
		m, best := &matches[v], touching
		for i, l := range ls.Logs {
			for start, fit := range l.starts(video, zonesMS) {
				if fit > best {
					best, starts, m.Logs = fit, nil, nil
				}
				if fit == best {
					starts, m.Logs = append(starts, start), append(m.Logs, i)
				}
			}
		}
		switch m.Logs = slices.Compact(m.Logs); {
		case len(starts) == 1:
			m.Telemetry = ls.Logs[m.Logs[0]].around(starts[0], video.DurationMS)
		case len(ls.Logs) == 1:
			m.Telemetry, m.Err = ls.Logs[0].mismatch(video)
		default:
			m.Err = ErrNoMatch
		}
	}
	return matches
}

// zones returns the shifts of the camera's clock that fit most of its videos into logs: none, if that is one of them.
func (ls Logs) zones(videos []Video) (zonesMS []int64) {
	most := 1
	for zoneMS := int64(-zoneSteps * zoneStepMS); zoneMS <= zoneSteps*zoneStepMS; zoneMS += zoneStepMS {
		votes := 0
		for _, video := range videos {
			best := apart
			for _, l := range ls.Logs {
				for _, fit := range l.starts(video, []int64{zoneMS}) {
					best = max(best, fit)
				}
			}
			if video.CreatedUnixMS != 0 && (best > touching || ls.Named || zoneMS == 0) {
				votes += [...]int{touching: 1, nearly: 2, inside: 2, recorded: 4}[best]
			}
		}
		if votes > most {
			most, zonesMS = votes, nil
		}
		if votes == most {
			zonesMS = append(zonesMS, zoneMS)
		}
	}
	if slices.Contains(zonesMS, 0) {
		return []int64{0}
	}
	return zonesMS
}

func (l Log) around(startUnixMS, durationMS int64) *schemas.Telemetry {
	aligned := &schemas.Telemetry{Decimals: l.Decimals, ByClock: true}
	for _, fix := range l.Fixes {
		if timeMS := fix.UnixMs - startUnixMS; -marginMS <= timeMS && timeMS <= durationMS+marginMS {
			fix = proto.CloneOf(fix)
			fix.TimeMs = &timeMS
			aligned.Fixes = append(aligned.Fixes, fix)
		}
	}
	return aligned
}

func (l Log) span() Span { return Span{l.Fixes[0].UnixMs, l.Fixes[len(l.Fixes)-1].UnixMs} }

func (l Log) isTimed() bool {
	return len(l.GetFixes()) > 0 && l.Fixes[0].TimeMs == nil && l.span().EndUnixMS > l.span().StartUnixMS
}

// starts gives the times on the log's clock at which a video may start.
func (l Log) starts(video Video, zonesMS []int64) iter.Seq2[int64, fit] {
	return func(yield func(int64, fit) bool) {
		switch {
		case !l.isTimed():
		case video.CreatedUnixMS == 0:
			for _, start := range l.asLong(video.DurationMS) {
				if !yield(start, recorded) {
					return
				}
			}
		default:
			for _, zoneMS := range zonesMS {
				if !yield(l.fit(video.CreatedUnixMS+zoneMS, video.DurationMS)) {
					return
				}
			}
		}
	}
}

// mismatch is what becomes of a video that the log's clock does not place.
func (l Log) mismatch(video Video) (*schemas.Telemetry, error) {
	switch {
	case len(l.GetFixes()) == 0 || l.Fixes[0].TimeMs != nil:
		return l.Telemetry, nil
	case !l.isTimed():
		return nil, errors.New("the log has no times, so it cannot be matched with the video")
	}
	clock := func(unixMS int64) string { return time.UnixMilli(unixMS).UTC().Format(time.DateTime) }
	created := "has no time of creation"
	if video.CreatedUnixMS != 0 {
		created = "starts at " + clock(video.CreatedUnixMS)
	}
	return nil, fmt.Errorf("the log runs from %s to %s UTC, the video of %.0f s %s, and %w",
		clock(l.span().StartUnixMS), clock(l.span().EndUnixMS), float64(video.DurationMS)/1000, created, ErrNoMatch)
}

// fit judges a start of a video. The nearest recording of its length replaces that start.
func (l Log) fit(startUnixMS, durationMS int64) (int64, fit) {
	nearest, gapMS := int64(0), int64(marginMS)
	if len(l.Recordings) == 0 {
		gapMS = slackMS // a whole log may be as long as the video by chance
	}
	for _, start := range l.asLong(durationMS) {
		if gap := abs(start - startUnixMS); gap <= gapMS {
			nearest, gapMS = start, gap
		}
	}
	whole := l.span()
	next, _ := slices.BinarySearchFunc(l.Fixes, startUnixMS-marginMS, func(fix *schemas.Fix, unixMS int64) int { return cmp.Compare(fix.UnixMs, unixMS) })
	switch outsideMS := max(whole.StartUnixMS-startUnixMS, startUnixMS+durationMS-whole.EndUnixMS); {
	case nearest != 0:
		return nearest, recorded
	case next == len(l.Fixes) || l.Fixes[next].UnixMs > startUnixMS+durationMS+marginMS:
		return startUnixMS, apart
	case outsideMS <= slackMS:
		return startUnixMS, inside
	case outsideMS <= marginMS:
		return startUnixMS, nearly
	}
	return startUnixMS, touching
}

// asLong returns the starts of the recordings of some length. A log that marks none is taken for one.
func (l Log) asLong(durationMS int64) (starts []int64) {
	spans := l.Recordings
	if len(spans) == 0 {
		spans = []Span{l.span()}
	}
	for _, span := range spans {
		if abs(span.EndUnixMS-span.StartUnixMS-durationMS) <= slackMS {
			starts = append(starts, span.StartUnixMS)
		}
	}
	return starts
}

func abs(n int64) int64 { return max(n, -n) }
