package detect

import (
	"cmp"
	"context"
	"fmt"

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
	pace    pace
	scale   scale
	last    *glance // of the frame looked at last
	// speed is the last shift measured, in a glance's pixels a frame.
	speed geometry.Point
}

// NewReader returns a Reader that has seen no video.
func (m *Model) NewReader(settings *schemas.Settings) *Reader {
	everyFrame := settings.GetEveryFrame() || settings.GetTracker() == schemas.Tracker_TRACKER_DEEPSORT
	return &Reader{model: m, settings: settings, pace: pace{everyFrame: everyFrame}}
}

// Close frees the decoder.
func (r *Reader) Close() {
	if r.decoder != nil {
		r.decoder.Close()
		r.decoder = nil
	}
	r.last.close()
	r.last = nil
}

// Read looks at as many of a segment's frames as the camera's motion needs, and decodes no further than the last of
// them. Video that cannot be decoded is reported in the result; an error means that the work should be tried again.
func (r *Reader) Read(ctx context.Context, segment *schemas.Segment) (*schemas.Detections, error) {
	// The GPU only gets segments that can be read again from their start, so that software has the last word on any fault.
	if gpu := r.model.nvdec; gpu != nil && !segment.Chained && !segment.Continued && segment.Damage == "" {
		attempt := r.model.NewReader(r.settings)
		result, err := attempt.read(ctx, segment, gpu)
		attempt.Close()
		if err == nil && result.Damage == "" {
			return result, nil
		}
	}
	return r.read(ctx, segment, nil)
}

func (r *Reader) read(ctx context.Context, segment *schemas.Segment, gpu *decode.GPU) (*schemas.Detections, error) {
	result := nothingIn(segment)
	lose := func(frames uint32, cause error) {
		result.LostFrames = min(result.LostFrames+frames, segment.Frames)
		result.Damage = cmp.Or(result.Damage, "cannot decode "+cause.Error())
	}
	if r.decoder == nil {
		if len(segment.Packets) == 0 {
			return result, nil
		}
		if err := r.open(segment, gpu); err != nil {
			lose(segment.Frames, fmt.Errorf("the video: %w", err))
			return result, nil
		}
	}
	r.pace.enter(segment)
	decoded := false
	for frame, err := range r.decoder.Decode(segment.Packets, !segment.Continued) {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			lose(1, err)
			continue
		case frame.Number < r.first || frame.Number >= r.pace.end:
			continue
		case frame.Concealed:
			lose(1, fmt.Errorf("all of frame %d", frame.Number+1))
		}
		decoded = true
		if err := r.consider(frame, result); err != nil {
			return nil, err
		}
		if r.pace.finished() && !segment.Continued {
			break
		}
	}
	if !decoded && !segment.Chained && !segment.Continued && segment.Frames > 0 {
		lose(segment.Frames, fmt.Errorf("frames %d to %d", segment.FirstFrame+1, r.pace.end))
	}
	return result, nil
}

// nothingIn returns the Detections of a segment in which no frame was looked at.
func nothingIn(segment *schemas.Segment) *schemas.Detections {
	return &schemas.Detections{
		Segment: segment.Number, FirstFrame: segment.FirstFrame, Frames: segment.Frames, StartMs: segment.StartMs,
		EndMs: segment.EndMs, Last: segment.Last, ArrivedUnixMs: segment.ArrivedUnixMs, Damage: segment.Damage,
	}
}

func (r *Reader) open(segment *schemas.Segment, gpu *decode.GPU) (err error) {
	r.first = segment.FirstFrame
	r.stills = segment.Codec == schemas.Codec_CODEC_JPEG || segment.Codec == schemas.Codec_CODEC_PNG
	r.focalMM = map[uint32]float32{}
	for _, packet := range segment.Packets {
		r.focalMM[packet.Frame] = packet.FocalMm
	}
	r.decoder, err = decode.New(segment.Codec, segment.RotationDegrees, decode.Options{Unwanted: r.pace.skips, GPU: gpu})
	return err
}

// consider measures the camera's motion on a frame, and looks for fruit in it, as far as the pace asks for either.
func (r *Reader) consider(frame *decode.Frame, result *schemas.Detections) error {
	if !r.pace.wants(frame.Number) {
		return nil
	}
	if r.stills {
		return r.considerStill(frame, result)
	}
	now, err := glanceAt(frame)
	if err != nil {
		return err
	}
	frames := float64(max(1, frame.Number-r.pace.looked))
	moved, err := measureMotion(r.last, now, r.speed.Times(frames))
	r.speed = moved.shift.Times(1 / frames)
	described := r.pace.describes(frame.Number, moved) || r.settings.GetTracker() == schemas.Tracker_TRACKER_DEEPSORT
	if err != nil || !r.pace.step(frame.Number, moved) {
		now.close()
		return err
	}
	r.last.close()
	r.last = now
	looked, err := r.look(frame, described)
	if err != nil {
		return err
	}
	r.pace.costly = r.scale.longSide > 3*usualSide
	looked.Motion = moved.affine
	now.follow(looked)
	result.Sampled = append(result.Sampled, looked)
	return nil
}

// considerStill looks at a still as if it were the only one, since it may show other trees than the one before.
func (r *Reader) considerStill(frame *decode.Frame, result *schemas.Detections) error {
	looked, err := r.look(frame, true)
	if err != nil {
		return err
	}
	looked.Still, looked.FocalMm = true, r.focalMM[frame.Number]
	result.Sampled = append(result.Sampled, looked)
	return nil
}
