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
	"bushel/schemas"
)

const (
	// A card holds DCIM/100MEDIA, and a season's folder holds cards by day and drone. A disk holds more.
	maxDepth, maxFiles = 6, 200_000
)

// Card is what lies at some paths.
type Card struct {
	Flights []Found
	LeftOut []LeftOut

	telemetry []string            // the files of it that were named, or lie in a folder that was
	folders   map[string][]string // the files in each folder that has been listed
}

// Found is a recording's files in order or, with Err, a folder that could not be searched.
type Found struct {
	Paths []string
	Err   error
	// ReadTelemetry fills these in. With a Fault, the fixes are those that could be read.
	Telemetry *schemas.Telemetry
	Fault     error
}

// LeftOut is a file of pictures or telemetry, or a folder, that is part of no flight.
type LeftOut struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Find returns the flights at some paths. A folder gives its videos, at any depth and with split recordings joined,
// and its folders of stills. A file is a flight, unless it is telemetry or a video's companion, and videos are named
// too, as a shell's * would name them.
func Find(paths []string) *Card {
	c, videos, anyVideo := &Card{}, map[string]bool{}, false
	for _, path := range paths {
		videos[stem(path)], anyVideo = videos[stem(path)] || IsVideo(path), anyVideo || IsVideo(path) || isFolder(path)
	}
	for _, path := range paths {
		switch {
		case isFolder(path):
			if err := c.search(path); err != nil {
				c.Flights = append(c.Flights, Found{Paths: []string{path}, Err: err})
			}
		case anyVideo && isTelemetry(path):
			c.telemetry = append(c.telemetry, filepath.Clean(path))
		case !videos[stem(path)] || !isProxy(path) && !hasExtension(path, ".thm", ".csv"):
			c.Flights = append(c.Flights, Found{Paths: []string{path}}) // whoever opens it reports what is wrong
		}
	}
	return c
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func stem(path string) string { return strings.ToLower(strings.TrimSuffix(path, filepath.Ext(path))) }

func (c *Card) search(root string) error {
	files, err := walk(root)
	if err != nil {
		return err
	}
	videos := slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !IsVideo(path) })
	slices.SortStableFunc(videos, recordings.CompareNames)
	isVideoStem, isStillStem := map[string]bool{}, map[string]bool{}
	for _, path := range files {
		isVideoStem[stem(path)] = isVideoStem[stem(path)] || IsVideo(path)
		isStillStem[stem(path)] = isStillStem[stem(path)] || telemetry.IsStill(path)
	}
	var stills []string // their folders
	for _, path := range files {
		switch {
		case IsVideo(path):
		case isTelemetry(path):
			c.telemetry = append(c.telemetry, path)
		case isVideoStem[stem(path)] && (isProxy(path) || telemetry.IsStill(path)): // it repeats the video
		case telemetry.IsStill(path):
			stills = append(stills, filepath.Dir(path))
		case !isStillStem[stem(path)]: // or else it is a still's raw copy
			c.leaveOut(path, whyUnread(path))
		}
	}
	slices.SortStableFunc(stills, recordings.CompareNames)
	stills = slices.Compact(stills)
	if len(videos) == 0 && (len(stills) == 0 || slices.Contains(stills, filepath.Clean(root))) {
		for _, folder := range slices.DeleteFunc(stills, func(folder string) bool { return folder == filepath.Clean(root) }) {
			c.leaveOut(folder, "stills in a subfolder of a folder of stills; name the subfolder too")
		}
		stills = []string{root}
	}
	for _, parts := range c.joinSplits(videos) {
		c.Flights = append(c.Flights, Found{Paths: parts})
	}
	for _, folder := range stills {
		c.Flights = append(c.Flights, Found{Paths: []string{folder}})
	}
	return nil
}

// leaveOut notes nothing without a reason.
func (c *Card) leaveOut(path, reason string) {
	if reason != "" {
		c.LeftOut = append(c.LeftOut, LeftOut{path, reason})
	}
}

// walk lists the files beneath a folder, without clutter.
func walk(root string) (files []string, err error) {
	entries := 0
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch entries++; {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entries > maxFiles:
			return fmt.Errorf("%s holds more than the limit of %d files; name the card's folder", root, maxFiles)
		case name != "." && isClutter(entry) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && strings.Count(name, "/") >= maxDepth:
			return fmt.Errorf("%s is more than the limit of %d folders deep; name the card's folder", path, maxDepth)
		case !entry.IsDir() && !isClutter(entry):
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

// beside returns the wanted files in a video's folder. A folder that cannot be listed has none.
func (c *Card) beside(video string, wanted func(path string) bool) (paths []string) {
	folder := filepath.Dir(video)
	if c.folders == nil {
		c.folders = map[string][]string{}
	}
	if _, listed := c.folders[folder]; !listed {
		entries, _ := os.ReadDir(folder)
		c.folders[folder] = nil
		for _, entry := range entries {
			if !entry.IsDir() && !isClutter(entry) {
				c.folders[folder] = append(c.folders[folder], filepath.Join(folder, entry.Name()))
			}
		}
	}
	for _, path := range c.folders[folder] {
		if wanted(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// namesakes returns the wanted files that have a video's name.
func (c *Card) namesakes(video string, wanted func(path string) bool) []string {
	name := stem(filepath.Clean(video))
	return c.beside(video, func(path string) bool {
		return strings.EqualFold(strings.TrimSuffix(path, filepath.Ext(path)), name) && wanted(path)
	})
}
