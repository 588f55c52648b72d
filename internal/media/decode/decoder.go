// Package decode turns a segment's packets into pictures, with FFmpeg's libraries.
package decode

/*
#cgo pkg-config: libavcodec libavutil libswscale
#include <string.h>
#include <libavcodec/avcodec.h>
#include <libswscale/swscale.h>

static int send_packet(AVCodecContext *codec, AVPacket *packet, const void *data, int size, int64_t stamp, size_t turn, int flags) {
	int status = av_new_packet(packet, size);
	if (status < 0) return status;
	memcpy(packet->data, data, size);
	packet->pts = stamp, packet->opaque = (void *)turn, packet->flags = flags;
	status = avcodec_send_packet(codec, packet);
	av_packet_unref(packet);
	return status;
}

static size_t turn_of(const AVFrame *frame) { return (size_t)frame->opaque; }

static int is_waiting(int status) { return status == AVERROR(EAGAIN) || status == AVERROR_EOF; }
*/
import "C"

import (
	"errors"
	"fmt"
	"iter"
	"unsafe"

	"bushel/schemas"
)

// maxPixels keeps a corrupt header from taking all memory. It is above a 100-megapixel still.
const maxPixels = 1 << 27

// Options adjusts a Decoder. The zero value decodes every frame.
type Options struct {
	// Unwanted lets the decoder drop a packet's picture if no other picture depends on it.
	Unwanted func(*schemas.Packet) bool
}

// Decoder decodes one segment, or one chain of segments. It uses a single thread, because FFmpeg's threads conceal
// damage differently from run to run; segments are decoded side by side instead.
type Decoder struct {
	codec   *C.AVCodecContext
	packet  *C.AVPacket
	frame   Frame
	options Options
	started bool

	stream unsafe.Pointer // CUDA's, or nil
	// sets are the parameter sets of the segments that a Pool may give it, or empty if it takes no other.
	sets string
	// turn counts those segments, which tells a frame from one that an earlier segment left behind.
	turn C.size_t
	// delay is how many frames it held back at its first packet.
	delay C.int
}

// New opens a decoder whose frames are turned clockwise by rotationDegrees.
func New(codec schemas.Codec, rotationDegrees uint32, options Options) (*Decoder, error) {
	return open(codec, rotationDegrees, options, func(*Decoder) error { return nil })
}

func open(codec schemas.Codec, rotationDegrees uint32, options Options, prepare func(*Decoder) error) (*Decoder, error) {
	id, known := map[schemas.Codec]C.enum_AVCodecID{
		schemas.Codec_CODEC_H264: C.AV_CODEC_ID_H264,
		schemas.Codec_CODEC_H265: C.AV_CODEC_ID_HEVC,
		schemas.Codec_CODEC_JPEG: C.AV_CODEC_ID_MJPEG,
		schemas.Codec_CODEC_PNG:  C.AV_CODEC_ID_PNG,
	}[codec]
	if !known {
		return nil, fmt.Errorf("no decoder for %v", codec)
	}
	C.av_log_set_level(C.AV_LOG_QUIET)
	d := &Decoder{
		codec:   C.avcodec_alloc_context3(C.avcodec_find_decoder(id)),
		packet:  C.av_packet_alloc(),
		frame:   Frame{raw: C.av_frame_alloc(), rotationDegrees: rotationDegrees},
		options: options,
	}
	d.codec.thread_count = 1
	d.codec.max_pixels = maxPixels
	d.codec.flags |= C.AV_CODEC_FLAG_COPY_OPAQUE
	if err := prepare(d); err != nil {
		d.Close()
		return nil, err
	}
	if status := C.avcodec_open2(d.codec, nil, nil); status < 0 {
		d.Close()
		return nil, fmt.Errorf("open the decoder for %v: %w", codec, describe(status))
	}
	return d, nil
}

// Close frees the decoder and its frame.
func (d *Decoder) Close() {
	codec, packet, raw := d.codec, d.packet, d.frame.raw
	C.avcodec_free_context(&codec)
	C.av_packet_free(&packet)
	C.av_frame_free(&raw)
	for _, scaler := range d.frame.scalers {
		C.sws_freeContext(scaler)
	}
	C.sws_freeContext(d.frame.packer)
	d.detach()
	*d = Decoder{}
}

// Decode yields frames in presentation order, each valid until the next. A packet that cannot be decoded yields an
// error, and decoding goes on if the loop does. Unless drain is set, the last few frames wait for the next call.
func (d *Decoder) Decode(packets []*schemas.Packet, drain bool) iter.Seq2[*Frame, error] {
	return func(yield func(*Frame, error) bool) {
		for _, packet := range packets {
			if err := d.send(packet, d.options.Unwanted != nil && d.options.Unwanted(packet)); err != nil && !yield(nil, fmt.Errorf("frame %d: %w", packet.Frame+1, err)) {
				return
			}
			if !d.receive(yield) {
				return
			}
		}
		if drain {
			d.drain(packets, yield)
		}
	}
}

// drain yields the frames that are held back for reordering.
func (d *Decoder) drain(packets []*schemas.Packet, yield func(*Frame, error) bool) {
	if !d.runsOn() {
		C.avcodec_send_packet(d.codec, nil)
		d.receive(yield)
		return
	}
	// Further IDR pictures push them out.
	for range d.codec.has_b_frames {
		if err := d.send(packets[0], true); err != nil && !yield(nil, err) || !d.receive(yield) {
			return
		}
	}
}

// runsOn says that the next segment must follow as if the video went on. FFmpeg would destroy NVDEC's decoder when
// flushing H.264, though not H.265.
func (d *Decoder) runsOn() bool { return d.sets != "" && d.codec.codec_id == C.AV_CODEC_ID_H264 }

// restart prepares a Pool's decoder for another segment.
func (d *Decoder) restart(rotationDegrees uint32, options Options) {
	d.turn++
	d.frame.rotationDegrees, d.options = rotationDegrees, options
	if !d.runsOn() {
		C.avcodec_flush_buffers(d.codec)
	}
}

// reusable says that the decoder would treat another segment as a new one does. It would not if it had to learn the
// delay from the video, losing frames until it had.
func (d *Decoder) reusable() bool {
	return d.sets != "" && d.codec.has_b_frames == d.delay && !d.reconfigured()
}

func (d *Decoder) send(packet *schemas.Packet, unwanted bool) error {
	if len(packet.Data) == 0 {
		return errors.New("empty packet")
	}
	if !d.started && !packet.Key {
		// Some feeds refresh the picture strip by strip and never send a keyframe to wait for.
		d.codec.flags2 |= C.AV_CODEC_FLAG2_SHOW_ALL
	}
	var flags C.int
	d.codec.skip_frame = C.AVDISCARD_DEFAULT
	if unwanted {
		d.codec.skip_frame = C.AVDISCARD_NONREF
		if d.sets != "" { // FFmpeg waits for the GPU, and copies, for each frame that it gives out
			flags = C.AV_PKT_FLAG_DISCARD
		}
	}
	// The timestamp is all that follows a picture through reordering, so it carries both the number and the time.
	stamp := int64(packet.Frame)<<32 | int64(uint32(packet.TimeMs))
	status := C.send_packet(d.codec, d.packet, unsafe.Pointer(&packet.Data[0]), C.int(len(packet.Data)), C.int64_t(stamp), d.turn, flags)
	if !d.started {
		d.started, d.delay = true, d.codec.has_b_frames
	}
	if status < 0 {
		return describe(status)
	}
	return nil
}

func (d *Decoder) receive(yield func(*Frame, error) bool) bool {
	for {
		status := C.avcodec_receive_frame(d.codec, d.frame.raw)
		if C.is_waiting(status) != 0 {
			return true
		}
		if status < 0 {
			return yield(nil, describe(status))
		}
		if C.turn_of(d.frame.raw) != d.turn {
			continue
		}
		stamp := int64(d.frame.raw.pts)
		d.frame.Number, d.frame.TimeMS = uint32(stamp>>32), int64(uint32(stamp))
		d.frame.Concealed = d.frame.raw.decode_error_flags != 0
		d.frame.planar = d.codec.sw_pix_fmt
		if !yield(&d.frame, nil) {
			return false
		}
	}
}

func describe(status C.int) error {
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(status, &text[0], C.size_t(len(text)))
	return errors.New(C.GoString(&text[0]))
}
