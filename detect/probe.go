package detect

import (
	"image"
	"slices"

	"gocv.io/x/gocv"

	"bushel/detect/vision"
	"bushel/internal/geometry"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

const (
	// A probe is a mosaic of patches, in rows of probeColumns. Each row costs a third of a usual detection.
	probeColumns, patchSide = 5, 192
	// probeCell is the side of the cells that are judged for texture, in pixels at the usual scale.
	probeCell = 60
)

// probe tries an enlargement on parts of a frame, since the whole would cost up to 70 usual detections.
type probe struct {
	source gocv.Mat
	hints  []geometry.Point // in the source's pixels
	// foliage is the share of the picture that the hints stand for.
	foliage float64
}

// foliage is the centres of a picture's cells that are not bare, in a scattered order, and their share of all.
type foliage struct {
	centres []geometry.Point
	share   float64
}

func foliageIn(picture gocv.Mat) (foliage, error) {
	var centres []geometry.Point
	columns, rows := max(1, picture.Cols()/probeCell), max(1, picture.Rows()/probeCell)
	for i := range columns * rows {
		const scatter = 2_654_435_761 // a prime, so every cell comes once
		n := int(uint64(i) * scatter % uint64(columns*rows))
		cell := image.Rect(0, 0, probeCell, probeCell).Add(image.Pt(n%columns, n/columns).Mul(probeCell)).Intersect(bounds(picture))
		t, err := textureOf(picture, cell)
		if err != nil {
			return foliage{}, err
		}
		if !t.bare() {
			centres = append(centres, geometry.Point{X: float64(cell.Min.X + probeCell/2), Y: float64(cell.Min.Y + probeCell/2)})
		}
	}
	return foliage{centres, float64(len(centres)) / float64(columns*rows)}, nil
}

// newProbe aims at foliage all over the picture, or returns nil if there is next to none. The faint candidates of the
// usual scale are no guide: on dull fruit they are nearly all false.
func newProbe(frame *decode.Frame, usual finding, trees foliage, largest int) (*probe, error) {
	if len(trees.centres) < probeColumns && trees.share < 1 {
		return nil, nil
	}
	width, height := frame.Size()
	size := fit(width, height, min(largest, max(width, height)))
	hints := make([]geometry.Point, len(trees.centres))
	for i, centre := range trees.centres {
		hints[i] = centre.Times(float64(size.X) / float64(usual.picture.Cols()))
	}
	source, err := pictureOf(frame, size.X, size.Y)
	return &probe{source, hints, trees.share}, err
}

func (p *probe) close() { p.source.Close() }

// try returns the candidates in some rows of patches at a scale, and the share of the foliage that they cover.
func (p *probe) try(detector *vision.Detector, longSide, rows int) ([]*schemas.Detection, float64, error) {
	width, height := p.source.Cols(), p.source.Rows()
	side := max(1, min(patchSide*max(width, height)/longSide, width, height))
	rows = min(rows, (len(p.hints)+probeColumns-1)/probeColumns)
	mosaic := gocv.Zeros(rows*patchSide, probeColumns*patchSide, gocv.MatTypeCV8UC3)
	defer mosaic.Close()
	var patches []image.Rectangle
	for _, hint := range p.hints {
		corner := image.Pt(min(max(int(hint.X)-side/2, 0), width-side), min(max(int(hint.Y)-side/2, 0), height-side))
		patch := image.Rect(0, 0, side, side).Add(corner)
		if len(patches) == rows*probeColumns || slices.ContainsFunc(patches, patch.Overlaps) {
			continue
		}
		if err := paste(p.source, patch, mosaic, len(patches)); err != nil {
			return nil, 0, err
		}
		patches = append(patches, patch)
	}
	candidates, err := detector.Find(mosaic, hintScore)
	return distinct(candidates), float64(len(patches)*side*side) / float64(width*height) / p.foliage, err
}

func paste(source gocv.Mat, patch image.Rectangle, mosaic gocv.Mat, place int) error {
	from := source.Region(patch)
	defer from.Close()
	to := mosaic.Region(image.Rect(0, 0, patchSide, patchSide).Add(image.Pt(place%probeColumns, place/probeColumns).Mul(patchSide)))
	defer to.Close()
	return gocv.Resize(from, &to, image.Pt(patchSide, patchSide), 0, 0, gocv.InterpolationLinear)
}
