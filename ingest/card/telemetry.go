package card

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"bushel/ingest/recordings"
	"bushel/ingest/segmenter"
	"bushel/internal/media"
	"bushel/internal/telemetry"
	"bushel/schemas"
)

// Telemetry returns the fixes of a flight that Find found, with their times in it. Log names a file of telemetry to
// use instead of what lies with the flight. With an error, the fixes are those that could be read.
func Telemetry(flight []string, log string) (*schemas.Telemetry, error) {
	if info, err := os.Stat(flight[0]); err == nil && info.IsDir() {
		return ofStills(flight[0])
	}
	var (
		all      = &schemas.Telemetry{}
		whole    telemetry.Video
		failures []error
	)
	for i, video := range flight {
		metadata, err := media.ReadMetadata(video)
		if err != nil {
			return all, err
		}
		if i == 0 && !metadata.Created.IsZero() {
			whole.CreatedUnixMS = metadata.Created.UnixMilli()
		}
		part, err := subtitlesOf(video, metadata)
		for _, fix := range part.GetFixes() {
			if fix.UnixMs == 0 && !metadata.Created.IsZero() {
				fix.UnixMs = metadata.Created.UnixMilli() + *fix.TimeMs
			}
			if *fix.TimeMs += whole.DurationMS; i == len(flight)-1 || *fix.TimeMs < whole.DurationMS+metadata.Duration.Milliseconds() {
				all.Fixes = append(all.Fixes, fix)
			}
		}
		all.OrderAssumed, all.Decimals = all.OrderAssumed || part.GetOrderAssumed(), max(all.Decimals, part.GetDecimals())
		whole.DurationMS, failures = whole.DurationMS+metadata.Duration.Milliseconds(), append(failures, err)
	}
	switch {
	case log != "":
		return aligned(log, whole)
	case len(all.Fixes) > 0:
		return all, errors.Join(failures...)
	}
	all, err := fromLogs(flight[0], whole)
	return all, errors.Join(append(failures, err)...)
}

// subtitlesOf reads the .SRT file beside a video, or else its subtitle track.
func subtitlesOf(video string, metadata media.Metadata) (t *schemas.Telemetry, err error) {
	if beside := namesakes(video, ".srt"); len(beside) > 0 {
		var log telemetry.Log
		if log, err = telemetry.ReadFile(beside[0]); len(log.GetFixes()) > 0 && log.Fixes[0].TimeMs != nil {
			return log.Telemetry, nil
		}
	}
	var track telemetry.Subtitles
	for _, cue := range metadata.Cues {
		track.Add(cue.Start.Milliseconds(), cue.Text)
	}
	return track.Telemetry(), err
}

// fromLogs reads the log that has the video's name, or else the one beside it that covers its time.
func fromLogs(video string, whole telemetry.Video) (*schemas.Telemetry, error) {
	if named := namesakes(video, ".gpx", ".csv"); len(named) > 0 {
		return aligned(named[0], whole)
	}
	found, from := &schemas.Telemetry{}, ""
	for _, path := range siblings(video, func(path string) bool {
		return hasExtension(path, ".gpx") || hasExtension(path, ".csv") && strings.Contains(strings.ToLower(filepath.Base(path)), "airdata")
	}) {
		t, err := aligned(path, whole)
		if err != nil || len(t.Fixes) == 0 {
			continue
		}
		if from != "" {
			return &schemas.Telemetry{}, fmt.Errorf("%s and %s both fit %s; give the right one the video's name", from, path, video)
		}
		found, from = t, path
	}
	return found, nil
}

func aligned(path string, video telemetry.Video) (*schemas.Telemetry, error) {
	log, err := telemetry.ReadFile(path)
	if err != nil {
		return &schemas.Telemetry{}, err
	}
	t, err := log.Align(video)
	if err != nil {
		return &schemas.Telemetry{}, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// namesakes returns the files beside a video that have its name and one of the extensions.
func namesakes(video string, extensions ...string) []string {
	return siblings(video, func(path string) bool {
		return stem(path) == stem(filepath.Clean(video)) && hasExtension(path, extensions...)
	})
}

// siblings returns the wanted files in a video's folder. A folder that cannot be listed has none.
func siblings(video string, wanted func(path string) bool) (paths []string) {
	entries, _ := os.ReadDir(filepath.Dir(video))
	for _, entry := range entries {
		if path := filepath.Join(filepath.Dir(video), entry.Name()); !entry.IsDir() && !isClutter(entry) && wanted(path) {
			paths = append(paths, path)
		}
	}
	return paths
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

// Read reads any one source of telemetry: a log, a still, a video or a folder of stills.
func Read(path string) (*schemas.Telemetry, error) {
	if info, err := os.Stat(path); IsVideo(path) || hasExtension(path, ".lrf") || err == nil && info.IsDir() {
		return Telemetry([]string{path}, "")
	}
	log, err := telemetry.ReadFile(path)
	return log.Telemetry, err
}
