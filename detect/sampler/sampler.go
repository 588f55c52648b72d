// Package sampler chooses the frames to detect in, as many as the camera's motion needs.
package sampler

import (
	"math"

	"bushel/detect/motion"
	"bushel/schemas"
)

const (
	// stepShare is how far the picture may move between samples, as a share of its side. Each fruit is then seen about
	// ten times; fewer is faster, and a worse judge of faint fruit and of fruit behind leaves.
	stepShare = 0.1
	// stepParallax is how far fruit may move against its neighbours. It sets the rate around a tree that stays in view.
	stepParallax = 0.007
	// longestStepMS bounds the time between samples, in which a hovering drone may set off.
	longestStepMS = 520
	// embeddedStep is how much of such a step passes between frames whose fruit is embedded, where every frame
	// is sampled. In between, fruit moves so little that its place identifies it.
	embeddedStep = 0.25
)

// Sampler always takes a segment's first frame, measures the camera's speed on the
// second, and spaces the rest evenly up to the next segment.
type Sampler struct {
	EveryFrame bool
	// Costly says that a detection takes as long as ten usual ones, and so comes half as often.
	Costly bool

	start, end uint32 // of the current segment
	frameMS    float64
	last       uint32 // the frame sampled last
	next       uint32
	phase      phase
	// sinceEmbedded is the steps since fruit was last embedded.
	sinceEmbedded float64
}

type phase int

const (
	starting phase = iota
	measuring
	spacing
)

// Enter begins the next segment.
func (s *Sampler) Enter(segment *schemas.Segment) {
	s.start, s.end = segment.FirstFrame, segment.FirstFrame+segment.Frames
	if segment.Frames > 0 {
		s.frameMS = max(1, float64(segment.EndMs-segment.StartMs)/float64(segment.Frames))
	}
}

// Wants says whether a frame must be decoded and passed to Sample.
func (s *Sampler) Wants(frame uint32) bool { return frame >= s.next }

// Since returns how many frames lie between the last sample and a later frame.
func (s *Sampler) Since(frame uint32) float64 { return float64(frame - s.last) }

// Finished says that no more of the segment is wanted.
func (s *Sampler) Finished() bool { return s.next >= s.end }

// Sample takes a wanted frame and the motion since the last sample, and says whether to detect in it.
func (s *Sampler) Sample(frame uint32, moved motion.Motion) bool {
	if s.EveryFrame || s.phase == starting {
		s.phase, s.last, s.next = measuring, frame, frame+1
		return true
	}
	stride := s.stride(frame, moved)
	if s.Costly {
		stride *= 2
	}
	if s.phase == measuring {
		s.phase = spacing
		if s.next = s.after(s.last, stride); s.next > frame {
			return false
		}
	}
	s.last, s.next = frame, s.after(frame, stride)
	return true
}

// Embeds says whether a frame should have its fruit embedded. It must precede Sample.
func (s *Sampler) Embeds(frame uint32, moved motion.Motion) bool {
	if s.EveryFrame && s.phase != starting && moved.Affine != nil {
		if s.sinceEmbedded += s.Since(frame) / s.stride(frame, moved); s.sinceEmbedded < embeddedStep {
			return false
		}
	}
	s.sinceEmbedded = 0
	return true
}

// stride returns the most frames that may pass between samples.
func (s *Sampler) stride(frame uint32, moved motion.Motion) float64 {
	longest := longestStepMS / s.frameMS
	switch {
	case moved.Featureless:
		return longest / 2
	case moved.Affine == nil:
		// The picture changed past recognition: a cut, or a turn too fast to follow.
		return min(s.Since(frame)/2, longest/4)
	default:
		return min(longest, s.Since(frame)/max(moved.Share/stepShare, moved.Parallax/stepParallax, 1e-9))
	}
}

// after returns the next frame to sample, such that equal steps end on a segment's first frame.
func (s *Sampler) after(frame uint32, stride float64) uint32 {
	horizon := s.end
	if frame < s.start {
		horizon = s.start // a chain's decoder holds frames back
	}
	left := float64(horizon - frame)
	// Rounding up a little late saves a sample where the stride is nearly enough.
	steps := max(1, math.Ceil(left/max(stride, 1)-0.25))
	return frame + uint32(max(1, math.Round(left/steps)))
}
