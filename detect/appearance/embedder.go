// Package appearance embeds the crop around each detection, so that the tracker can re-identify its fruit.
package appearance

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gocv.io/x/gocv"

	"bushel/detect/inference"
	"bushel/internal/geometry"
	"bushel/internal/onnx"
	"bushel/schemas"
)

const (
	cropSide = 32
	// cropContext is a crop's side in fruit diameters: fruit look alike, and the leaves around them do not.
	cropContext = 2
	// cropsPerRun keeps the network's activations in the processor's cache.
	cropsPerRun = 32
	// cropsPerGPURun holds most frames' fruit. A run is padded to it, since a GPU picks its arithmetic by the shape.
	cropsPerGPURun = 256
)

// Embedder gives detections their embeddings. It is safe for concurrent use.
type Embedder struct {
	network *inference.Network
	batch   int
	padded  bool
}

// Load reads an embedding network, which lasts as long as the runtime.
func Load(runtime *inference.Runtime, file []byte) (*Embedder, error) {
	model, err := onnx.Parse(file)
	if err != nil {
		return nil, err
	}
	e := &Embedder{batch: cropsPerRun, padded: runtime.Batched}
	if e.padded {
		e.batch = cropsPerGPURun
		model.FixInput([]int64{cropsPerGPURun, 3, cropSide, cropSide})
	}
	e.network = runtime.NewNetwork(model)
	return e, nil
}

// Embed sets the Embedding of detections whose boxes are in the RGB picture's pixels.
func (e *Embedder) Embed(rgb gocv.Mat, detections []*schemas.Detection) error {
	request := e.network.Borrow()
	defer e.network.Return(request)
	crop := gocv.NewMat()
	defer crop.Close()
	for some := range slices.Chunk(detections, e.batch) {
		count := len(some)
		if e.padded {
			count = e.batch
		}
		request.Input.Resize(count, cropSide, cropSide)
		for i, d := range some {
			if err := cropAround(rgb, d.Box, &crop); err != nil {
				return err
			}
			if err := request.Input.Put(i, crop, image.Rect(0, 0, cropSide, cropSide)); err != nil {
				return err
			}
		}
		if err := e.network.Run(request); err != nil {
			return err
		}
		length := int(request.Output.Shape[1])
		for i, d := range some {
			d.Embedding = make([]byte, length)
			for k, value := range request.Output.Values[i*length:][:length] {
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
