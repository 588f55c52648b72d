// Package nal reads what bushel needs of H.264 and H.265 bitstreams without decoding them.
package nal

import (
	"bytes"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/bits"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"

	"bushel/schemas"
)

// Split returns the NAL units of Annex B data. Unlike mediacommon's parser it takes any number and size of units,
// which pictures with a slice for each row need, and skips what lies before the first start code.
func Split(data []byte) [][]byte {
	var units [][]byte
	for _, unit := range bytes.Split(data, []byte{0, 0, 1})[min(1, len(data)):] {
		if unit = bytes.TrimRight(unit, "\x00"); len(unit) > 0 {
			units = append(units, unit)
		}
	}
	return units
}

// SplitSized returns the units of data in which each follows its length, and whether they add up to the whole.
func SplitSized(data []byte, lengthBytes int) (units [][]byte, whole bool) {
	for len(data) >= lengthBytes {
		var size int
		for _, b := range data[:lengthBytes] {
			size = size<<8 | int(b)
		}
		if data = data[lengthBytes:]; size > len(data) {
			return units, false
		}
		// Some senders put several units, with start codes between them, under one length.
		for unit := range bytes.SplitSeq(data[:size], []byte{0, 0, 1}) {
			units = append(units, unit)
		}
		data = data[size:]
	}
	return units, len(data) == 0
}

// Join is the inverse of Split.
func Join(units [][]byte) []byte {
	return bytes.Join(append([][]byte{nil}, units...), []byte{0, 0, 0, 1})
}

// Slices returns the units of Annex B data that hold the picture itself. Containers add, repeat and drop the others.
func Slices(codec schemas.Codec, data []byte) [][]byte {
	return slices.DeleteFunc(Split(data), func(unit []byte) bool { return !kindOf(codec, unit).isSlice() })
}

// Continuation returns the slices among some units, in Annex B, if the first of them is not a picture's first.
func Continuation(codec schemas.Codec, units [][]byte) []byte {
	var rest [][]byte
	for _, unit := range units {
		if unit = bytes.TrimRight(unit, "\x00"); !kindOf(codec, unit).isSlice() {
			continue
		}
		// The bit after the unit's header is set where first_mb_in_slice is 0, and is first_slice_segment_in_pic_flag.
		header := 1
		if codec == schemas.Codec_CODEC_H265 {
			header = 2
		}
		if rest == nil && (len(unit) == header || unit[header]&0x80 != 0) {
			return nil
		}
		rest = append(rest, unit)
	}
	if rest == nil {
		return nil
	}
	return Join(rest)
}

// kind is what a unit is for, in either codec. Parameter sets stand in the order that a decoder needs them.
type kind int

const (
	padding kind = iota // delimiters and filler, which containers add and remove
	videoSet
	sequenceSet
	pictureSet
	message // SEI that precedes a picture
	slice
	openSlice // of an H.265 keyframe whose leading pictures may refer to earlier ones
	idrSlice
	other
)

func (k kind) isSlice() bool { return k == slice || k == openSlice || k == idrSlice }

func kindOf(codec schemas.Codec, unit []byte) kind {
	if len(unit) < 2 {
		return padding
	}
	if codec == schemas.Codec_CODEC_H264 {
		switch h264.NALUType(unit[0] & 0x1f) {
		case h264.NALUTypeAccessUnitDelimiter, h264.NALUTypeFillerData:
			return padding
		case h264.NALUTypeSPS:
			return sequenceSet
		case h264.NALUTypePPS:
			return pictureSet
		case h264.NALUTypeSEI:
			return message
		case h264.NALUTypeNonIDR:
			return slice
		case h264.NALUTypeIDR:
			return idrSlice
		}
		return other
	}
	switch t := h265.NALUType(unit[0] >> 1 & 0x3f); {
	case t == h265.NALUType_AUD_NUT || t == h265.NALUType_FD_NUT:
		return padding
	case unit[0]&1 != 0 || unit[1]>>3 != 0: // a layer above the base, such as alpha or a second view
		return padding
	case t == h265.NALUType_VPS_NUT:
		return videoSet
	case t == h265.NALUType_SPS_NUT:
		return sequenceSet
	case t == h265.NALUType_PPS_NUT:
		return pictureSet
	case t == h265.NALUType_PREFIX_SEI_NUT:
		return message
	case t <= h265.NALUType_RASL_R:
		return slice
	case t == h265.NALUType_IDR_W_RADL || t == h265.NALUType_IDR_N_LP:
		return idrSlice
	case t >= h265.NALUType_BLA_W_LP && t <= h265.NALUType_CRA_NUT:
		return openSlice
	}
	return other
}

// recoversAtOnce reports whether an H.264 SEI unit promises right pictures from its own on, as open GOPs do.
func recoversAtOnce(unit []byte) bool {
	const recoveryPoint = 6
	rest := h264.EmulationPreventionRemove(unit[1:])
	number := func() (n int) {
		for more := true; more && len(rest) > 0; rest = rest[1:] {
			n, more = n+int(rest[0]), rest[0] == 0xff
		}
		return n
	}
	for len(rest) > 2 {
		payload, size := number(), number()
		if size > len(rest) {
			return false
		}
		if payload == recoveryPoint && size > 0 {
			return golomb(rest, 0) == 0
		}
		rest = rest[size:]
	}
	return false
}

// isIntra reports whether an H.264 slice refers to no other picture.
func isIntra(unit []byte) bool {
	const intra, types = 2, 5
	return golomb(unit[1:], 1)%types == intra
}

// golomb returns the nth of the Exp-Golomb numbers that data starts with, or -1 where data is too short.
func golomb(data []byte, nth int) int {
	var position int
	for {
		value, err := bits.ReadGolombUnsigned(data, &position)
		if err != nil {
			return -1
		}
		if nth--; nth < 0 {
			return int(value)
		}
	}
}
