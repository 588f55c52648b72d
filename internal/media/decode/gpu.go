package decode

/*
#include <libavcodec/avcodec.h>
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libswscale/swscale.h>

// FFmpeg's header needs only these two of CUDA's.
#define CUDA_VERSION
typedef void *CUcontext, *CUstream;
#include <libavutil/hwcontext_cuda.h>

static int attach(AVCodecContext *codec, void *context, void *stream) {
	codec->hw_device_ctx = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
	if (!codec->hw_device_ctx) return AVERROR(ENOSYS);
	AVCUDADeviceContext *cuda = ((AVHWDeviceContext *)codec->hw_device_ctx->data)->hwctx;
	cuda->cuda_ctx = context, cuda->stream = stream;
	return av_hwdevice_ctx_init(codec->hw_device_ctx);
}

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

enum { ALIGNMENT = 64 };

static enum AVPixelFormat layout(const AVFrame *frame) { return ((AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format; }

static int download_size(const AVFrame *frame) { return av_image_get_buffer_size(layout(frame), frame->width, frame->height, ALIGNMENT); }

static void keep(void *opaque, uint8_t *memory) {}

// download moves a frame from the GPU into memory that stays the caller's.
static int download(AVFrame *frame, uint8_t *memory) {
	AVFrame *copy = av_frame_alloc();
	copy->width = frame->width, copy->height = frame->height, copy->format = layout(frame);
	copy->buf[0] = av_buffer_create(memory, download_size(frame), keep, NULL, 0);
	av_image_fill_arrays(copy->data, copy->linesize, memory, copy->format, copy->width, copy->height, ALIGNMENT);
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
// It counts its calls, before each of which FFmpeg destroys the GPU's decoder.
static enum AVPixelFormat choose_format(AVCodecContext *codec, const enum AVPixelFormat *offered) {
	codec->opaque = (char *)codec->opaque + 1;
	enum AVPixelFormat format = plain(codec->sw_pix_fmt);
	if (format != AV_PIX_FMT_YUV420P && format != AV_PIX_FMT_YUV420P10) return codec->sw_pix_fmt;
	return avcodec_default_get_format(codec, offered);
}

static void watch_formats(AVCodecContext *codec) { codec->get_format = choose_format; }

static size_t formats_chosen(const AVCodecContext *codec) { return (size_t)codec->opaque; }
*/
import "C"

import (
	"fmt"
	"unsafe"

	"bushel/internal/cuda"
)

// attach has NVDEC decode what it can. It conceals damage in its own way, without saying so.
func (d *Decoder) attach(gpu *cuda.GPU) (err error) {
	C.watch_formats(d.codec)
	if gpu == nil {
		return nil
	}
	d.frame.gpu = gpu
	// On the default stream, each decoder would wait for all the others.
	if d.stream, err = gpu.NewStream(); err != nil {
		return err
	}
	if status := C.attach(d.codec, gpu.Context, d.stream); status < 0 {
		return fmt.Errorf("give FFmpeg the GPU: %w", describe(status))
	}
	return nil
}

// detach follows the freeing of the codec.
func (d *Decoder) detach() {
	if gpu := d.frame.gpu; gpu != nil {
		gpu.FreePinned(d.frame.pinned)
		if d.stream != nil {
			gpu.FreeStream(d.stream)
		}
	}
}

// OnGPU says whether NVDEC took the video, which shows once a frame is decoded.
func (d *Decoder) OnGPU() bool { return d.codec.pix_fmt == C.AV_PIX_FMT_CUDA }

// reconfigured says that the video's format changed while it was decoded.
func (d *Decoder) reconfigured() bool { return C.formats_chosen(d.codec) > 1 }

// fetch copies the picture from a GPU, if it is on one, into the planes that software decoding gives. The scaler
// rounds other layouts differently, and a count must not depend on whether the GPU had room for one more decoder.
func (f *Frame) fetch() (err error) {
	if f.raw.hw_frames_ctx == nil {
		return nil
	}
	if size := int(C.download_size(f.raw)); size > len(f.pinned) {
		f.gpu.FreePinned(f.pinned)
		if f.pinned, err = f.gpu.NewPinned(size); err != nil {
			return err
		}
	}
	if status := C.download(f.raw, (*C.uint8_t)(unsafe.SliceData(f.pinned))); status < 0 {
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
