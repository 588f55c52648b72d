package media

/*
#include <libavcodec/avcodec.h>
*/
import "C"

import (
	"slices"

	"bushel/internal/media/nal"
)

// order repairs files whose times follow the decoding order although they have B-frames, as happens when a bare
// bitstream is wrapped in a container. It hands the file's times out in the order that the pictures themselves state,
// which changes nothing in a sound file.
type order struct {
	parser *C.AVCodecParserContext
	codec  *C.AVCodecContext
	held   []*ordered // in decoding order
	run    []*ordered // the latest of those since the count last restarted, in presentation order
}

type ordered struct {
	Picture
	count int // the bitstream's picture order count
}

func newOrder(codec C.enum_AVCodecID) *order {
	o := &order{parser: C.av_parser_init(C.int(codec)), codec: C.avcodec_alloc_context3(nil)}
	o.parser.flags |= C.PARSER_FLAG_COMPLETE_FRAMES
	o.codec.codec_id = codec
	return o
}

// push takes the next picture, and the packet that holds it in Annex B.
func (o *order) push(picture Picture, packet *C.AVPacket) {
	p := &ordered{Picture: picture}
	o.held = append(o.held, p)
	if len(picture.Data) == 0 || picture.Damaged {
		o.run = nil
		return
	}
	var data *C.uint8_t
	var size C.int
	C.av_parser_parse2(o.parser, o.codec, &data, &size, packet.data, packet.size, C.AV_NOPTS_VALUE, C.AV_NOPTS_VALUE, 0)
	p.count = int(o.parser.output_picture_number)
	at := len(o.run)
	for ; at > 0 && o.run[at-1].count > p.count; at-- {
		if o.parser.pict_type != C.AV_PICTURE_TYPE_B {
			o.run = []*ordered{p}
			return
		}
		if later := o.run[at-1]; later.Time < p.Time {
			later.Time, later.Hidden, p.Time, p.Hidden = p.Time, p.Hidden, later.Time, later.Hidden
		}
	}
	o.run = slices.Insert(o.run, at, p)
}

func (o *order) isFull() bool { return len(o.held) > nal.MaxReorder }

// pop returns the earliest picture in decoding order, if there is one.
func (o *order) pop() (Picture, bool) {
	if len(o.held) == 0 {
		return Picture{}, false
	}
	first := o.held[0]
	o.held = slices.Delete(o.held, 0, 1)
	o.run = slices.DeleteFunc(o.run, func(p *ordered) bool { return p == first })
	return first.Picture, true
}

func (o *order) close() {
	codec := o.codec
	C.av_parser_close(o.parser)
	C.avcodec_free_context(&codec)
}
