package media

/*
#include <libavformat/avformat.h>
*/
import "C"

import "errors"

// The time base of the files written here.
const ticksPerMS = 90

// mp4File is an MP4 with one video track.
type mp4File struct {
	context *C.AVFormatContext
	stream  *C.AVStream
	packet  *C.AVPacket
}

// createMP4 opens the file. Describe its stream, then call begin.
func createMP4(path string) (_ *mp4File, err error) {
	silence()
	f := &mp4File{packet: C.av_packet_alloc()}
	defer func() {
		if err != nil {
			f.close()
		}
	}()
	var context *C.AVFormatContext
	address := cString("file:" + path)
	if err := check(C.avformat_alloc_output_context2(&context, nil, cString("mp4"), address)); err != nil {
		return nil, err
	}
	f.context, f.stream = context, C.avformat_new_stream(context, nil)
	f.stream.time_base = C.AVRational{num: 1, den: 1000 * ticksPerMS}
	return f, check(C.avio_open(&context.pb, address, C.AVIO_FLAG_WRITE))
}

func (f *mp4File) begin() error {
	var options *C.AVDictionary
	defer C.av_dict_free(&options)
	C.av_dict_set(&options, cString("movflags"), cString("+faststart"), 0) // lets a browser play it while it loads
	return check(C.avformat_write_header(f.context, &options))
}

// write stores f.packet and empties it.
func (f *mp4File) write() error {
	defer C.av_packet_unref(f.packet)
	return check(C.av_write_frame(f.context, f.packet))
}

func (f *mp4File) finish() error {
	return errors.Join(check(C.av_write_trailer(f.context)), check(C.avio_closep(&f.context.pb)))
}

func (f *mp4File) close() {
	if f.context != nil {
		C.avio_closep(&f.context.pb)
		C.avformat_free_context(f.context)
	}
	packet := f.packet
	C.av_packet_free(&packet)
	*f = mp4File{}
}
