package vision

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/geometry"
	"bushel/internal/onnx"
	"bushel/models"
	"bushel/schemas"
)

const (
	cropSide = 32
	// cropContext is a crop's side in fruit diameters: fruit look alike, and the leaves around them do not.
	cropContext = 2
	// cropsPerRun keeps the network's activations in the processor's cache.
	cropsPerRun = 32
	// cropsPerGPURun holds most frames' fruit. A GPU's run is padded to it, for the reasons that lanes have.
	cropsPerGPURun = 256
)

// Embedder gives detections their appearance vectors. It is safe for concurrent use.
type Embedder struct {
	network *network
	batch   int
	padded  bool
}

// NewEmbedder loads the shipped appearance network.
func (r *Runtime) NewEmbedder() (*Embedder, error) { return r.LoadEmbedder(models.Embedder) }

// LoadEmbedder loads an appearance network from its file.
func (r *Runtime) LoadEmbedder(file []byte) (*Embedder, error) {
	model, err := onnx.Parse(file)
	if err != nil {
		return nil, err
	}
	m := &Embedder{batch: cropsPerRun, padded: r.batched}
	if m.padded {
		m.batch = cropsPerGPURun
	}
	// It is too small to repay the building of a TensorRT engine.
	m.network, err = newNetwork(model, device{gpu: r.device.gpu, index: r.device.index})
	return m, err
}

// Close frees the network.
func (m *Embedder) Close() { m.network.close() }

// Describe sets the Embedding of detections whose boxes are in the RGB picture's pixels.
func (m *Embedder) Describe(rgb gocv.Mat, detections []*schemas.Detection) error {
	e := m.network.borrow()
	defer m.network.giveBack(e)
	crop := gocv.NewMat()
	defer crop.Close()
	for some := range slices.Chunk(detections, m.batch) {
		count := len(some)
		if m.padded {
			count = m.batch
		}
		e.in.resize(count, cropSide, cropSide)
		for i, d := range some {
			if err := cropAround(rgb, d.Box, &crop); err != nil {
				return err
			}
			pixels, err := view(crop)
			if err != nil {
				return err
			}
			e.in.put(i, pixels, image.Rect(0, 0, cropSide, cropSide))
		}
		if err := m.network.run(e); err != nil {
			return err
		}
		length := int(e.out.shape[1])
		for i, d := range some {
			d.Embedding = make([]byte, length)
			for k, value := range e.out.values[i*length:][:length] {
				d.Embedding[k] = byte(int8(min(max(math.Round(float64(value)*256), -127), 127)))
			}
		}
	}
	return nil
}

// cropAround resamples the square around a box. A large one is sampled finely and then averaged, against aliasing.
func cropAround(rgb gocv.Mat, box *schemas.Box, crop *gocv.Mat) error {
	centre, side := geometry.Centre(box), cropContext*geometry.Diameter(box)
	samples := cropSide
	if side > 1.5*cropSide {
		samples *= 2
	}
	step := side / float64(samples)
	toPicture := gocv.Zeros(2, 3, gocv.MatTypeCV64F)
	defer toPicture.Close()
	toPicture.SetDoubleAt(0, 0, step)
	toPicture.SetDoubleAt(1, 1, step)
	toPicture.SetDoubleAt(0, 2, centre.X-(side-step+1)/2)
	toPicture.SetDoubleAt(1, 2, centre.Y-(side-step+1)/2)
	err := gocv.WarpAffineWithParams(rgb, crop, toPicture, image.Pt(samples, samples),
		gocv.InterpolationLinear|gocv.WarpInverseMap, gocv.BorderReplicate, color.RGBA{})
	if err != nil || samples == cropSide {
		return err
	}
	return gocv.Resize(*crop, crop, image.Pt(cropSide, cropSide), 0, 0, gocv.InterpolationArea)
}
