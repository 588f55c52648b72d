package vision

import (
	"fmt"
	"image"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/onnx"
	"bushel/models"
	"bushel/schemas"
)

const (
	// stride is what the sides of a network's input must be multiples of.
	stride = 32
	// padding is the grey that the detectors were trained to ignore.
	padding = 114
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

	network *network // on the CPU, where every model is tried first
	batcher batcher
	lanes   *lanes // on a GPU, or nil
	second  second

	inputShape []int64 // as declared: -1 where any size will do
	layout     layout
	classes    []int // that are fruit
	columns    int64 // the size of the output's axis that does not depend on the input
	step       int   // what the sides of the input must be multiples of
}

// NewDetector loads a detector, and tries it on a blank picture so that an unusable one fails here.
func (r *Runtime) NewDetector(file []byte) (*Detector, error) {
	model, err := onnx.Parse(file)
	if err != nil {
		return nil, err
	}
	d := &Detector{inputShape: model.InputShape(), step: stride, second: second{runtime: r}}
	shape, err := trialShape(d.inputShape)
	if err != nil {
		return nil, err
	}
	if d.network, err = newNetwork(model, device{}); err != nil {
		return nil, fmt.Errorf("not an ONNX model that this runtime can load: %w", err)
	}
	trial := &exchange{}
	trial.in.resize(int(shape[0]), int(shape[2]), int(shape[3]))
	err = d.inspect(trial)
	if err == nil && r.batched {
		err = d.useLanes(file, r.device, trial)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// useLanes moves the detector to a GPU, with as much of the work around it as the model allows.
func (d *Detector) useLanes(file []byte, on device, trial *exchange) error {
	model, err := onnx.Parse(file)
	if err != nil {
		return err
	}
	d.lanes = &lanes{device: on, model: model}
	if d.inputShape[0] > 0 || d.layout == listed {
		d.lanes.batch = d.batcher.size
	}
	if !on.tensorRT { // which chooses each layer's precision itself
		model.Halve()
	}
	if d.layout == planes && model.Shortlist(d.classes) {
		d.layout = rows
	}
	trial.in.resize(1, trial.in.height, trial.in.width)
	return d.lanes.run(trial)
}

func (d *Detector) run(e *exchange) error {
	if d.lanes != nil {
		return d.lanes.run(e)
	}
	return d.batcher.run(e)
}

// trialShape returns an input that a model takes.
func trialShape(declared []int64) ([]int64, error) {
	shape := slices.Clone(declared)
	for axis, usual := range []int64{1, 3, smallestTile, smallestTile} {
		if shape[axis] <= 0 {
			shape[axis] = usual
		}
	}
	if shape[1] != 3 || min(shape[2], shape[3]) < stride || max(shape[0], shape[2], shape[3]) > maxFixedSide || shape[0]*shape[2]*shape[3] > maxFixedPixels {
		return nil, fmt.Errorf("the model takes %v, and bushel gives it [N,3,H,W], with sides of %d to %d and at most %d million pixels in all",
			declared, stride, maxFixedSide, maxFixedPixels>>20)
	}
	return shape, nil
}

// inspect learns from a model's metadata, and from one run, how to feed it and to read its output.
func (d *Detector) inspect(e *exchange) error {
	metadata, err := d.network.metadata()
	if err != nil {
		return err
	}
	if d.Traits, err = readTraits(metadata); err != nil {
		return err
	}
	if d.second.file, err = models.DullFor(metadata); err != nil {
		return err
	}
	shape := e.in.shape()
	if err := d.network.run(e); err != nil {
		return err
	}
	var count int
	if d.layout, count, err = layoutOf(e.in.shape(), e.out.shape); err != nil {
		return fmt.Errorf("the model maps %v to %v; %w", e.in.shape(), e.out.shape, err)
	}
	d.columns = d.layout.columns(e.out.shape)
	d.batcher.network, d.batcher.size = d.network, int(shape[0])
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
func (d *Detector) Close() {
	d.second.close()
	d.network.close()
	if d.lanes != nil {
		d.lanes.close()
	}
}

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
	e.minScore = minScore
	for _, down := range d.cut(picture.height, limit, int(d.inputShape[2])) {
		for _, across := range d.cut(picture.width, limit, int(d.inputShape[3])) {
			tile := image.Rect(across.from, down.from, across.to, down.to)
			e.in.resize(1, down.input, across.input)
			e.in.put(0, picture, tile)
			if err := d.run(e); err != nil {
				return nil, 0, err
			}
			if d.layout.columns(e.out.shape) != d.columns {
				return nil, 0, fmt.Errorf("the model maps %v to %v; %w", e.in.shape(), e.out.shape, errLayout)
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
