// Package reader turns a segment of video into boxes, embeddings, corners and camera motion.
//
// Which frames it samples, and at what scale, follows from the segment alone, so any detector gives the same answer.
package reader

import (
	"cmp"
	"context"
	"fmt"

	"bushel/detect/motion"
	"bushel/detect/sampler"
	"bushel/detect/scale"
	"bushel/internal/geometry"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

// Reader reads one segment, or one chain of segments in order.
type Reader struct {
	model    *Model
	settings *schemas.Settings

	decoder *decode.Decoder
	// first is the chain's first frame; frames before it belong to the segment before.
	first uint32
	// stills says that the frames are photos, and focalMM has their focal lengths by number.
	stills  bool
	focalMM map[uint32]float32
	sampler sampler.Sampler
	scale   scale.Selector
	last    *motion.Thumbnail // of the frame sampled last
	// speed is the last shift measured, in a thumbnail's pixels a frame.
	speed geometry.Point
}

// NewReader returns a Reader that has seen no video.
func (m *Model) NewReader(settings *schemas.Settings) *Reader {
	everyFrame := settings.GetEveryFrame() || settings.GetTracker() == schemas.Tracker_TRACKER_DEEPSORT
	return &Reader{model: m, settings: settings, sampler: sampler.Sampler{EveryFrame: everyFrame}, scale: scale.Selector{Usual: m.detector}}
}

// Close frees the decoder.
func (r *Reader) Close() {
	if r.decoder != nil {
		r.decoder.Close()
		r.decoder = nil
	}
	r.last.Close()
	r.last = nil
}

// Read samples as many of a segment's frames as the camera's motion needs, and decodes no further than the last of
// them. Video that cannot be decoded is reported in the result; an error means that the work should be tried again.
func (r *Reader) Read(ctx context.Context, segment *schemas.Segment) (*schemas.Detections, error) {
	engine := r.model.engine
	// The GPU only gets segments that can be read again from their start, so that software has the last word on any fault.
	if engine.nvdec != nil && !isStills(segment) && len(segment.Packets) > 0 && !segment.Chained && !segment.Continued && segment.Damage == "" {
		if result := r.model.NewReader(r.settings).readPooled(ctx, segment); result != nil {
			return result, nil
		}
	}
	if len(segment.Packets) > 0 {
		engine.inSoftware.Store(true)
	}
	return r.read(ctx, segment)
}

// readPooled reads a segment with one of the engine's decoders, and closes the Reader. It returns nil after any fault.
func (r *Reader) readPooled(ctx context.Context, segment *schemas.Segment) *schemas.Detections {
	engine := r.model.engine
	decoder, err := engine.nvdec.Get(segment, r.begin(segment))
	if err != nil {
		return nil
	}
	r.decoder = decoder
	result, err := r.read(ctx, segment)
	r.last.Close()
	if err != nil || result.Damage != "" {
		engine.nvdec.Discard(decoder)
		if err != nil && ctx.Err() == nil {
			engine.nvdec.CloseIdle() // they may hold the memory that a network lacked
		}
		return nil
	}
	if decoder.OnGPU() {
		engine.onNVDEC.Store(true)
	} else {
		engine.inSoftware.Store(true)
		engine.Warn("NVDEC refused some video, for its format or for want of memory, and the CPU decodes it")
	}
	engine.nvdec.Put(decoder)
	return result
}

func (r *Reader) read(ctx context.Context, segment *schemas.Segment) (*schemas.Detections, error) {
	result := Empty(segment)
	lose := func(frames uint32, cause error) {
		result.LostFrames = min(result.LostFrames+frames, segment.Frames)
		result.Damage = cmp.Or(result.Damage, "cannot decode "+cause.Error())
	}
	if r.decoder == nil {
		if len(segment.Packets) == 0 {
			return result, nil
		}
		var err error
		if r.decoder, err = decode.New(segment.Codec, segment.RotationDegrees, r.begin(segment)); err != nil {
			lose(segment.Frames, fmt.Errorf("the video: %w", err))
			return result, nil
		}
	}
	r.sampler.Enter(segment)
	end := segment.FirstFrame + segment.Frames
	decoded := false
	for frame, err := range r.decoder.Decode(segment.Packets, !segment.Continued) {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			lose(1, err)
			continue
		case frame.Number < r.first || frame.Number >= end:
			continue
		case frame.Concealed:
			lose(1, fmt.Errorf("all of frame %d", frame.Number+1))
		}
		decoded = true
		if err := r.sample(frame, result); err != nil {
			return nil, err
		}
		if r.sampler.Finished() && !segment.Continued {
			break
		}
	}
	if !decoded && !segment.Chained && !segment.Continued && segment.Frames > 0 {
		lose(segment.Frames, fmt.Errorf("frames %d to %d", segment.FirstFrame+1, end))
	}
	return result, nil
}

// Empty returns the Detections of a segment in which no frame was sampled.
func Empty(segment *schemas.Segment) *schemas.Detections {
	return &schemas.Detections{
		Segment: segment.Number, FirstFrame: segment.FirstFrame, Frames: segment.Frames, StartMs: segment.StartMs,
		EndMs: segment.EndMs, Last: segment.Last, ArrivedUnixMs: segment.ArrivedUnixMs, Damage: segment.Damage,
	}
}

func isStills(segment *schemas.Segment) bool {
	return segment.Codec == schemas.Codec_CODEC_JPEG || segment.Codec == schemas.Codec_CODEC_PNG
}

// begin notes a chain's first segment, and returns the options for its decoder.
func (r *Reader) begin(segment *schemas.Segment) decode.Options {
	r.first, r.stills, r.focalMM = segment.FirstFrame, isStills(segment), map[uint32]float32{}
	for _, packet := range segment.Packets {
		r.focalMM[packet.Frame] = packet.FocalMm
	}
	return decode.Options{Unwanted: func(packet *schemas.Packet) bool { return !r.sampler.Wants(packet.Frame) }}
}
