package card

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bushel/internal/telemetry"
)

// logs reads each file once, and remembers which belong to a video.
type logs struct {
	read map[string]logFile
	used map[string]bool
}

type logFile struct {
	telemetry.Log
	err error
}

func (l logs) open(path string) logFile {
	file, known := l.read[path]
	if !known {
		file.Log, file.err = telemetry.ReadFile(path)
		l.read[path] = file
	}
	return file
}

func (l logs) whyUnused(path string) string {
	if isSubtitles(path) {
		return "subtitles, but no video beside them has their name"
	}
	log := l.open(path)
	if log.err != nil {
		return strings.TrimPrefix(log.err.Error(), path+": ")
	} else if len(log.Fixes) == 0 {
		return "a log without positions"
	}
	clock := func(i int) string { return time.UnixMilli(log.Fixes[i].UnixMs).UTC().Format(time.DateTime) }
	return fmt.Sprintf("a log from %s to %s UTC, which matches no video", clock(0), clock(len(log.Fixes)-1))
}

// matchLogs gives recordings the named log or, if they have no fixes, the one that has their name, or else the one that
// covers their time. That lies beside them, or in a folder without videos.
func (c *Card) matchLogs(all []*recording, named string, l logs) {
	type camera struct{ folder, series string }
	cameras, hasVideos := map[camera][]*recording{}, map[string]bool{}
	for _, r := range all {
		key := camera{filepath.Dir(r.Paths[0]), series(r.Paths[0])}
		hasVideos[key.folder] = true
		own := c.namesakes(r.Paths[0], func(path string) bool { return isLog(path) || hasExtension(path, ".csv") })
		if named == "" && len(own) > 0 && len(r.Telemetry.Fixes) == 0 {
			l.match([]*recording{r}, own[:1], true)
		} else {
			cameras[key] = append(cameras[key], r)
		}
	}
	loose := slices.DeleteFunc(slices.Clone(c.telemetry), func(path string) bool { return isSubtitles(path) || hasVideos[filepath.Dir(path)] })
	for _, group := range cameras {
		lacks := slices.ContainsFunc(group, func(r *recording) bool { return len(r.Telemetry.Fixes) == 0 })
		if named != "" {
			l.match(group, []string{named}, true)
		} else if lacks || slices.ContainsFunc(c.telemetry, func(path string) bool { return !isSubtitles(path) }) {
			l.match(group, append(c.beside(group[0].Paths[0], isLog), loose...), false)
		}
	}
}

// match finds the logs of one camera's recordings. Only a log that is known to be theirs replaces their own fixes.
func (l logs) match(group []*recording, paths []string, known bool) {
	candidates, videos := telemetry.Logs{Named: known}, make([]telemetry.Video, len(group))
	for _, path := range paths {
		candidates.Logs = append(candidates.Logs, l.open(path).Log)
	}
	for i, r := range group {
		videos[i] = r.Video
	}
	for i, match := range candidates.Match(videos) {
		r := group[i]
		for _, log := range match.Logs {
			l.used[paths[log]] = true
		}
		switch {
		case len(paths) == 0 || !known && len(r.Telemetry.Fixes) > 0:
		case len(match.Logs) > 1:
			r.Fault = errors.Join(r.Fault, fmt.Errorf("%s and %s both fit %s; give the right one the video's name", paths[match.Logs[0]], paths[match.Logs[1]], r.Paths[0]))
		case len(paths) == 1 && l.open(paths[0]).err != nil:
			r.Fault = errors.Join(r.Fault, l.open(paths[0]).err)
		case match.Err != nil && len(paths) == 1:
			r.Fault = errors.Join(r.Fault, fmt.Errorf("%s: %w", paths[0], match.Err))
		case match.Err != nil:
			r.Fault = errors.Join(r.Fault, fmt.Errorf("%s has %d logs to choose from, but %w", r.Paths[0], len(paths), match.Err))
		case len(match.Telemetry.GetFixes()) > 0:
			r.Telemetry = match.Telemetry
		}
	}
}
