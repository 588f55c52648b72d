package media

/*
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/opt.h>

// Go cannot read a bit field.
static int is_shown(AVStream *stream, int i) { return !(avformat_index_get_entry(stream, i)->flags & AVINDEX_DISCARD_FRAME); }
*/
import "C"

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"
	"unsafe"

	"bushel/schemas"
)

// Video reads the pictures of one file's main video track, without decoding them.
type Video struct {
	Codec schemas.Codec
	// RotationDegrees is the clockwise turn that makes the picture upright.
	RotationDegrees uint32
	// Header is the parameter sets that the container holds apart from the pictures, in Annex B.
	Header []byte
	// LooseClock says that timestamps may jump without any time having passed, as in TS.
	LooseClock bool

	file   *container
	stream *C.AVStream
	annexB *C.AVBSFContext
	order  *order
	ended  error
	time   time.Duration
	offset int64 // in the file, of a recent packet
}

// Picture is one access unit, in decoding order.
type Picture struct {
	// Data is Annex B; empty if the picture is too damaged to be taken apart.
	Data []byte
	// Time is the presentation time on the file's own clock.
	Time time.Duration
	// Hidden pictures are cut out by an edit list, but others refer to them.
	Hidden bool
	// Damaged says that data is missing in or just before this picture.
	Damaged bool
}

// Open opens an MP4, MOV, MKV, TS or FLV file that holds H.264 or H.265. Its errors name the file and the cause.
func Open(path string) (*Video, error) {
	file, err := openContainer(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	v := &Video{file: file, LooseClock: file.format == formatTS || file.format == formatFLV}
	if err := v.start(); err != nil {
		v.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

func (v *Video) start() (err error) {
	if v.LooseClock { // These formats have no header that describes the tracks or gives their length.
		C.avformat_find_stream_info(v.file.context, nil)
	}
	if v.stream, err = mainTrack(v.file.streams()); err != nil {
		return err
	}
	v.file.keepOnly(v.stream)
	parameters := v.stream.codecpar
	filter := "h264_mp4toannexb"
	if v.Codec = codecOf(v.stream); v.Codec == schemas.Codec_CODEC_H265 {
		filter = "hevc_mp4toannexb"
	}
	var annexB *C.AVBSFContext
	if err := check(C.av_bsf_alloc(C.av_bsf_get_by_name(cString(filter)), &annexB)); err != nil {
		return err
	}
	v.annexB, v.order = annexB, newOrder(parameters.codec_id)
	if err := errors.Join(check(C.avcodec_parameters_copy(annexB.par_in, parameters)), check(C.av_bsf_init(annexB))); err != nil {
		return fmt.Errorf("damaged: the video track's header cannot be read (%w)", err)
	}
	v.Header = goBytes(annexB.par_out.extradata, annexB.par_out.extradata_size)
	if matrix := C.av_packet_side_data_get(parameters.coded_side_data, parameters.nb_coded_side_data, C.AV_PKT_DATA_DISPLAYMATRIX); matrix != nil {
		if anticlockwise := float64(C.av_display_rotation_get((*C.int32_t)(unsafe.Pointer(matrix.data)))); !math.IsNaN(anticlockwise) {
			v.RotationDegrees = uint32(4-int(math.Round(anticlockwise/90))) % 4 * 90
		}
	}
	return nil
}

// mainTrack picks the largest readable video, since cameras add previews and cover art.
func mainTrack(streams []*C.AVStream) (*C.AVStream, error) {
	var best *C.AVStream
	area := func(s *C.AVStream) int { return int(s.codecpar.width) * int(s.codecpar.height) }
	var unsupported string
	var audio bool
	for _, s := range streams {
		switch {
		case s.codecpar.codec_type != C.AVMEDIA_TYPE_VIDEO || s.disposition&C.AV_DISPOSITION_ATTACHED_PIC != 0:
			audio = audio || s.codecpar.codec_type == C.AVMEDIA_TYPE_AUDIO
		case codecOf(s) == schemas.Codec_CODEC_UNSPECIFIED:
			unsupported = C.GoString(C.avcodec_get_name(s.codecpar.codec_id))
		case best == nil || area(s) > area(best):
			best = s
		}
	}
	switch {
	case best != nil:
		return best, nil
	case unsupported != "":
		return nil, fmt.Errorf("the video's codec, %s, is not supported; convert it to H.264 or H.265", unsupported)
	case audio:
		return nil, errAudioOnly
	}
	return nil, errors.New("no video: the file holds no video track, or is truncated before it")
}

func codecOf(stream *C.AVStream) schemas.Codec {
	switch stream.codecpar.codec_id {
	case C.AV_CODEC_ID_H264:
		return schemas.Codec_CODEC_H264
	case C.AV_CODEC_ID_HEVC:
		return schemas.Codec_CODEC_H265
	}
	return schemas.Codec_CODEC_UNSPECIFIED
}

// Frames estimates the number of frames from the header; 0 where that says nothing.
func (v *Video) Frames() int {
	if v.file.format == formatMP4 {
		var shown int
		for i := range C.avformat_index_get_entries_count(v.stream) {
			if C.is_shown(v.stream, i) != 0 {
				shown++
			}
		}
		return shown
	}
	rate := v.stream.avg_frame_rate
	if rate.num <= 0 || rate.den <= 0 || v.file.context.duration <= 0 {
		return 0
	}
	return int(math.Round(float64(v.file.context.duration) / C.AV_TIME_BASE * float64(C.av_q2d(rate))))
}

// Read returns the next picture. At the end it returns io.EOF, or else why the rest of the file cannot be read.
func (v *Video) Read() (Picture, error) {
	for v.ended == nil && !v.order.isFull() {
		v.ended = v.readAhead()
	}
	if picture, found := v.order.pop(); found {
		return picture, nil
	}
	return Picture{}, v.ended
}

func (v *Video) readAhead() error {
	result := v.file.read(v.stream)
	packet := v.file.packet
	picture := Picture{Hidden: packet.flags&C.AV_PKT_FLAG_DISCARD != 0, Damaged: packet.flags&C.AV_PKT_FLAG_CORRUPT != 0}
	if v.file.format == formatMatroska && *v.file.errors > 0 {
		picture.Damaged, *v.file.errors = true, 0
	}
	cutShort := picture.Damaged && (result < 0 || v.file.format != formatTS && v.file.io.eof_reached != 0)
	switch {
	case cutShort || result < 0 && v.isTruncated():
		return errors.New("the file is truncated")
	case result == C.AVERROR_EOF:
		return io.EOF
	case result < 0:
		return fmt.Errorf("the rest of the file cannot be read (%w)", check(result))
	}
	if packet.pts != C.AV_NOPTS_VALUE {
		v.time = duration(packet.pts, v.stream.time_base)
	}
	picture.Time, v.offset = v.time, max(v.offset, int64(packet.pos))
	// An empty packet would tell the filter that the video has ended.
	if packet.size > 0 && C.av_bsf_send_packet(v.annexB, packet) == 0 && C.av_bsf_receive_packet(v.annexB, packet) == 0 {
		picture.Data = goBytes(packet.data, packet.size)
	}
	v.order.push(picture, packet)
	return nil
}

// isTruncated reports whether the file is shorter than its own structure says.
func (v *Video) isTruncated() bool {
	switch v.file.format {
	case formatMP4:
		last := C.avformat_index_get_entry(v.stream, C.avformat_index_get_entries_count(v.stream)-1)
		return last != nil && int64(last.pos) >= v.file.bytes
	case formatTS:
		var packetBytes C.int64_t
		C.av_opt_get_int(v.file.context.priv_data, cString("ts_packetsize"), 0, &packetBytes)
		// A capture may also begin in the middle of a packet, which loses nothing.
		return packetBytes > 0 && v.file.bytes%int64(packetBytes) != 0 && (v.file.bytes-v.offset)%int64(packetBytes) != 0
	}
	return false
}

// Close frees the file. It may be called twice.
func (v *Video) Close() {
	annexB := v.annexB
	C.av_bsf_free(&annexB)
	if v.order != nil {
		v.order.close()
	}
	v.annexB, v.order = nil, nil
	v.file.close()
}
