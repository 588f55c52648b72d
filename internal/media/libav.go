// Package media reads and writes video files through FFmpeg's libraries. It never opens a network address.
package media

/*
#cgo pkg-config: libavformat libavcodec libavutil
#include <stdlib.h>
#include <libavformat/avformat.h>

// Matroska's reader skips damage and reports it only to the log, so the log counts each file's errors and prints nothing.
static void count_errors(void *source, int level, const char *format, va_list arguments) {
	if (level > AV_LOG_ERROR || !source || *(const AVClass **)source != avformat_get_class()) return;
	int *errors = ((AVFormatContext *)source)->opaque;
	if (errors) ++*errors;
}
static void silence(void) { av_log_set_callback(count_errors); }
*/
import "C"

import (
	"errors"
	"time"
	"unsafe"
)

func silence() { C.silence() }

// check turns a negative result of FFmpeg's into an error.
func check(result C.int) error {
	if result >= 0 {
		return nil
	}
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(result, &text[0], C.size_t(len(text)))
	return errors.New(C.GoString(&text[0]))
}

// cString returns s as C text in Go's memory, for calls that do not keep it.
func cString(s string) *C.char {
	return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0]))
}

func goBytes(data *C.uint8_t, size C.int) []byte { return C.GoBytes(unsafe.Pointer(data), size) }

func duration(ticks C.int64_t, base C.AVRational) time.Duration {
	return time.Duration(C.av_rescale_q(ticks, base, C.AVRational{num: 1, den: C.int(time.Second)}))
}

func tag(tags *C.AVDictionary, name string) string {
	if entry := C.av_dict_get(tags, cString(name), nil, 0); entry != nil {
		return C.GoString(entry.value)
	}
	return ""
}
