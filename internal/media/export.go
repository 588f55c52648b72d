package media

/*
#include <libavformat/avformat.h>
#include <libavutil/display.h>
*/
import "C"

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"
	"iter"
	"slices"
	"unsafe"

	"bushel/internal/files/outfile"
	"bushel/internal/media/nal"
	"bushel/schemas"
)

// Export writes a flight's segments as one MP4, without re-encoding. Nothing is left under the path if it fails.
func Export(ctx context.Context, path string, segments iter.Seq2[*schemas.Segment, error]) error {
	return outfile.Make(path, func(draft string) error { return export(ctx, draft, segments) })
}

func export(ctx context.Context, path string, segments iter.Seq2[*schemas.Segment, error]) error {
	file, err := createMP4(path)
	if err != nil {
		return err
	}
	defer file.close()
	e := exporter{file: file, decoded: -1000 * ticksPerMS}
	for segment, err := range segments {
		if err = cmp.Or(ctx.Err(), err); err == nil && len(segment.Packets) > 0 {
			err = e.add(segment)
		}
		if err != nil {
			return err
		}
	}
	if e.first == nil {
		return errors.New("the flight has no video")
	}
	return file.finish()
}

type exporter struct {
	file    *mp4File
	first   *schemas.Segment
	parser  *nal.Parser // nil for stills
	sets    []byte
	carried *schemas.Packet // by the segment before, and so written already

	// Segments keep no decoding times. Each picture gets the presentation time from delay places earlier in the
	// flight, where delay is the most that a picture has been decoded late.
	times   []int64 // in presentation order, as far back as delay needs
	delay   int
	decoded int64
}

func (e *exporter) add(segment *schemas.Segment) error {
	if e.first == nil {
		if err := e.begin(segment); err != nil {
			return err
		}
	}
	if segment.Codec != e.first.Codec {
		return fmt.Errorf("the flight changes from %v to %v in segment %d, and an MP4 track cannot", e.first.Codec, segment.Codec, segment.Number)
	}
	// A carried keyframe is written where it is first met, since the pictures that lead it come after it.
	packets := segment.Packets
	if e.carried != nil && e.carried.Frame == packets[0].Frame {
		packets = packets[1:]
	}
	e.carried = nil
	var times []int64
	for _, packet := range packets {
		if !packet.Hidden {
			times = append(times, (packet.TimeMs-e.first.StartMs)*ticksPerMS)
			if packet.Frame == segment.FirstFrame+segment.Frames {
				e.carried = packet
			}
		}
	}
	sorted := slices.Sorted(slices.Values(times))
	for i, t := range times {
		place, _ := slices.BinarySearch(sorted, t)
		e.delay = max(e.delay, i-place)
	}
	step := max(1, (segment.EndMs-segment.StartMs)*ticksPerMS/int64(max(1, segment.Frames)))
	next := len(e.times)
	e.times = append(e.times, sorted...)
	for _, packet := range packets {
		e.decoded++
		shown := e.decoded // for a hidden picture: before the start, or for no time at all
		if !packet.Hidden {
			early := max(0, e.delay-next)
			e.decoded = max(e.decoded, e.times[next-e.delay+early]-int64(early)*step)
			shown, times, next = max(times[0], e.decoded), times[1:], next+1
		}
		if err := e.write(packet, shown, step); err != nil {
			return err
		}
	}
	const maxDelay = 32
	e.times = slices.Clone(e.times[max(0, len(e.times)-maxDelay):])
	return nil
}

func (e *exporter) begin(segment *schemas.Segment) error {
	e.first = segment
	parameters := e.file.stream.codecpar
	parameters.codec_type = C.AVMEDIA_TYPE_VIDEO
	parameters.codec_id = map[schemas.Codec]C.enum_AVCodecID{
		schemas.Codec_CODEC_H264: C.AV_CODEC_ID_H264, schemas.Codec_CODEC_H265: C.AV_CODEC_ID_HEVC,
		schemas.Codec_CODEC_JPEG: C.AV_CODEC_ID_MJPEG, schemas.Codec_CODEC_PNG: C.AV_CODEC_ID_PNG,
	}[segment.Codec]
	var size image.Point
	if data := segment.Packets[0].Data; segment.Codec == schemas.Codec_CODEC_H264 || segment.Codec == schemas.Codec_CODEC_H265 {
		e.parser = nal.NewParser(segment.Codec)
		if picture := e.parser.Parse(nal.Split(data)); picture != nil {
			size, e.sets = picture.Size, picture.Sets
			parameters.extradata = (*C.uint8_t)(C.av_mallocz(C.size_t(len(e.sets) + C.AV_INPUT_BUFFER_PADDING_SIZE)))
			parameters.extradata_size = C.int(fill(parameters.extradata, e.sets))
		}
	} else if config, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil {
		size = image.Pt(config.Width, config.Height)
	}
	if size.X <= 0 || size.Y <= 0 {
		return errors.New("the size of the flight's first picture cannot be read")
	}
	parameters.width, parameters.height = C.int(size.X), C.int(size.Y)
	if segment.RotationDegrees != 0 {
		matrix := C.av_packet_side_data_new(&parameters.coded_side_data, &parameters.nb_coded_side_data, C.AV_PKT_DATA_DISPLAYMATRIX, 9*4, 0)
		C.av_display_rotation_set((*C.int32_t)(unsafe.Pointer(matrix.data)), C.double(segment.RotationDegrees))
	}
	return e.file.begin()
}

func (e *exporter) write(from *schemas.Packet, shown, step int64) error {
	packet := e.file.packet
	if err := check(C.av_new_packet(packet, C.int(len(from.Data)))); err != nil {
		return err
	}
	fill(packet.data, from.Data)
	packet.pts, packet.dts, packet.duration = C.int64_t(shown), C.int64_t(e.decoded), C.int64_t(step)
	if from.Key {
		packet.flags |= C.AV_PKT_FLAG_KEY
	}
	if from.Key && e.parser != nil {
		// After a change of size, a player that seeks needs the new parameter sets in the index too.
		if picture := e.parser.Parse(nal.Split(from.Data)); picture != nil && !bytes.Equal(picture.Sets, e.sets) {
			e.sets = picture.Sets
			fill(C.av_packet_new_side_data(packet, C.AV_PKT_DATA_NEW_EXTRADATA, C.size_t(len(e.sets))), e.sets)
		}
	}
	return e.file.write()
}

func fill(to *C.uint8_t, from []byte) int {
	return copy(unsafe.Slice((*byte)(unsafe.Pointer(to)), len(from)), from)
}
