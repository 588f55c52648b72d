package media

/*
#include <libavformat/avformat.h>

// Go cannot read a bit field.
static int size_of(const AVIndexEntry *entry) { return entry->size; }
*/
import "C"

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/abema/go-mp4"
)

// The formats of the tracks in which cameras keep telemetry.
const (
	TrackGoPro = "gpmd"
	TrackDJI   = "djmd"
)

const (
	// DJI writes a sample for each frame, but its GPS measures ten times a second, and each sample costs a seek.
	sampleInterval = 95 * time.Millisecond
	// A GoPro writes 30 MB an hour.
	maxTrackBytes, maxSettingsBytes = 256 << 20, 1 << 20
)

// Track is a camera's own track of metadata.
type Track struct {
	// Format is empty if there is none.
	Format  string
	Samples []Sample
	// Settings is the GPMF in a GoPro's header.
	Settings []byte
}

// Sample is a part of a Track, with times since the video's first frame.
type Sample struct {
	Start, End time.Duration
	Data       []byte
}

// readTrack goes by an MP4's index, and so reads none of the video. Of a truncated file it returns what is there.
func (c *container) readTrack(path string, origin time.Duration) (track Track, err error) {
	var stream *C.AVStream
	for _, s := range c.streams() {
		if format := string(binary.LittleEndian.AppendUint32(nil, uint32(s.codecpar.codec_tag))); stream == nil && (format == TrackGoPro || format == TrackDJI) {
			stream, track.Format = s, format
		}
	}
	if stream == nil || c.format != formatMP4 {
		return Track{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return Track{}, err
	}
	defer file.Close()
	var bytes int
	for i := range C.avformat_index_get_entries_count(stream) {
		entry := C.avformat_index_get_entry(stream, i)
		start, n := duration(entry.timestamp, stream.time_base)-origin, len(track.Samples)
		if n > 0 && start < track.Samples[n-1].Start+sampleInterval {
			continue
		}
		if bytes += int(C.size_of(entry)); bytes > maxTrackBytes {
			return Track{}, fmt.Errorf("the track of metadata is past the limit of %d MiB", maxTrackBytes>>20)
		}
		// The last sample is taken to be as long as the one before, as a GoPro's are.
		sample := Sample{start, start + time.Second, make([]byte, C.size_of(entry))}
		if n > 0 {
			track.Samples[n-1].End, sample.End = start, 2*start-track.Samples[n-1].Start
		}
		if _, err := file.ReadAt(sample.Data, int64(entry.pos)); err != nil {
			break
		}
		track.Samples = append(track.Samples, sample)
	}
	if n, end := len(track.Samples), duration(stream.duration, stream.time_base)-origin; n > 0 && end > track.Samples[n-1].Start {
		track.Samples[n-1].End = min(track.Samples[n-1].End, end)
	}
	track.Settings = readSettings(file)
	return track, nil
}

// readSettings gives nil where there are none, or they cannot be read.
func readSettings(file *os.File) []byte {
	boxes, _ := mp4.ExtractBox(file, nil, mp4.BoxPath{mp4.BoxTypeMoov(), mp4.BoxTypeUdta(), mp4.StrToBoxType("GPMF")})
	if len(boxes) == 0 {
		return nil
	}
	box := boxes[0]
	settings, _ := io.ReadAll(io.NewSectionReader(file, int64(box.Offset+box.HeaderSize), int64(min(box.Size-box.HeaderSize, maxSettingsBytes))))
	return settings
}
