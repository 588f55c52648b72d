package media

/*
#cgo pkg-config: libswscale
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>

static struct SwsContext *new_converter(int width, int height) {
	struct SwsContext *converter = sws_getContext(width, height, AV_PIX_FMT_RGB24, width, height, AV_PIX_FMT_YUV420P, SWS_FAST_BILINEAR, NULL, NULL, NULL);
	const int *matrix = sws_getCoefficients(SWS_CS_ITU709);
	if (converter) sws_setColorspaceDetails(converter, matrix, 1, matrix, 0, 0, 1 << 16, 1 << 16);
	return converter;
}

static void convert(struct SwsContext *converter, const uint8_t *rgb, AVFrame *frame) {
	const uint8_t *planes[4] = {rgb};
	int strides[4] = {3 * frame->width};
	sws_scale(converter, planes, strides, 0, frame->height, frame->data, frame->linesize);
}

static int is_waiting(int result) { return result == AVERROR(EAGAIN) || result == AVERROR_EOF; }
*/
import "C"

import (
	"errors"
	"fmt"
	"image"
	"unsafe"
)

// Encoder writes pictures to an MP4 that plays everywhere: H.264, 8 bits, 4:2:0.
type Encoder struct {
	file      *mp4File
	codec     *C.AVCodecContext
	frame     *C.AVFrame
	converter *C.struct_SwsContext
	step      C.int64_t // from the picture before the latest to the latest
}

// NewEncoder starts a video whose sides are even. The frame rate is a hint; each picture brings its own time.
func NewEncoder(path string, size image.Point, framesPerSecond float64) (_ *Encoder, err error) {
	x264 := C.avcodec_find_encoder_by_name(cString("libx264"))
	if x264 == nil {
		return nil, errors.New("this FFmpeg was built without libx264")
	}
	file, err := createMP4(path)
	if err != nil {
		return nil, err
	}
	width, height := C.int(size.X), C.int(size.Y)
	e := &Encoder{
		file: file, codec: C.avcodec_alloc_context3(x264), frame: C.av_frame_alloc(), converter: C.new_converter(width, height),
		step: C.int64_t(1000 * ticksPerMS / framesPerSecond),
	}
	defer func() {
		if err != nil {
			e.Close()
		}
	}()
	if e.converter == nil {
		return nil, fmt.Errorf("cannot encode pictures of %dx%d", width, height)
	}
	e.frame.width, e.frame.height, e.frame.format, e.frame.pts = width, height, C.AV_PIX_FMT_YUV420P, C.AV_NOPTS_VALUE
	c := e.codec
	c.width, c.height, c.pix_fmt = width, height, C.AV_PIX_FMT_YUV420P
	c.colorspace, c.color_primaries, c.color_trc, c.color_range = C.AVCOL_SPC_BT709, C.AVCOL_PRI_BT709, C.AVCOL_TRC_BT709, C.AVCOL_RANGE_MPEG
	c.time_base, c.framerate = file.stream.time_base, C.av_d2q(C.double(framesPerSecond), 1000)
	c.gop_size, c.max_b_frames, c.thread_count = C.int(max(1, 2*framesPerSecond)), 0, 0
	c.flags |= C.AV_CODEC_FLAG_GLOBAL_HEADER
	// Encoding takes longer than counting, so speed goes before file size.
	C.av_opt_set(c.priv_data, cString("preset"), cString("superfast"), 0)
	if err := check(C.avcodec_open2(c, nil, nil)); err != nil {
		return nil, fmt.Errorf("cannot encode pictures of %dx%d: %w", width, height, err)
	}
	if err := errors.Join(check(C.av_frame_get_buffer(e.frame, 0)), check(C.avcodec_parameters_from_context(file.stream.codecpar, c))); err != nil {
		return nil, err
	}
	return e, file.begin()
}

// Write adds a picture of three bytes a pixel, without padding. It leaves out one that is no later than the one before.
func (e *Encoder) Write(rgb []byte, timeMS int64) error {
	if len(rgb) != 3*int(e.frame.width)*int(e.frame.height) {
		return fmt.Errorf("%d bytes are no picture of %dx%d", len(rgb), e.frame.width, e.frame.height)
	}
	ticks := C.int64_t(timeMS * ticksPerMS)
	if e.frame.pts != C.AV_NOPTS_VALUE {
		if ticks <= e.frame.pts {
			return nil
		}
		e.step = ticks - e.frame.pts
	}
	if err := check(C.av_frame_make_writable(e.frame)); err != nil {
		return err
	}
	C.convert(e.converter, (*C.uint8_t)(unsafe.Pointer(&rgb[0])), e.frame)
	e.frame.pts = ticks
	return e.encode(e.frame)
}

func (e *Encoder) encode(frame *C.AVFrame) error {
	result := C.avcodec_send_frame(e.codec, frame)
	for result >= 0 {
		if result = C.avcodec_receive_packet(e.codec, e.file.packet); C.is_waiting(result) != 0 {
			return nil
		} else if result >= 0 {
			e.file.packet.duration = e.step // only the last picture's counts
			if err := e.file.write(); err != nil {
				return err
			}
		}
	}
	return check(result)
}

func (e *Encoder) Finish() error {
	if err := e.encode(nil); err != nil {
		return err
	}
	return e.file.finish()
}

func (e *Encoder) Close() {
	codec, frame := e.codec, e.frame
	C.avcodec_free_context(&codec)
	C.av_frame_free(&frame)
	C.sws_freeContext(e.converter)
	e.file.close()
	*e = Encoder{file: e.file}
}
