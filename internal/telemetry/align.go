package telemetry

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"bushel/schemas"
)

const (
	// slackMS is how far a log and a video may disagree about when a recording began, or how long it is.
	slackMS = 3000
	// Zones lie within 14 hours of UTC, in steps of half an hour for all but a few.
	zoneStepMS, zoneSteps = 30 * 60 * 1000, 28
)

// Video is what ties a recording to a log that has only clock times.
type Video struct {
	// CreatedUnixMS is the container's time of creation, in UTC or the camera's zone; 0 when unknown.
	CreatedUnixMS int64
	DurationMS    int64
}

// Align returns the log's fixes during a video, with their times in it. Subtitles have those already.
func (l Log) Align(video Video) (*schemas.Telemetry, error) {
	if len(l.Fixes) == 0 || l.Fixes[0].TimeMs != nil {
		return l.Telemetry, nil
	}
	startUnixMS, err := l.start(video)
	if err != nil {
		return nil, err
	}
	aligned := &schemas.Telemetry{Decimals: l.Decimals}
	for _, fix := range l.Fixes {
		if timeMS := fix.UnixMs - startUnixMS; -slackMS <= timeMS && timeMS <= video.DurationMS+slackMS {
			fix = proto.CloneOf(fix)
			fix.TimeMs = &timeMS
			aligned.Fixes = append(aligned.Fixes, fix)
		}
	}
	return aligned, nil
}

// start finds the video's first frame on the log's clock.
func (l Log) start(video Video) (int64, error) {
	whole := Span{l.Fixes[0].UnixMs, l.Fixes[len(l.Fixes)-1].UnixMs}
	if whole.EndUnixMS <= whole.StartUnixMS {
		return 0, errors.New("the log has no times, so it cannot be matched with the video")
	}
	spans := l.Recordings
	if len(spans) == 0 {
		spans = []Span{whole}
	}
	var asLong []int64
	for _, span := range spans {
		if near(span.EndUnixMS-span.StartUnixMS, video.DurationMS) {
			asLong = append(asLong, span.StartUnixMS)
		}
	}
	starts := video.startsWithin(whole)
	for _, start := range asLong {
		for _, created := range starts {
			if near(start, created) {
				return start, nil
			}
		}
	}
	switch {
	case len(asLong) == 1 && video.CreatedUnixMS == 0:
		return asLong[0], nil
	case len(starts) == 1:
		return starts[0], nil
	}
	return 0, fmt.Errorf("the log runs from %s to %s UTC, and neither the video's time of creation nor its length of %.0f s places it there",
		time.UnixMilli(whole.StartUnixMS).UTC().Format(time.DateTime), time.UnixMilli(whole.EndUnixMS).UTC().Format(time.TimeOnly), float64(video.DurationMS)/1000)
}

// startsWithin returns the readings of the video's creation time that put it inside a span: as UTC, or else in any zone.
func (v Video) startsWithin(span Span) (starts []int64) {
	for zone := -zoneSteps; zone <= zoneSteps && v.CreatedUnixMS != 0; zone++ {
		start := v.CreatedUnixMS + int64(zone)*zoneStepMS
		if start >= span.StartUnixMS-slackMS && start+v.DurationMS <= span.EndUnixMS+slackMS {
			if zone == 0 {
				return []int64{start}
			}
			starts = append(starts, start)
		}
	}
	return starts
}

func near(aMS, bMS int64) bool { return max(aMS-bMS, bMS-aMS) <= slackMS }
