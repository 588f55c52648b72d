// Package ingest cuts recordings, folders of stills and live streams into segments, without decoding them.
package ingest

import (
	"fmt"
	"image"
	"time"

	"bushel/internal/media/nal"
)

// The largest frame accepted from a file. Decoding one takes several copies of 3 bytes a pixel.
const (
	maxVideoPixels = 8192 * 4352 // 8K, the most that the levels of H.264 and H.265 allow
	maxStillPixels = 128_000_000 // above the 100 megapixels of the largest drone cameras
)

// picture is a compressed picture on its way into a segment.
type picture struct {
	nal.Picture
	// time is the presentation time: the source's before the clock, and the flight's, in whole milliseconds, after it.
	time          time.Duration
	hidden        bool
	damage        string
	arrivedUnixMS int64
	focalMM       float32 // for 35 mm film; 0 if unknown
}

func checkSize(size image.Point, maxPixels int) error {
	if float64(size.X)*float64(size.Y) > float64(maxPixels) {
		return fmt.Errorf("the frame size, %dx%d, is past the limit of %.1f megapixels", size.X, size.Y, float64(maxPixels)/1e6)
	}
	return nil
}
