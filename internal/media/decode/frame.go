package decode

/*
#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

// scale writes up to three planes, one below the other.
static struct SwsContext *scale(struct SwsContext *scaler, const AVFrame *frame, uint8_t *out, int stride,
		int width, int height, enum AVPixelFormat format) {
	int flags = (width < frame->width ? SWS_AREA : SWS_BILINEAR) | SWS_FULL_CHR_H_INT;
	scaler = sws_getCachedContext(scaler, frame->width, frame->height, frame->format, width, height, format, flags, NULL, NULL, NULL);
	if (!scaler) return NULL;
	const int *matrix = sws_getCoefficients(frame->colorspace);
	sws_setColorspaceDetails(scaler, matrix, frame->color_range == AVCOL_RANGE_JPEG, matrix, 1, 0, 1 << 16, 1 << 16);
	uint8_t *planes[4] = {0};
	int strides[4] = {0};
	for (int i = 0; i < av_pix_fmt_count_planes(format); i++) planes[i] = out + (size_t)i * height * stride, strides[i] = stride;
	sws_scale(scaler, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height, planes, strides);
	return scaler;
}
*/
import "C"

import (
	"fmt"
	"image"
	"math"
	"unsafe"

	"bushel/internal/cuda"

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

	// A picture from a GPU is copied to pinned memory, and rearranged by packer into the planar format.
	gpu    *cuda.GPU
	pinned []byte
	planar C.enum_AVPixelFormat
	packer *C.struct_SwsContext
}

// Size returns the upright picture's width and height.
func (f *Frame) Size() (width, height int) {
	return f.turned(int(f.raw.width), int(f.raw.height))
}

// LongSide returns the larger of the width and the height.
func (f *Frame) LongSide() int { return int(max(f.raw.width, f.raw.height)) }

// Fit returns the upright picture's size when scaled to the given long side.
func (f *Frame) Fit(longSide int) image.Point {
	width, height := f.Size()
	scale := float64(longSide) / float64(f.LongSide())
	return image.Pt(max(1, int(math.Round(float64(width)*scale))), max(1, int(math.Round(float64(height)*scale))))
}

// RGB returns the upright picture at the given size, three bytes a pixel. The caller closes it.
func (f *Frame) RGB(width, height int) (gocv.Mat, error) {
	// By way of planes it is faster, and each pixel keeps a colour of its own.
	const green, blue, red = 0, 1, 2
	return f.convert(&f.scalers[0], width, height, C.AV_PIX_FMT_GBRP, red, green, blue)
}

// Grey is RGB for brightness alone.
func (f *Frame) Grey(width, height int) (gocv.Mat, error) {
	return f.convert(&f.scalers[1], width, height, C.AV_PIX_FMT_GRAY8, 0)
}

func (f *Frame) turned(width, height int) (int, int) {
	if f.rotationDegrees%180 == 90 {
		return height, width
	}
	return width, height
}

// convert scales the picture to a planar format, and interleaves the planes in the given order.
func (f *Frame) convert(scaler **C.struct_SwsContext, width, height int, format C.enum_AVPixelFormat, order ...int) (gocv.Mat, error) {
	if err := f.fetch(); err != nil {
		return gocv.Mat{}, err
	}
	width, height = f.turned(width, height)
	// The scaler writes whole vectors, past the end of a row.
	const vectorBytes = 64
	roomy := gocv.NewMatWithSize(len(order)*height, (width/vectorBytes+2)*vectorBytes, gocv.MatTypeCV8UC1)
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
	planes := make([]gocv.Mat, len(order))
	for i, plane := range order {
		planes[i] = roomy.Region(image.Rect(0, plane*height, width, (plane+1)*height))
		defer planes[i].Close()
	}
	picture := gocv.NewMat()
	if err := gocv.Merge(planes, &picture); err != nil {
		picture.Close()
		return gocv.Mat{}, err
	}
	return f.upright(picture)
}

// upright takes a picture over, and returns it turned.
func (f *Frame) upright(picture gocv.Mat) (gocv.Mat, error) {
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
