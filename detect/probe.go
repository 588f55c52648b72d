package detect

import (
	"image"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/decode"
	"bushel/internal/geometry"
	"bushel/internal/vision"
)

// A probe is a mosaic of patches, at under half the cost of a usual detection.
const (
	probeColumns, probeRows = 4, 2
	probePatches            = probeColumns * probeRows
	patchSide               = 160
)

// probe tries an enlargement on the likeliest parts of a frame, since the whole would cost up to 70 detections.
type probe struct {
	source gocv.Mat
	hints  []geometry.Point // in the source's pixels, best first
}

func newProbe(frame *decode.Frame, usual finding, largest int) (*probe, error) {
	width, height := frame.Size()
	size := fit(width, height, min(largest, max(width, height)))
	source, err := frame.RGB(size.X, size.Y)
	if err != nil {
		return nil, err
	}
	p := &probe{source: source}
	for _, d := range usual.candidates {
		p.hints = append(p.hints, geometry.Centre(d.Box).Times(float64(size.X)/float64(usual.picture.Cols())))
	}
	for i := range probePatches {
		p.hints = append(p.hints, geometry.Point{
			X: float64(size.X) * (float64(i) + 0.5) / probePatches,
			Y: float64(size.Y) * (1 + float64(i%probeRows)) / (probeRows + 1),
		})
	}
	return p, nil
}

func (p *probe) close() { p.source.Close() }

// try returns the strength of the patches at a scale. What it finds guides the next try.
func (p *probe) try(detector *vision.Detector, longSide int) (float64, error) {
	width, height := p.source.Cols(), p.source.Rows()
	side := max(1, min(patchSide*max(width, height)/longSide, width, height))
	mosaic := gocv.Zeros(probeRows*patchSide, probeColumns*patchSide, gocv.MatTypeCV8UC3)
	defer mosaic.Close()
	var patches []image.Rectangle
	for _, hint := range p.hints {
		corner := image.Pt(min(max(int(hint.X)-side/2, 0), width-side), min(max(int(hint.Y)-side/2, 0), height-side))
		patch := image.Rect(0, 0, side, side).Add(corner)
		if slices.ContainsFunc(patches, patch.Overlaps) {
			continue
		}
		if err := paste(p.source, patch, mosaic, len(patches)); err != nil {
			return 0, err
		}
		if patches = append(patches, patch); len(patches) == probePatches {
			break
		}
	}
	candidates, err := detector.Find(mosaic, hintScore)
	if err != nil {
		return 0, err
	}
	var hints []geometry.Point
	for _, d := range candidates[:min(probePatches, len(candidates))] {
		at := geometry.Centre(d.Box)
		column, row := int(at.X)/patchSide, int(at.Y)/patchSide
		if i := row*probeColumns + column; i < len(patches) {
			within := at.Minus(geometry.Point{X: float64(column * patchSide), Y: float64(row * patchSide)})
			hints = append(hints, within.Times(float64(side)/patchSide).Plus(geometry.Point{X: float64(patches[i].Min.X), Y: float64(patches[i].Min.Y)}))
		}
	}
	p.hints = append(hints, p.hints...)
	return strength(candidates), nil
}

func paste(source gocv.Mat, patch image.Rectangle, mosaic gocv.Mat, place int) error {
	from := source.Region(patch)
	defer from.Close()
	to := mosaic.Region(image.Rect(0, 0, patchSide, patchSide).Add(image.Pt(place%probeColumns, place/probeColumns).Mul(patchSide)))
	defer to.Close()
	return gocv.Resize(from, &to, image.Pt(patchSide, patchSide), 0, 0, gocv.InterpolationLinear)
}
