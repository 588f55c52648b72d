package vision

import (
	"fmt"
	"image"
	"slices"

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
	// smallestTile has enough cells to tell the layouts of output apart.
	smallestTile = 256
	// A model with a fixed shape of input may ask for this much.
	maxFixedSide, maxFixedPixels = 4096, 32 << 20
)

// Detector finds fruit in pictures. It is safe for concurrent use.
type Detector struct {
	Traits

	network *network
	batcher batcher
	layout  layout
	classes []int // that are fruit
	columns int64 // the size of the output's axis that does not depend on the input
	step    int   // what the sides of the input must be multiples of
}

// NewDetector loads a detector, and tries it on a blank picture so that an unusable one fails here.
func (r *Runtime) NewDetector(onnx []byte) (*Detector, error) {
	network, err := r.newNetwork(onnx)
	if err != nil {
		return nil, err
	}
	d := &Detector{network: network, batcher: batcher{network: network, size: r.batch}, step: stride}
	if err := d.inspect(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// inspect learns from a model's metadata, and from one run, how to feed it and to read its output.
func (d *Detector) inspect() error {
	metadata, err := d.network.metadata()
	if err != nil {
		return err
	}
	if d.Traits, err = readTraits(metadata); err != nil {
		return err
	}
	shape := slices.Clone(d.network.inputShape)
	for axis, usual := range []int64{1, 3, smallestTile, smallestTile} {
		if shape[axis] <= 0 {
			shape[axis] = usual
		}
	}
	if shape[1] != 3 || min(shape[2], shape[3]) < stride || max(shape[0], shape[2], shape[3]) > maxFixedSide || shape[0]*shape[2]*shape[3] > maxFixedPixels {
		return fmt.Errorf("the model takes %v, and bushel gives it [N,3,H,W], with sides of %d to %d and at most %d million pixels in all",
			d.network.inputShape, stride, maxFixedSide, maxFixedPixels>>20)
	}
	var e exchange
	e.in.resize(shape...)
	if err := d.network.run(&e); err != nil {
		return err
	}
	var count int
	if d.layout, count, err = layoutOf(e.in.shape, e.out.shape); err != nil {
		return fmt.Errorf("the model maps %v to %v; %w", e.in.shape, e.out.shape, err)
	}
	d.columns = d.layout.columns(e.out.shape)
	if d.network.inputShape[0] > 0 || d.layout == listed {
		d.batcher.size = int(shape[0])
	}
	if d.layout == listed && shape[0] > 1 {
		return fmt.Errorf("the model maps %v to one list of boxes; export it with a batch of 1", shape)
	}
	if metadata["stride"] == "64" {
		d.step = 2 * stride
	}
	d.classes, err = chooseClasses(metadata[classKey], classNames(metadata["names"]), count)
	return err
}

// Close frees the network.
func (d *Detector) Close() { d.network.close() }

// Find returns every candidate above minScore in an RGB picture, at the picture's own size, best first.
func (d *Detector) Find(rgb gocv.Mat, minScore float32) ([]*schemas.Detection, error) {
	picture, err := view(rgb)
	if err != nil {
		return nil, err
	}
	// A model that gives only its best few hundred boxes gets ever smaller tiles, until none fills its list.
	for limit := maxTile; ; {
		found, crowded, err := d.findInTiles(picture, limit, minScore)
		switch {
		case err != nil:
			return nil, err
		case crowded == 0:
			return suppress(found), nil
		case crowded <= smallestTile:
			return nil, fmt.Errorf("a tile of %d pixels holds more objects than the model can report; export it with a higher max_det", crowded)
		}
		limit = max(smallestTile, (crowded+tileOverlap+1)/2)
	}
}

// findInTiles stops at a tile that fills the model's list, and returns that tile's longer side.
func (d *Detector) findInTiles(picture picture, limit int, minScore float32) (found []candidate, crowded int, err error) {
	e := d.network.borrow()
	defer d.network.giveBack(e)
	for _, down := range d.cut(picture.height, limit, int(d.network.inputShape[2])) {
		for _, across := range d.cut(picture.width, limit, int(d.network.inputShape[3])) {
			tile := image.Rect(across.from, down.from, across.to, down.to)
			e.in.resize(1, 3, int64(down.input), int64(across.input))
			picture.planes(tile, e.in)
			if err := d.batcher.run(e); err != nil {
				return nil, 0, err
			}
			if d.layout.columns(e.out.shape) != d.columns {
				return nil, 0, fmt.Errorf("the model maps %v to %v; %w", e.in.shape, e.out.shape, errLayout)
			}
			if d.layout.full(e.out, minScore) {
				return nil, max(tile.Dx(), tile.Dy()), nil
			}
			for _, c := range d.layout.read(e.out, d.classes, minScore) {
				c.left, c.right = across.place(c.left), across.place(c.right)
				c.top, c.bottom = down.place(c.top), down.place(c.bottom)
				if across.owns(c.left, c.right) && down.owns(c.top, c.bottom) {
					found = append(found, c)
				}
			}
		}
	}
	return found, 0, nil
}

// span is a tile's extent along one side of the picture, in pixels.
type span struct {
	from, to       int
	ownFrom, ownTo int // the boxes centred here are this tile's to report
	input          int // the network's side, with padding
}

// cut covers a side with the fewest equal tiles. A positive fixed is the only input size that the network takes.
func (d *Detector) cut(side, limit, fixed int) []span {
	if fixed > 0 {
		limit = min(limit, fixed)
	}
	overlap := min(tileOverlap, limit/2)
	count := max(1, ceilDiv(side-overlap, limit-overlap))
	length := ceilDiv(side+(count-1)*overlap, count)
	input := ceilDiv(length, d.step) * d.step
	if fixed > 0 {
		input = fixed
	} else if d.layout == ranked {
		input = max(input, smallestTile) // it fails with fewer cells than ranks
	}
	spans := make([]span, count)
	for i := range spans {
		from := i * (length - overlap)
		spans[i] = span{from: from, to: min(side, from+length), ownTo: side, input: input}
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
