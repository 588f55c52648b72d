package nal

import (
	"bytes"
	"image"
	"maps"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"

	"bushel/schemas"
)

// MaxReorder is how many places from where it is decoded either codec lets a picture be shown.
const MaxReorder = 16

// These bound what a stream can make a Parser hold. Real parameter sets and messages take tens of bytes.
const (
	maxSetBytes     = 4 << 10
	maxSetID        = 255
	maxWaitingBytes = 64 << 10
)

// Picture is an access unit in a form that does not depend on the container it came in.
type Picture struct {
	// Data is Annex B. It holds parameter sets only where they changed since the picture before.
	Data []byte
	// Sets is all the parameter sets in force, in Annex B; pictures share it. Data starts with it if HasSets.
	Sets    []byte
	HasSets bool
	// Key says that decoding can start here; IDR, that the pictures decoded after it and shown before it are right too.
	Key, IDR bool
	// Size is zero where the sequence parameter set could not be read.
	Size image.Point
}

// Standalone returns the picture's data with the parameter sets in front.
func (p *Picture) Standalone() []byte {
	if p.HasSets {
		return p.Data
	}
	return slices.Concat(p.Sets, p.Data)
}

// Parser follows one stream's parameter sets, wherever they arrive.
type Parser struct {
	codec   schemas.Codec
	sets    map[int][]byte // by kind, then identifier
	joined  []byte
	changed bool
	size    image.Point
	waiting [][]byte // messages for the next picture; DJI sends them in packets of their own
}

// NewParser starts on a stream in H.264 or H.265.
func NewParser(codec schemas.Codec) *Parser {
	return &Parser{codec: codec, sets: map[int][]byte{}}
}

// Parse takes one packet's units. It returns nil if they hold no picture, or no parameter sets have arrived yet.
func (p *Parser) Parse(units [][]byte) *Picture {
	var picture Picture
	var body [][]byte
	var sliced, recovers bool
	intra := p.codec == schemas.Codec_CODEC_H264
	units, p.waiting = append(p.waiting, units...), nil
	for _, unit := range units {
		unit = bytes.TrimRight(unit, "\x00")
		switch k := kindOf(p.codec, unit); k {
		case padding:
			continue
		case videoSet, sequenceSet, pictureSet:
			p.remember(k, unit)
			continue
		case message:
			recovers = recovers || intra && recoversAtOnce(unit)
		case slice:
			sliced, intra = true, intra && isIntra(unit)
		case openSlice, idrSlice:
			sliced, picture.Key, picture.IDR = true, true, k == idrSlice
		}
		body = append(body, unit)
	}
	if !sliced {
		if held := Join(body); len(held) <= maxWaitingBytes {
			p.waiting = Split(held) // a copy, as the caller may reuse its buffers
		}
		return nil
	}
	if len(p.sets) < 2 {
		return nil
	}
	picture.Key = picture.Key || recovers && intra
	if p.changed || picture.Key {
		var sets [][]byte
		for _, key := range slices.Sorted(maps.Keys(p.sets)) {
			sets = append(sets, p.sets[key])
		}
		p.joined, p.changed, picture.HasSets = Join(sets), false, true
		body = append(sets, body...)
	}
	picture.Data, picture.Sets, picture.Size = Join(body), p.joined, p.size
	return &picture
}

func (p *Parser) remember(k kind, unit []byte) {
	if len(unit) < 3 || len(unit) > maxSetBytes {
		return
	}
	var id int
	switch isH264 := p.codec == schemas.Codec_CODEC_H264; {
	case k == videoSet:
		id = int(unit[2] >> 4)
	case k == pictureSet && isH264:
		id = golomb(unit[1:], 0)
	case k == pictureSet:
		id = golomb(unit[2:], 0)
	case isH264:
		var sps h264.SPS
		if p.size = (image.Point{}); sps.Unmarshal(unit) == nil {
			id, p.size = int(sps.ID), image.Pt(sps.Width(), sps.Height())
		}
	default:
		var sps h265.SPS
		if p.size = (image.Point{}); sps.Unmarshal(unit) == nil {
			id, p.size = int(sps.ID), image.Pt(sps.Width(), sps.Height())
		}
	}
	if key := int(k)*(maxSetID+1) + id; id >= 0 && id <= maxSetID && !bytes.Equal(p.sets[key], unit) {
		p.sets[key], p.changed = bytes.Clone(unit), true
	}
}
