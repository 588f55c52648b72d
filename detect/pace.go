package detect

import (
	"math"

	"bushel/schemas"
)

const (
	// stepShare is how far the picture may move between looks, as a share of its side. Each fruit is then seen about
	// ten times; fewer is faster, and a worse judge of faint fruit and of fruit behind leaves.
	stepShare = 0.1
	// stepParallax is how far fruit may move against its neighbours. It sets the pace around a tree that stays in view.
	stepParallax = 0.007
	// longestStepMS bounds the time between looks, in which a hovering drone may set off.
	longestStepMS = 520
	// describedStep is how much of such a step passes between looks that describe their fruit, where every frame
	// is looked at. In between, fruit moves so little that its place identifies it.
	describedStep = 0.25
)

// pace chooses the frames to look at. It always takes a segment's first frame, gauges the camera's speed on the
// second, and spaces the rest evenly up to the next segment.
type pace struct {
	everyFrame bool
	// costly says that a look takes as long as ten usual ones, and so comes half as often.
	costly bool

	start, end uint32 // of the current segment
	frameMS    float64
	looked     uint32 // the frame looked at last
	next       uint32
	state      paceState
	// undescribed is the steps since fruit was last described.
	undescribed float64
}

type paceState int

const (
	starting paceState = iota
	gauging
	cruising
)

func (p *pace) enter(segment *schemas.Segment) {
	p.start, p.end = segment.FirstFrame, segment.FirstFrame+segment.Frames
	if segment.Frames > 0 {
		p.frameMS = max(1, float64(segment.EndMs-segment.StartMs)/float64(segment.Frames))
	}
}

func (p *pace) wants(frame uint32) bool { return frame >= p.next }

func (p *pace) skips(packet *schemas.Packet) bool { return !p.wants(packet.Frame) }

func (p *pace) finished() bool { return p.next >= p.end }

// step takes a wanted frame and the motion since the last look, and says whether to look at it.
func (p *pace) step(frame uint32, moved motion) bool {
	if p.everyFrame || p.state == starting {
		p.state, p.looked, p.next = gauging, frame, frame+1
		return true
	}
	stride := p.stride(frame, moved)
	if p.costly {
		stride *= 2
	}
	if p.state == gauging {
		p.state = cruising
		if p.next = p.after(p.looked, stride); p.next > frame {
			return false
		}
	}
	p.looked, p.next = frame, p.after(frame, stride)
	return true
}

// describes says whether a frame, before its step, should have its fruit described.
func (p *pace) describes(frame uint32, moved motion) bool {
	if p.everyFrame && p.state != starting && moved.affine != nil {
		if p.undescribed += float64(frame-p.looked) / p.stride(frame, moved); p.undescribed < describedStep {
			return false
		}
	}
	p.undescribed = 0
	return true
}

// stride returns the most frames that may pass between looks.
func (p *pace) stride(frame uint32, moved motion) float64 {
	longest := longestStepMS / p.frameMS
	switch {
	case moved.featureless:
		return longest / 2
	case moved.affine == nil:
		// The picture changed past recognition: a cut, or a turn too fast to follow.
		return min(float64(frame-p.looked)/2, longest/4)
	default:
		return min(longest, float64(frame-p.looked)/max(moved.share/stepShare, moved.parallax/stepParallax, 1e-9))
	}
}

// after returns the next frame to look at, such that equal steps end on a segment's first frame.
func (p *pace) after(frame uint32, stride float64) uint32 {
	horizon := p.end
	if frame < p.start {
		horizon = p.start // a chain's decoder holds frames back
	}
	left := float64(horizon - frame)
	// Rounding up a little late saves a look where the stride is nearly enough.
	steps := max(1, math.Ceil(left/max(stride, 1)-0.25))
	return frame + uint32(max(1, math.Round(left/steps)))
}
