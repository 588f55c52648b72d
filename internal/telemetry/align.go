package telemetry

import (
	"errors"
	"fmt"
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
var ErrNoMatch = errors.New("neither the video's time of creation nor its length places it there")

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

// Align returns the log's fixes around a video, with their times in it. Subtitles have those already.
func (l Log) Align(video Video) (*schemas.Telemetry, error) {
	if len(l.Fixes) == 0 || l.Fixes[0].TimeMs != nil {
		return l.Telemetry, nil
	}
	startUnixMS, err := l.start(video)
	if err != nil {
		return nil, err
	}
	return l.around(startUnixMS, video.DurationMS), nil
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

// start finds the video's first frame on the log's clock.
func (l Log) start(video Video) (int64, error) {
	whole := l.span()
	if whole.EndUnixMS <= whole.StartUnixMS {
		return 0, errors.New("the log has no times, so it cannot be matched with the video")
	}
	var starts []int64
	if video.CreatedUnixMS == 0 {
		starts = l.asLong(video.DurationMS)
	}
	best := touching
	for zone := int64(-zoneSteps); zone <= zoneSteps && video.CreatedUnixMS != 0; zone++ {
		start, fit := l.fit(video.CreatedUnixMS+zone*zoneStepMS, video.DurationMS)
		switch {
		case zone == 0 && fit >= nearly && best < recorded:
			best, starts = recorded, []int64{start}
		case fit > best:
			best, starts = fit, []int64{start}
		case fit == best:
			starts = append(starts, start)
		}
	}
	if len(starts) == 1 {
		return starts[0], nil
	}
	return 0, fmt.Errorf("the log runs from %s to %s UTC, and %w",
		time.UnixMilli(whole.StartUnixMS).UTC().Format(time.DateTime), time.UnixMilli(whole.EndUnixMS).UTC().Format(time.TimeOnly), ErrNoMatch)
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
	switch outsideMS := max(whole.StartUnixMS-startUnixMS, startUnixMS+durationMS-whole.EndUnixMS); {
	case nearest != 0:
		return nearest, recorded
	case outsideMS <= slackMS:
		return startUnixMS, inside
	case outsideMS <= marginMS:
		return startUnixMS, nearly
	case outsideMS <= durationMS+marginMS:
		return startUnixMS, touching
	}
	return startUnixMS, apart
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
