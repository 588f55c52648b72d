// Package card finds the flights on a camera's memory card, and the telemetry that goes with each.
package card

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bushel/ingest/recordings"
	"bushel/internal/telemetry"
)

const (
	// A card holds DCIM/100MEDIA, and a season's folder holds cards by day and drone. A disk holds more.
	maxDepth, maxFiles = 6, 200_000
)

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// IsVideo reports whether a file's name is that of a video. DJI's .LRF proxies repeat a video, and so are none.
func IsVideo(path string) bool {
	return hasExtension(path, ".mp4", ".mov", ".m4v", ".mkv", ".ts", ".flv")
}

// Found is a recording's files in order or, with an error, a folder that could not be searched.
type Found struct {
	Paths []string
	Err   error
}

// Find returns the flights at some paths. A folder gives its videos, at any depth and
// with split recordings joined, or else its folders of stills. A file is a flight, unless it is a companion of a video
// that is also named, as a shell's * would name it.
func Find(paths []string) (flights []Found) {
	videos := map[string]bool{}
	for _, path := range paths {
		videos[stem(path)] = videos[stem(path)] || IsVideo(path)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			if !videos[stem(path)] || !hasExtension(path, ".lrf", ".srt", ".thm", ".gpx", ".csv") {
				flights = append(flights, Found{Paths: []string{path}}) // whoever opens it reports what is wrong
			}
			continue
		}
		found, err := inFolder(path)
		if err != nil {
			found = [][]string{{path}}
		}
		for _, files := range found {
			flights = append(flights, Found{files, err})
		}
	}
	return flights
}

func stem(path string) string { return strings.ToLower(strings.TrimSuffix(path, filepath.Ext(path))) }

func inFolder(root string) (flights [][]string, err error) {
	var videos, stills []string
	files := 0
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch files++; {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case files > maxFiles:
			return fmt.Errorf("%s holds more than the limit of %d files; name the card's folder", root, maxFiles)
		case name != "." && isClutter(entry) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && strings.Count(name, "/") >= maxDepth:
			return fmt.Errorf("%s is more than the limit of %d folders deep; name the card's folder", path, maxDepth)
		case entry.IsDir() || isClutter(entry):
		case IsVideo(name):
			videos = append(videos, path)
		case telemetry.IsStill(name) && !slices.Contains(stills, filepath.Dir(path)):
			stills = append(stills, filepath.Dir(path))
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(videos) > 0:
		slices.SortStableFunc(videos, recordings.CompareNames)
		return joinSplits(videos), nil
	case len(stills) == 0 || slices.Contains(stills, filepath.Clean(root)):
		return [][]string{{root}}, nil
	}
	for _, folder := range stills {
		flights = append(flights, []string{folder})
	}
	return flights, nil
}

// isClutter holds for what systems and cameras leave on a card: hidden files, bins, indexes and thumbnails.
func isClutter(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return strings.HasPrefix(name, ".") || entry.IsDir() && slices.Contains([]string{"misc", "lost.dir", "lost+found", "$recycle.bin", "system volume information", "__macosx"}, name)
}
