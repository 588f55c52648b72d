package photos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gocv.io/x/gocv"

	"bushel/detect/yolo"
	"bushel/eval/score"
)

// The strengths are those published with YOLOv7-Tiny-PDE, but for the smear, whose length is ours.
const (
	dimmed, brightened = 0.5, 1.5
	blurPixels         = 3
	smearPixels        = 7
	noiseVariance      = 0.02 // of values from 0 to 1
)

// disturbance changes a picture in place.
type disturbance func(picture *gocv.Mat) error

// Condition is a detector's scores under one stress.
type Condition struct {
	Name string `json:"name"`
	score.Detection
}

// Stressed is a detector's scores on photos as they are, and under each stress.
type Stressed struct {
	score.Detection
	Conditions []Condition `json:"stress"`
}

// Stress scores the detector on a folder, on its sparser and denser halves, and on disturbed copies of its photos.
func Stress(ctx context.Context, detector *yolo.Detector, folder string) (Stressed, error) {
	verdicts, clean, err := scoreUnder(ctx, detector, folder, nil)
	if err != nil {
		return Stressed{}, err
	}
	s := Stressed{Detection: clean}
	for _, c := range []struct {
		name    string
		disturb disturbance
	}{
		{"brightness x0.5", brighten(dimmed)}, {"brightness x1.5", brighten(brightened)},
		{"Gaussian blur", blur}, {"motion blur", smear}, {"noise", addNoise},
	} {
		_, scores, err := scoreUnder(ctx, detector, folder, c.disturb)
		if err != nil {
			return s, err
		}
		s.Conditions = append(s.Conditions, Condition{c.name, scores})
	}
	verdicts = slices.DeleteFunc(verdicts, func(p score.Photo) bool { return p.Fruit() == 0 })
	slices.SortStableFunc(verdicts, func(a, b score.Photo) int { return cmp.Compare(a.Fruit(), b.Fruit()) })
	if half := len(verdicts) / 2; half > 0 {
		sparse, sparseErr := score.Detector(verdicts[:half])
		dense, denseErr := score.Detector(verdicts[half:])
		s.Conditions = append(s.Conditions, Condition{"sparse", sparse}, Condition{"dense", dense})
		err = errors.Join(sparseErr, denseErr)
	}
	return s, err
}

// Table has a line for each stress.
func (s Stressed) Table() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%-16s %5s %5s %5s %5s %9s\n", "", "AP50", "P", "R", "F1", "F1 change")
	for _, c := range s.Conditions {
		fmt.Fprintf(&text, "%-16s %5.3f %5.3f %5.3f %5.3f %+9.3f\n", c.Name, c.AP50, c.Precision, c.Recall, c.F1, c.F1-s.F1)
	}
	return text.String()
}

func brighten(factor float32) disturbance {
	return func(picture *gocv.Mat) error { return picture.ConvertToWithParams(picture, picture.Type(), factor, 0) }
}

func blur(picture *gocv.Mat) error {
	return gocv.GaussianBlur(*picture, picture, image.Pt(blurPixels, blurPixels), 0, 0, gocv.BorderDefault)
}

// smear blurs sideways, as flying along a row does.
func smear(picture *gocv.Mat) error { return gocv.Blur(*picture, picture, image.Pt(smearPixels, 1)) }

// addNoise has a fixed seed, so that a score can be repeated.
func addNoise(picture *gocv.Mat) error {
	values, err := picture.DataPtrUint8()
	random, sigma := rand.New(rand.NewPCG(1, 1)), 255*math.Sqrt(noiseVariance)
	for i, value := range values {
		values[i] = uint8(min(max(float64(value)+sigma*random.NormFloat64()+0.5, 0), 255))
	}
	return err
}
