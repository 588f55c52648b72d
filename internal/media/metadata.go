package media

/*
#include <libavcodec/codec_desc.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Metadata is what a video file says besides its pictures.
type Metadata struct {
	// Created is the container's creation time, or zero. Some cameras write local time and call it UTC.
	Created time.Time
	// Duration is the video's, as the header gives it; 0 where that says nothing.
	Duration time.Duration
	// Cues is the first text subtitle track, where DJI cameras keep telemetry; empty if there is none.
	Cues  []Cue
	Track Track
	// Aspect is the picture's width over its height; 0 where the header says nothing.
	Aspect float64
	// Marks is what the camera wrote of itself, in lower case: the names of its tracks, encoder and maker.
	Marks string
}

// Cue is one subtitle, with times since the video's first frame.
type Cue struct {
	Start, End time.Duration
	Text       string
}

// ReadMetadata reads a video's creation time and telemetry. Of a truncated file it returns the cues that are there.
func ReadMetadata(path string) (Metadata, error) {
	file, err := openContainer(path)
	if err != nil {
		return Metadata{}, fmt.Errorf("%s: %w", path, err)
	}
	defer file.close()
	if file.format == formatTS { // it has no header that gives its length
		C.avformat_find_stream_info(file.context, nil)
	}
	metadata := Metadata{Created: file.created(), Marks: file.marks()}
	metadata.Duration = time.Duration(max(file.context.duration, 0)) * time.Microsecond
	var origin time.Duration
	if video, err := mainTrack(file.streams()); err == nil {
		if video.duration > 0 {
			metadata.Duration = duration(video.duration, video.time_base)
		}
		if video.start_time != C.AV_NOPTS_VALUE {
			origin = duration(video.start_time, video.time_base)
		}
		metadata.Aspect = float64(video.codecpar.width) / float64(max(video.codecpar.height, 1))
	}
	if metadata.Track, err = file.readTrack(path, origin); err != nil {
		return Metadata{}, fmt.Errorf("%s: %w", path, err)
	}
	index := slices.IndexFunc(file.streams(), func(s *C.AVStream) bool {
		descriptor := C.avcodec_descriptor_get(s.codecpar.codec_id)
		return descriptor != nil && descriptor._type == C.AVMEDIA_TYPE_SUBTITLE && descriptor.props&C.AV_CODEC_PROP_TEXT_SUB != 0
	})
	if index < 0 {
		return metadata, nil
	}
	if origin, err = firstFrameTime(path); err != nil {
		return Metadata{}, err
	}
	stream := file.streams()[index]
	file.keepOnly(stream)
	for file.read(stream) >= 0 {
		text := goBytes(file.packet.data, file.packet.size)
		if stream.codecpar.codec_id == C.AV_CODEC_ID_MOV_TEXT && len(text) >= 2 { // a length, the text, then styles
			text = text[2:min(len(text), 2+int(binary.BigEndian.Uint16(text)))]
		}
		if len(text) > 0 {
			start := duration(file.packet.pts, stream.time_base) - origin
			metadata.Cues = append(metadata.Cues, Cue{start, start + duration(file.packet.duration, stream.time_base), string(text)})
		}
	}
	return metadata, nil
}

func (c *container) marks() string {
	marks := []string{tag(c.context.metadata, "encoder"), tag(c.context.metadata, "make"), tag(c.context.metadata, "com.apple.quicktime.make")}
	if tag(c.context.metadata, "com.android.version") != "" {
		marks = append(marks, "android")
	}
	for _, stream := range c.streams() {
		marks = append(marks, tag(stream.metadata, "handler_name"))
	}
	return strings.ToLower(strings.Join(marks, " "))
}

func firstFrameTime(path string) (time.Duration, error) {
	video, err := Open(path)
	if err != nil {
		return 0, err
	}
	defer video.Close()
	if video.file.format == formatMP4 && video.stream.start_time != C.AV_NOPTS_VALUE { // after the edit list
		return duration(video.stream.start_time, video.stream.time_base), nil
	}
	first, _ := video.Read() // a track without pictures starts at zero
	return first.Time, nil
}
