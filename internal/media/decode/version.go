package decode

// #include <libavcodec/avcodec.h>
import "C"

// Version returns FFmpeg's version and licence.
func Version() string {
	return C.GoString(C.av_version_info()) + " (" + C.GoString(C.avcodec_license()) + ")"
}
