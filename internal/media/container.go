package media

/*
#include <stdlib.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
	"unsafe"
)

// FFmpeg's names for the formats that are opened. Playlists and concat lists, which name other files, are not among them.
const (
	formatMP4      = "mov"
	formatMatroska = "matroska"
	formatTS       = "mpegts"
	formatFLV      = "flv"
)

// container is an open file of one of those formats.
type container struct {
	io      *C.AVIOContext
	context *C.AVFormatContext
	packet  *C.AVPacket
	errors  *C.int // how many FFmpeg has logged about this file
	format  string
	bytes   int64
}

// openContainer's errors give the cause alone, without the path.
func openContainer(path string) (_ *container, err error) {
	info, err := os.Stat(path)
	var pathError *fs.PathError
	switch {
	case errors.As(err, &pathError):
		return nil, pathError.Err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	}
	silence()
	c := &container{packet: C.av_packet_alloc(), errors: (*C.int)(C.calloc(1, C.sizeof_int)), bytes: info.Size()}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	var io *C.AVIOContext
	if err := check(C.avio_open(&io, cString("file:"+path), C.AVIO_FLAG_READ)); err != nil {
		return nil, err
	}
	c.io = io
	// Without a name to go by, the content alone decides the format.
	var format *C.AVInputFormat
	if C.av_probe_input_buffer2(io, &format, cString(""), nil, 0, 0) < 0 {
		return nil, errors.New("not a video: the content is not MP4, MOV, MKV or TS")
	}
	c.format, _, _ = strings.Cut(C.GoString(format.name), ",")
	switch c.format {
	case formatMP4, formatMatroska, formatTS, formatFLV:
	case "mp3", "wav", "flac", "aac", "ac3", "aiff":
		return nil, errAudioOnly
	case "jpeg_pipe", "png_pipe":
		return nil, errors.New("not a video but one picture; for stills, name their folder")
	default:
		return nil, fmt.Errorf("not a video in MP4, MOV, MKV or TS: the content looks like %s", C.GoString(format.long_name))
	}

	context := C.avformat_alloc_context()
	context.pb, context.opaque = io, unsafe.Pointer(c.errors)
	context.protocol_whitelist = C.av_strdup(cString("none"))
	if err := check(C.avformat_open_input(&context, cString(""), format, nil)); err != nil {
		if c.format == formatMP4 {
			return nil, errors.New("truncated or damaged: the index (moov) is missing or unreadable, as when a recording or a copy is cut short")
		}
		return nil, fmt.Errorf("truncated or damaged: the header cannot be read (%w)", err)
	}
	c.context, *c.errors = context, 0
	return c, nil
}

var errAudioOnly = errors.New("no video: the file holds audio only")

func (c *container) streams() []*C.AVStream {
	return unsafe.Slice(c.context.streams, c.context.nb_streams)
}

// keepOnly spares the reading of all other tracks.
func (c *container) keepOnly(kept *C.AVStream) {
	for _, stream := range c.streams() {
		if stream != kept {
			stream.discard = C.AVDISCARD_ALL
		}
	}
}

// read puts the stream's next packet in c.packet, and returns FFmpeg's result.
func (c *container) read(stream *C.AVStream) C.int {
	for {
		C.av_packet_unref(c.packet)
		if result := C.av_read_frame(c.context, c.packet); result < 0 || c.packet.stream_index == stream.index {
			return result
		}
	}
}

func (c *container) created() time.Time {
	created, _ := time.Parse(time.RFC3339Nano, tag(c.context.metadata, "creation_time")) // zero where there is none
	return created
}

func (c *container) close() {
	context, io, packet := c.context, c.io, c.packet
	C.avformat_close_input(&context)
	C.avio_closep(&io)
	C.av_packet_free(&packet)
	C.free(unsafe.Pointer(c.errors))
	*c = container{}
}
