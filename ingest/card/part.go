package card

import (
	"sort"

	"bushel/internal/media"
	"bushel/internal/telemetry"
	"bushel/schemas"
)

// part is one video file, with the fixes that are timed from its first frame.
type part struct {
	media.Metadata
	*schemas.Telemetry
}

// readPart takes the subtitles beside a video, or else those in it, or else its track of metadata. It gives nil for a
// video that cannot be read. With another error, the subtitles beside it could not.
func (c *Card) readPart(video string) (*part, error) {
	metadata, err := media.ReadMetadata(video)
	if err != nil {
		return nil, err
	}
	var cues telemetry.Subtitles
	for _, cue := range metadata.Cues {
		cues.Add(cue.Start.Milliseconds(), cue.Text)
	}
	subtitles, track := cues.Telemetry(), trackOf(metadata)
	for _, path := range c.namesakes(video, isSubtitles) {
		var log telemetry.Log
		if log, err = telemetry.ReadFile(path); len(log.GetFixes()) > 0 && log.Fixes[0].TimeMs != nil {
			subtitles = log.Telemetry
			break
		}
	}
	if len(subtitles.Fixes) == 0 {
		return &part{metadata, track}, err
	}
	addAngles(subtitles.Fixes, track.Fixes)
	return &part{metadata, subtitles}, err
}

func trackOf(metadata media.Metadata) *schemas.Telemetry {
	if metadata.Track.Format == media.TrackGoPro {
		track := telemetry.GPMF{FocalMM: telemetry.GoProFocalMM(metadata.Track.Settings, metadata.Aspect)}
		for _, sample := range metadata.Track.Samples {
			track.Add(sample.Start.Milliseconds(), sample.End.Milliseconds(), sample.Data)
		}
		return track.Telemetry()
	}
	var track telemetry.DJMD
	for _, sample := range metadata.Track.Samples {
		track.Add(sample.Start.Milliseconds(), sample.Data)
	}
	return track.Telemetry()
}

// addAngles gives subtitles the gimbal, which DJI's smaller models write only in the track.
func addAngles(subtitles, track []*schemas.Fix) {
	const withinMS = 500
	for _, fix := range subtitles {
		i := sort.Search(len(track), func(i int) bool { return track[i].GetTimeMs() > fix.GetTimeMs() }) - 1
		if i >= 0 && fix.HeadingDegrees == nil && fix.PitchDegrees == nil && fix.GetTimeMs()-track[i].GetTimeMs() <= withinMS {
			fix.HeadingDegrees, fix.PitchDegrees = track[i].HeadingDegrees, track[i].PitchDegrees
		}
	}
}
