package vision

import (
	"fmt"
	"image"

	"gocv.io/x/gocv"

	"bushel/schemas"
)

const (
	// stride is what the sides of a network's input must be multiples of.
	stride = 32
	// padding is the grey that the detectors were trained to ignore.
	padding = 114.0 / 255
	// maxTile bounds the network's memory. Larger pictures are cut into tiles.
	maxTile = 1280
	// tileOverlap lets one tile see whole any fruit of a size that the detectors know.
	tileOverlap = 128
)

// Detector finds fruit in pictures. It is safe for concurrent use.
type Detector struct {
	network *network
	batcher batcher
}

// NewDetector loads a detector, and tries it on a blank picture so that an unusable one fails here.
func (r *Runtime) NewDetector(onnx []byte) (*Detector, error) {
	network, err := r.newNetwork(onnx)
	if err != nil {
		return nil, err
	}
	d := &Detector{network: network, batcher: batcher{network: network, size: r.batch}}
	if fixed := network.inputShape[0]; fixed > 0 {
		d.batcher.size = int(fixed)
	}
	blank := gocv.Zeros(4*stride, 4*stride, gocv.MatTypeCV8UC3)
	defer blank.Close()
	if _, err := d.Find(blank, 1); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close frees the network.
func (d *Detector) Close() { d.network.close() }

// Find returns every candidate above minScore in an RGB picture, at the picture's own size, best first.
func (d *Detector) Find(rgb gocv.Mat, minScore float32) ([]*schemas.Detection, error) {
	picture, err := view(rgb)
	if err != nil {
		return nil, err
	}
	e := d.network.borrow()
	defer d.network.giveBack(e)
	var found []candidate
	for _, down := range cut(picture.height, int(d.network.inputShape[2])) {
		for _, across := range cut(picture.width, int(d.network.inputShape[3])) {
			e.in.resize(1, 3, int64(down.input), int64(across.input))
			picture.planes(image.Rect(across.from, down.from, across.to, down.to), e.in)
			if err := d.batcher.run(e); err != nil {
				return nil, err
			}
			candidates, err := readOutput(e.out, minScore)
			if err != nil {
				return nil, fmt.Errorf("the model maps %v to %v: %w", e.in.shape, e.out.shape, err)
			}
			for _, c := range candidates {
				c.left, c.right = across.place(c.left), across.place(c.right)
				c.top, c.bottom = down.place(c.top), down.place(c.bottom)
				if across.owns(c.left, c.right) && down.owns(c.top, c.bottom) {
					found = append(found, c)
				}
			}
		}
	}
	return suppress(found), nil
}

// span is a tile's extent along one side of the picture, in pixels.
type span struct {
	from, to       int
	ownFrom, ownTo int // the boxes centred here are this tile's to report
	input          int // the network's side, with padding
}

// cut covers a side with the fewest equal tiles. A positive fixed is the only input size that the network takes.
func cut(side, fixed int) []span {
	limit := maxTile
	if fixed > 0 {
		limit = fixed
	}
	overlap := min(tileOverlap, limit/2)
	count := max(1, ceilDiv(side-overlap, limit-overlap))
	length := ceilDiv(side+(count-1)*overlap, count)
	spans := make([]span, count)
	for i := range spans {
		from := i * (length - overlap)
		spans[i] = span{from: from, to: min(side, from+length), ownTo: side, input: max(fixed, ceilDiv(length, stride)*stride)}
		if i > 0 {
			// Neighbours share a few pixels, since each centres a box a little differently. Suppression keeps one.
			const shared = 4
			spans[i].ownFrom, spans[i-1].ownTo = from+overlap/2-shared, from+overlap/2+shared
		}
	}
	return spans
}

func (s span) place(inTile float32) float32 {
	return min(max(inTile, 0)+float32(s.from), float32(s.to))
}

func (s span) owns(low, high float32) bool {
	centre := (low + high) / 2
	return high > low && centre >= float32(s.ownFrom) && centre <= float32(s.ownTo)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
