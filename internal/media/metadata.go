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
	"time"
)

// Metadata is what a video file says besides its pictures.
type Metadata struct {
	// Created is the container's creation time, or zero. Some cameras write local time and call it UTC.
	Created time.Time
	// Duration is the video's, as the header gives it; 0 where that says nothing.
	Duration time.Duration
	// Cues is the first text subtitle track, where DJI cameras keep telemetry; empty if there is none.
	Cues []Cue
}

// Cue is one subtitle, with times since the video's first frame.
type Cue struct {
	Start, End time.Duration
	Text       string
}

// ReadMetadata reads a video's creation time and subtitles. Of a truncated file it returns the cues that are there.
func ReadMetadata(path string) (Metadata, error) {
	file, err := openContainer(path)
	if err != nil {
		return Metadata{}, fmt.Errorf("%s: %w", path, err)
	}
	defer file.close()
	metadata := Metadata{Created: file.created()}
	metadata.Duration = time.Duration(max(file.context.duration, 0)) * time.Microsecond
	if i := C.av_find_best_stream(file.context, C.AVMEDIA_TYPE_VIDEO, -1, -1, nil, 0); i >= 0 && file.streams()[i].duration > 0 {
		metadata.Duration = duration(file.streams()[i].duration, file.streams()[i].time_base)
	}
	index := slices.IndexFunc(file.streams(), func(s *C.AVStream) bool {
		descriptor := C.avcodec_descriptor_get(s.codecpar.codec_id)
		return descriptor != nil && descriptor._type == C.AVMEDIA_TYPE_SUBTITLE && descriptor.props&C.AV_CODEC_PROP_TEXT_SUB != 0
	})
	if index < 0 {
		return metadata, nil
	}
	origin, err := firstFrameTime(path)
	if err != nil {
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
