package score

import (
	"cmp"
	"errors"
	"slices"

	"bushel/schemas"
)

// As in COCO, AP averages over IoU 0.50, 0.55 to 0.95, and over recall 0, 0.01 to 1.
const (
	iouLevels    = 10
	recallLevels = 101
)

// Detection holds a detector's scores. Precision, Recall and F1 are at IoU 0.5 and at the Threshold of the best F1.
type Detection struct {
	AP50      float64 `json:"ap50"`
	AP        float64 `json:"ap"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	Threshold float32 `json:"threshold"`
	Photos    int     `json:"photos"`
	Fruit     int     `json:"fruit"`
}

// Photo is the verdict on one photo's detections.
type Photo struct {
	fruit    int
	verdicts []verdict
}

// Fruit returns how many the photo's labels hold.
func (p Photo) Fruit() int { return p.fruit }

type verdict struct {
	score float32
	hit   [iouLevels]bool
}

// Judge lets each detection, best first, claim the true box that it fits best and that no better one has claimed.
func Judge(truth []*schemas.Box, found []*schemas.Detection) (Photo, error) {
	boxes := make([]*schemas.Box, len(found))
	verdicts := make([]verdict, len(found))
	for i, d := range found {
		boxes[i], verdicts[i].score = d.Box, d.Score
	}
	touching, err := overlaps(truth, boxes)
	if err != nil {
		return Photo{}, err
	}
	slices.SortFunc(touching, func(a, b overlap) int {
		return cmp.Or(cmp.Compare(found[b.found].Score, found[a.found].Score), a.found-b.found, cmp.Compare(b.iou, a.iou))
	})
	claimed := make([][iouLevels]bool, len(truth))
	for _, o := range touching {
		for level := range iouLevels {
			if o.iou >= sameBoxIoU+0.05*float64(level) && !claimed[o.truth][level] && !verdicts[o.found].hit[level] {
				claimed[o.truth][level], verdicts[o.found].hit[level] = true, true
			}
		}
	}
	return Photo{len(truth), verdicts}, nil
}

// Detector sums up the verdicts on a set of photos.
func Detector(photos []Photo) (Detection, error) {
	d := Detection{Photos: len(photos)}
	var ranked []verdict
	for _, photo := range photos {
		d.Fruit += photo.fruit
		ranked = append(ranked, photo.verdicts...)
	}
	if d.Fruit == 0 {
		return d, errors.New("no photo has a labelled fruit")
	}
	slices.SortStableFunc(ranked, func(a, b verdict) int { return cmp.Compare(b.score, a.score) })
	d.AP50 = averagePrecision(ranked, 0, d.Fruit)
	for level := range iouLevels {
		d.AP += averagePrecision(ranked, level, d.Fruit) / iouLevels
	}
	hits := 0
	for i, v := range ranked {
		if v.hit[0] {
			hits++
		}
		if f1 := ratio(2*hits, i+1+d.Fruit); f1 > d.F1 {
			d.F1, d.Precision, d.Recall, d.Threshold = f1, ratio(hits, i+1), ratio(hits, d.Fruit), v.score
		}
	}
	return d, nil
}

// averagePrecision is the mean, over levels of recall, of the best precision at that recall or more.
func averagePrecision(ranked []verdict, level, fruit int) float64 {
	var best [recallLevels]float64
	hits := 0
	for i, v := range ranked {
		if v.hit[level] {
			hits++
			reached := hits * (recallLevels - 1) / fruit
			best[reached] = max(best[reached], ratio(hits, i+1))
		}
	}
	var sum, envelope float64
	for _, precision := range slices.Backward(best[:]) {
		envelope = max(envelope, precision)
		sum += envelope
	}
	return sum / recallLevels
}
