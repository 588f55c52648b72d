package card

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bushel/internal/media"
	"bushel/internal/telemetry"
)

// minVideoBytes spares a look into a camera's many small files.
const minVideoBytes = 1 << 20

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// IsVideo reports whether a file's name is that of a video. Proxies repeat a video, and so are none.
func IsVideo(path string) bool {
	return hasExtension(path, ".mp4", ".mov", ".m4v", ".mkv", ".ts", ".mts", ".m2ts", ".flv")
}

// isProxy holds for DJI's and GoPro's small copies of a video.
func isProxy(path string) bool { return hasExtension(path, ".lrf", ".lrv") }

func isSubtitles(path string) bool { return hasExtension(path, ".srt", ".ass", ".ssa") }

func isLog(path string) bool {
	return hasExtension(path, ".gpx", ".ulg") || hasExtension(path, ".csv", ".bin", ".log") && telemetry.IsLog(path)
}

func isTelemetry(path string) bool { return isSubtitles(path) || isLog(path) }

// whyUnread says why a file is not read, if it holds pictures or telemetry.
func whyUnread(path string) string {
	name := strings.ToLower(filepath.Base(path))
	switch info, err := os.Stat(path); {
	case isProxy(path):
		if _, isGoPro := chapterOf(path); isGoPro { // its video has another letter in its name
			return ""
		}
		return "a low-resolution copy of a video that is not here"
	case hasExtension(path, ".360", ".insv", ".insp", ".osv"):
		return "360-degree pictures; export a flat view as MP4"
	case hasExtension(path, ".avi", ".mxf", ".wmv", ".webm", ".mpg", ".mpeg", ".mod", ".vob", ".h264", ".h265", ".hevc", ".braw", ".r3d"):
		return "video in a format that is not read; convert it to MP4 with H.264 or H.265"
	case hasExtension(path, ".dng", ".gpr", ".raw", ".arw", ".cr2", ".cr3", ".nef", ".orf", ".raf", ".rw2", ".heic", ".heif", ".hif", ".avif", ".tif", ".tiff", ".webp", ".bmp"):
		return "a still in a format that is not read; convert it to JPEG"
	case hasExtension(path, ".tlog"):
		return "a ground station's log, which is not read; use the autopilot's own .bin or .ulg"
	case hasExtension(path, ".fit", ".tcx", ".nmea"):
		return "a track in a format that is not read; convert it to GPX"
	case strings.Contains(name, "flightrecord") && hasExtension(path, ".txt"):
		return "DJI's flight record, which is encrypted; convert it to CSV with Airdata"
	case err != nil:
	case info.IsDir():
		return "a link to a folder, which is not followed; name it too"
	case info.Size() >= minVideoBytes:
		if video, err := media.Open(path); err == nil {
			video.Close()
			return "video that is not named as one; name the file itself to count it"
		}
	}
	return ""
}

// isClutter holds for what systems and cameras leave on a card: hidden files, bins, indexes and thumbnails.
func isClutter(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return strings.HasPrefix(name, ".") || entry.IsDir() &&
		slices.Contains([]string{"misc", "thmbnl", "lost.dir", "lost+found", "$recycle.bin", "system volume information", "__macosx"}, name)
}
