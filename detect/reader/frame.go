package reader

import (
	"cmp"

	"bushel/detect/corners"
	"bushel/detect/motion"
	"bushel/detect/yolo"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

// Candidates below the threshold are kept, in shares of it, because a fruit is judged by its whole history.
const (
	// keptShare is the faintest candidate that the tracker gets. Fainter ones add clutter and no evidence.
	keptShare = 0.2
	// embeddedShare is the faintest that gets an embedding; a hundred cost a fifth of a detection.
	embeddedShare = 0.6
)

// sample measures the camera's motion on a frame, and detects its fruit, as far as the sampler asks for either.
func (r *Reader) sample(frame *decode.Frame, result *schemas.Detections) error {
	if !r.sampler.Wants(frame.Number) {
		return nil
	}
	if r.stills {
		return r.sampleStill(frame, result)
	}
	now, err := motion.NewThumbnail(frame)
	if err != nil {
		return err
	}
	frames := max(1, r.sampler.Since(frame.Number))
	moved, err := motion.Measure(r.last, now, r.speed.Times(frames))
	r.speed = moved.Shift.Times(1 / frames)
	embed := r.sampler.Embeds(frame.Number, moved) || r.settings.GetTracker() == schemas.Tracker_TRACKER_DEEPSORT
	if err != nil || !r.sampler.Sample(frame.Number, moved) {
		now.Close()
		return err
	}
	r.last.Close()
	r.last = now
	sampled, err := r.detect(frame, embed)
	if err != nil {
		return err
	}
	r.sampler.Costly, sampled.Motion = r.scale.Costly(), moved.Affine
	now.Follow(sampled)
	result.Sampled = append(result.Sampled, sampled)
	return nil
}

// sampleStill treats a still as if it were the only one, since it may show other trees than the one before.
func (r *Reader) sampleStill(frame *decode.Frame, result *schemas.Detections) error {
	r.scale.Reset()
	sampled, err := r.detect(frame, true)
	if err != nil {
		return err
	}
	sampled.Still, sampled.FocalMm = true, r.focalMM[frame.Number]
	result.Sampled = append(result.Sampled, sampled)
	return nil
}

// detect finds a frame's fruit and, if asked, their embeddings and the corners between them.
func (r *Reader) detect(frame *decode.Frame, embed bool) (*schemas.Frame, error) {
	found, err := r.scale.Detect(frame)
	if err != nil {
		return nil, err
	}
	defer found.Picture.Close()
	width, height := frame.Size()
	across, down := float32(width)/float32(found.Picture.Cols()), float32(height)/float32(found.Picture.Rows())
	threshold := cmp.Or(r.settings.GetThreshold(), float32(found.Detector.Threshold))
	kept := yolo.Distinct(yolo.Above(found.Candidates, keptShare*threshold))
	likely := yolo.Above(kept, embeddedShare*threshold)
	if embed {
		if err := r.model.embedder.Embed(found.Picture, likely); err != nil {
			return nil, err
		}
	}
	sampled := &schemas.Frame{
		Number: frame.Number, TimeMs: frame.TimeMS, Width: uint32(width), Height: uint32(height),
		Detections: kept, Threshold: threshold, Blur: float32(r.scale.Blur), Scale: 1 / across, Calibration: found.Detector.Calibration,
	}
	for _, d := range kept {
		d.Box = &schemas.Box{Left: d.Box.Left * across, Top: d.Box.Top * down, Width: d.Box.Width * across, Height: d.Box.Height * down}
	}
	if embed {
		sampled.Corners, err = corners.Find(frame, likely)
	}
	return sampled, err
}
