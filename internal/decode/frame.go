package decode

/*
#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

static struct SwsContext *scale(struct SwsContext *scaler, const AVFrame *frame, uint8_t *out, int stride,
		int width, int height, enum AVPixelFormat format) {
	int flags = width < frame->width ? SWS_AREA : SWS_BILINEAR;
	scaler = sws_getCachedContext(scaler, frame->width, frame->height, frame->format, width, height, format, flags, NULL, NULL, NULL);
	if (!scaler) return NULL;
	const int *matrix = sws_getCoefficients(frame->colorspace);
	sws_setColorspaceDetails(scaler, matrix, frame->color_range == AVCOL_RANGE_JPEG, matrix, 1, 0, 1 << 16, 1 << 16);
	uint8_t *planes[4] = {out};
	int strides[4] = {stride};
	sws_scale(scaler, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height, planes, strides);
	return scaler;
}
*/
import "C"

import (
	"fmt"
	"image"
	"unsafe"

	"gocv.io/x/gocv"
)

// Frame is one decoded picture. Its pixels are converted only when asked for, and straight to the size wanted.
type Frame struct {
	// Number is the place in the flight's presentation order, from 0.
	Number uint32
	TimeMS int64
	// Concealed says that part of the picture was damaged, and guessed from its neighbours.
	Concealed bool

	raw             *C.AVFrame
	rotationDegrees uint32
	scalers         [2]*C.struct_SwsContext // for RGB and for grey

	// A picture from a GPU is rearranged by packer into the planar format.
	planar C.enum_AVPixelFormat
	packer *C.struct_SwsContext
}

// Size returns the upright picture's width and height.
func (f *Frame) Size() (width, height int) {
	return f.turned(int(f.raw.width), int(f.raw.height))
}

// RGB returns the upright picture at the given size, three bytes a pixel. The caller closes it.
func (f *Frame) RGB(width, height int) (gocv.Mat, error) {
	return f.convert(&f.scalers[0], width, height, C.AV_PIX_FMT_RGB24, gocv.MatTypeCV8UC3)
}

// Grey is RGB for brightness alone.
func (f *Frame) Grey(width, height int) (gocv.Mat, error) {
	return f.convert(&f.scalers[1], width, height, C.AV_PIX_FMT_GRAY8, gocv.MatTypeCV8UC1)
}

func (f *Frame) turned(width, height int) (int, int) {
	if f.rotationDegrees%180 == 90 {
		return height, width
	}
	return width, height
}

func (f *Frame) convert(scaler **C.struct_SwsContext, width, height int, format C.enum_AVPixelFormat, kind gocv.MatType) (gocv.Mat, error) {
	if err := f.fetch(); err != nil {
		return gocv.Mat{}, err
	}
	width, height = f.turned(width, height)
	// The scaler writes whole vectors, past the end of the last row; the spare rows take that.
	const vectorBytes = 256
	roomy := gocv.NewMatWithSize(height+1+vectorBytes/width, width, kind)
	defer roomy.Close()
	pixels, err := roomy.DataPtrUint8()
	if err != nil {
		return gocv.Mat{}, err
	}
	*scaler = C.scale(*scaler, f.raw, (*C.uint8_t)(unsafe.Pointer(&pixels[0])), C.int(roomy.Step()), C.int(width), C.int(height), format)
	if *scaler == nil {
		return gocv.Mat{}, fmt.Errorf("cannot convert %dx%d %s pixels to %dx%d", f.raw.width, f.raw.height,
			C.GoString(C.av_get_pix_fmt_name(C.enum_AVPixelFormat(f.raw.format))), width, height)
	}
	picture := roomy.Region(image.Rect(0, 0, width, height))
	turn, needed := map[uint32]gocv.RotateFlag{90: gocv.Rotate90Clockwise, 180: gocv.Rotate180Clockwise, 270: gocv.Rotate90CounterClockwise}[f.rotationDegrees]
	if !needed {
		return picture, nil
	}
	defer picture.Close()
	upright := gocv.NewMat()
	if err := gocv.Rotate(picture, &upright, turn); err != nil {
		upright.Close()
		return gocv.Mat{}, err
	}
	return upright, nil
}
