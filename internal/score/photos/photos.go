// Package photos scores a detector on a folder of labelled photos. It stands apart from score because it needs cgo.
package photos

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"gocv.io/x/gocv"
	"golang.org/x/sync/errgroup"

	"bushel/internal/score"
	"bushel/internal/vision"
	"bushel/schemas"
)

// minScore is low enough to trace the whole curve of precision against recall.
const minScore = 0.005

// Score runs the detector on every photo of a folder in YOLO's layout, at the photo's own size.
func Score(ctx context.Context, detector *vision.Detector, folder string) (score.Detection, error) {
	examples, err := list(folder)
	if err != nil {
		return score.Detection{}, err
	}
	verdicts := make([]score.Photo, len(examples))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, e := range examples {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				verdicts[i], err = e.judge(detector)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return score.Detection{}, err
	}
	scores, err := score.Detector(verdicts)
	if err != nil {
		return scores, fmt.Errorf("%s: %w; images/NAME.jpg takes its labels from labels/NAME.txt", folder, err)
	}
	return scores, nil
}

func (e example) judge(detector *vision.Detector) (score.Photo, error) {
	file, err := os.ReadFile(e.image)
	if err != nil {
		return score.Photo{}, err
	}
	picture, err := gocv.IMDecode(file, gocv.IMReadColor)
	if err == nil {
		defer picture.Close()
	}
	if err != nil || picture.Empty() {
		return score.Photo{}, fmt.Errorf("%s: damaged, or not a picture", e.image)
	}
	truth, err := e.truth(picture.Cols(), picture.Rows())
	if err != nil {
		return score.Photo{}, fmt.Errorf("%s: %w", e.labels, err)
	}
	verdict, err := findAndJudge(detector, picture, truth)
	if err != nil {
		return verdict, fmt.Errorf("%s: %w", e.image, err)
	}
	return verdict, nil
}

func findAndJudge(detector *vision.Detector, bgr gocv.Mat, truth []*schemas.Box) (score.Photo, error) {
	rgb := gocv.NewMat()
	defer rgb.Close()
	if err := gocv.CvtColor(bgr, &rgb, gocv.ColorBGRToRGB); err != nil {
		return score.Photo{}, err
	}
	found, err := detector.Find(rgb, minScore)
	if err != nil {
		return score.Photo{}, err
	}
	return score.Judge(truth, found)
}

// truth follows YOLO in taking a photo without a label file to show no fruit.
func (e example) truth(width, height int) ([]*schemas.Box, error) {
	file, err := os.Open(e.labels)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return score.ReadLabels(file, width, height)
}
