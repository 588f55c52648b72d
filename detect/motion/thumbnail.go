package motion

import (
	"gocv.io/x/gocv"

	"bushel/internal/geometry"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

// Thumbnail is a small grey copy of a frame, with the points to follow from it.
type Thumbnail struct {
	grey  gocv.Mat
	scale float64 // its pixels for each of the source's
	fruit []gocv.Point2f
}

// NewThumbnail shrinks a frame. The caller closes it.
func NewThumbnail(frame *decode.Frame) (*Thumbnail, error) {
	size := frame.Fit(thumbnailSide)
	grey, err := frame.Grey(size.X, size.Y)
	if err != nil {
		return nil, err
	}
	t := &Thumbnail{grey: grey, scale: thumbnailSide / float64(frame.LongSide())}
	// Optical flow takes brightness as constant, and cameras change their exposure.
	if err := gocv.EqualizeHist(grey, &t.grey); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close frees the pixels. A nil Thumbnail has none.
func (t *Thumbnail) Close() {
	if t != nil {
		t.grey.Close()
	}
}

// Follow adds the frame's best fruit to the points, so that the motion is the row's rather than the background's.
func (t *Thumbnail) Follow(sampled *schemas.Frame) {
	for _, d := range sampled.Detections[:min(maxFeatures, len(sampled.Detections))] {
		if d.Score >= sampled.Threshold {
			at := geometry.Centre(d.Box).Times(t.scale)
			t.fruit = append(t.fruit, gocv.Point2f{X: float32(at.X), Y: float32(at.Y)})
		}
	}
}

func (t *Thumbnail) points() ([]gocv.Point2f, error) {
	corners := gocv.NewMat()
	defer corners.Close()
	if err := gocv.GoodFeaturesToTrack(t.grey, &corners, maxFeatures, 0.02, thumbnailSide/16); err != nil {
		return nil, err
	}
	return append(pointsOf(corners), t.fruit...), nil
}
