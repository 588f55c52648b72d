package scale

import (
	"image"
	"slices"

	"gocv.io/x/gocv"

	"bushel/detect/yolo"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

// A mosaic has rows of mosaicColumns patches. Each row costs a third of a usual detection.
const mosaicColumns, patchSide = 5, 192

// mosaic tries an enlargement on patches of a frame, since the whole would cost up to 70 usual detections. They lie on
// foliage all over the picture: the faint candidates of the usual scale are no guide, as on dull fruit nearly all are false.
type mosaic struct {
	source gocv.Mat
	trees  foliage
}

// newMosaic takes its patches from a frame at the given long side. The caller closes the source.
func newMosaic(frame *decode.Frame, longSide int, trees foliage) (*mosaic, error) {
	source, err := pictureOf(frame, longSide)
	return &mosaic{source, trees}, err
}

// detect returns the candidates in some rows of patches at a scale, and the share of the foliage that they cover.
func (m *mosaic) detect(detector *yolo.Detector, longSide, rows int) ([]*schemas.Detection, float64, error) {
	width, height := m.source.Cols(), m.source.Rows()
	side := max(1, min(patchSide*max(width, height)/longSide, width, height))
	rows = min(rows, (len(m.trees.centres)+mosaicColumns-1)/mosaicColumns)
	picture := gocv.Zeros(rows*patchSide, mosaicColumns*patchSide, gocv.MatTypeCV8UC3)
	defer picture.Close()
	var patches []image.Rectangle
	for _, centre := range m.trees.centres {
		centre = centre.Times(float64(width) / float64(m.trees.width))
		corner := image.Pt(min(max(int(centre.X)-side/2, 0), width-side), min(max(int(centre.Y)-side/2, 0), height-side))
		patch := image.Rect(0, 0, side, side).Add(corner)
		if len(patches) == rows*mosaicColumns || slices.ContainsFunc(patches, patch.Overlaps) {
			continue
		}
		if err := paste(m.source, patch, picture, len(patches)); err != nil {
			return nil, 0, err
		}
		patches = append(patches, patch)
	}
	candidates, err := detector.Find(picture, minScore)
	return yolo.Distinct(candidates), float64(len(patches)*side*side) / float64(width*height) / m.trees.share, err
}

func paste(source gocv.Mat, patch image.Rectangle, picture gocv.Mat, place int) error {
	from := source.Region(patch)
	defer from.Close()
	to := picture.Region(image.Rect(0, 0, patchSide, patchSide).Add(image.Pt(place%mosaicColumns, place/mosaicColumns).Mul(patchSide)))
	defer to.Close()
	return gocv.Resize(from, &to, image.Pt(patchSide, patchSide), 0, 0, gocv.InterpolationLinear)
}
