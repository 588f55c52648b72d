// Package yolo finds fruit with a single-stage detector: bushel's own, or any of the YOLO family.
package yolo

import (
	"fmt"
	"image"
	"slices"
	"sync"

	"gocv.io/x/gocv"

	"bushel/detect/inference"
	"bushel/internal/onnx"
	"bushel/models"
	"bushel/schemas"
)

const (
	// stride is what the sides of a network's input must be multiples of.
	stride = 32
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

	// DullFile is the network for dull fruit that the metadata names, or nil. It may be replaced before ForDullFruit.
	DullFile []byte

	runtime *inference.Runtime
	network *inference.Network

	dullMutex sync.Mutex
	dull      *Detector

	inputShape []int64 // as declared: -1 where any size will do
	layout     layout
	classes    []int // that are fruit
	columns    int64 // the size of the output's axis that does not depend on the input
	step       int   // what the sides of the input must be multiples of
}

// Load reads a detector, which lasts as long as the runtime. It tries a blank picture, so that an unusable one fails here.
func Load(runtime *inference.Runtime, file []byte) (*Detector, error) {
	model, err := onnx.Parse(file)
	if err != nil {
		return nil, err
	}
	shape, err := trialShape(model.InputShape())
	if err != nil {
		return nil, err
	}
	cpu := runtime
	if runtime.Batched {
		cpu = &inference.Runtime{}
		defer cpu.Close()
	}
	d := &Detector{runtime: runtime, network: cpu.NewNetwork(model), inputShape: model.InputShape(), step: stride}
	if err := d.inspect(model.Metadata(), shape); err != nil {
		return nil, err
	}
	if !runtime.Batched {
		return d, nil
	}
	// A GPU does as much of the work around the network as the model allows.
	if d.layout == listed {
		model.FixInput(append([]int64{1}, d.inputShape[1:]...))
	}
	if d.layout == planes && model.Shortlist(d.classes) {
		d.layout = rows
	}
	d.network = runtime.NewHalfNetwork(model)
	if err := d.network.Check(image.Pt(int(shape[3]), int(shape[2]))); err != nil {
		return nil, err
	}
	return d, nil
}

// ForDullFruit returns the network that finds small, dull fruit without enlarging it, or nil if this detector has
// none. Most flights never ask for it, so it is loaded here.
func (d *Detector) ForDullFruit() (_ *Detector, err error) {
	d.dullMutex.Lock()
	defer d.dullMutex.Unlock()
	if d.dull == nil && d.DullFile != nil {
		d.dull, err = Load(d.runtime, d.DullFile)
	}
	return d.dull, err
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

// inspect learns from a model's metadata, and from one run on an input of some shape, how to feed it and to read its output.
func (d *Detector) inspect(metadata map[string]string, shape []int64) (err error) {
	if d.Traits, err = readTraits(metadata); err != nil {
		return err
	}
	if d.DullFile, err = models.DullFor(metadata); err != nil {
		return err
	}
	var trial inference.Request
	trial.Input.Resize(int(shape[0]), int(shape[2]), int(shape[3]))
	if err := d.network.Run(&trial); err != nil {
		return err
	}
	var count int
	if d.layout, count, err = layoutOf(shape, trial.Output.Shape); err != nil {
		return fmt.Errorf("the model maps %v to %v; %w", shape, trial.Output.Shape, err)
	}
	d.columns = d.layout.columns(trial.Output.Shape)
	if d.layout == listed && shape[0] > 1 {
		return fmt.Errorf("the model maps %v to one list of boxes; export it with a batch of 1", shape)
	}
	if metadata["stride"] == "64" {
		d.step = 2 * stride
	}
	d.classes, err = chooseClasses(metadata[classKey], classNames(metadata["names"]), count)
	return err
}

// Find returns every candidate above minScore in an RGB picture, at the picture's own size, best first.
func (d *Detector) Find(rgb gocv.Mat, minScore float32) ([]*schemas.Detection, error) {
	// A model that gives only its best few hundred boxes gets ever smaller tiles, until none fills its list.
	for limit := maxTile; ; {
		found, crowded, err := d.findInTiles(rgb, limit, minScore)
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
func (d *Detector) findInTiles(rgb gocv.Mat, limit int, minScore float32) (found []candidate, crowded int, err error) {
	request := d.network.Borrow()
	defer d.network.Return(request)
	request.MinScore = minScore
	for _, down := range d.cut(rgb.Rows(), limit, int(d.inputShape[2])) {
		for _, across := range d.cut(rgb.Cols(), limit, int(d.inputShape[3])) {
			tile := image.Rect(across.from, down.from, across.to, down.to)
			request.Input.Resize(1, down.input, across.input)
			if err := request.Input.Put(0, rgb, tile); err != nil {
				return nil, 0, err
			}
			if err := d.network.Run(request); err != nil {
				return nil, 0, err
			}
			if d.layout.columns(request.Output.Shape) != d.columns {
				return nil, 0, fmt.Errorf("the model maps %v to %v; %w", request.Input.Shape(), request.Output.Shape, errLayout)
			}
			if d.layout.full(request.Output, minScore) {
				return nil, max(tile.Dx(), tile.Dy()), nil
			}
			for _, c := range d.layout.read(request.Output, d.classes, minScore) {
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
