package decode

/*
#include <stdlib.h>
#include <libavcodec/avcodec.h>
#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

// replace gives frame the pixels of another, unless making them failed, and frees the other.
static int replace(AVFrame *frame, AVFrame *other, int status) {
	if (status >= 0) status = av_frame_copy_props(other, frame);
	if (status >= 0) {
		av_frame_unref(frame);
		av_frame_move_ref(frame, other);
	}
	av_frame_free(&other);
	return status;
}

static int download(AVFrame *frame) {
	AVFrame *copy = av_frame_alloc();
	return replace(frame, copy, av_hwframe_transfer_data(copy, frame, 0));
}

static enum AVPixelFormat plain(enum AVPixelFormat format) {
	return format == AV_PIX_FMT_YUVJ420P ? AV_PIX_FMT_YUV420P : format; // the scaler would stretch the levels
}

static int repack(struct SwsContext **packer, AVFrame *frame, enum AVPixelFormat format) {
	*packer = sws_getCachedContext(*packer, frame->width, frame->height, plain(frame->format),
		frame->width, frame->height, plain(format), SWS_POINT, NULL, NULL, NULL);
	if (!*packer) return AVERROR(EINVAL);
	AVFrame *copy = av_frame_alloc();
	copy->width = frame->width, copy->height = frame->height, copy->format = format;
	int status = av_frame_get_buffer(copy, 0);
	if (status >= 0)
		status = sws_scale(*packer, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height, copy->data, copy->linesize);
	return replace(frame, copy, status);
}

// choose_format takes the GPU only for what repack restores exactly. If the GPU refuses, FFmpeg asks again without it.
static enum AVPixelFormat choose_format(AVCodecContext *codec, const enum AVPixelFormat *offered) {
	enum AVPixelFormat format = plain(codec->sw_pix_fmt);
	if (format != AV_PIX_FMT_YUV420P && format != AV_PIX_FMT_YUV420P10) return codec->sw_pix_fmt;
	return avcodec_default_get_format(codec, offered);
}

static void attach(AVCodecContext *codec, AVBufferRef *device) {
	codec->hw_device_ctx = av_buffer_ref(device);
	codec->get_format = choose_format;
}
*/
import "C"

import (
	"fmt"
	"strconv"
	"unsafe"
)

// GPU is the video decoder of an NVIDIA GPU, NVDEC. Any number of Decoders can share it.
type GPU struct{ device *C.AVBufferRef }

// OpenGPU opens a GPU by its number in CUDA.
func OpenGPU(index int) (*GPU, error) {
	C.av_log_set_level(C.AV_LOG_QUIET)
	name := C.CString(strconv.Itoa(index))
	defer C.free(unsafe.Pointer(name))
	var device *C.AVBufferRef
	if status := C.av_hwdevice_ctx_create(&device, C.AV_HWDEVICE_TYPE_CUDA, name, nil, 0); status < 0 {
		return nil, fmt.Errorf("FFmpeg cannot open GPU %d: %w", index, describe(status))
	}
	return &GPU{device}, nil
}

// Close lets go of the GPU, which stays open for the Decoders that have it.
func (g *GPU) Close() {
	device := g.device
	C.av_buffer_unref(&device)
}

func (g *GPU) attach(codec *C.AVCodecContext) {
	if codec.codec_id == C.AV_CODEC_ID_H264 || codec.codec_id == C.AV_CODEC_ID_HEVC {
		C.attach(codec, g.device)
	}
}

// fetch copies the picture from a GPU, if it is on one, into the planes that software decoding gives. The scaler
// rounds other layouts differently, and a count must not depend on whether the GPU had room for one more decoder.
func (f *Frame) fetch() error {
	if f.raw.hw_frames_ctx == nil {
		return nil
	}
	if status := C.download(f.raw); status < 0 {
		return fmt.Errorf("copy a picture from the GPU: %w", describe(status))
	}
	return f.repack(f.planar)
}

func (f *Frame) repack(format C.enum_AVPixelFormat) error {
	packer := f.packer
	status := C.repack(&packer, f.raw, format)
	if f.packer = packer; status < 0 {
		return fmt.Errorf("rearrange a picture from the GPU: %w", describe(status))
	}
	return nil
}
