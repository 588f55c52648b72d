// Package photos scores a detector on a folder of labelled photos. It stands apart from score because it needs cgo.
package photos

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"runtime"

	"gocv.io/x/gocv"
	"golang.org/x/sync/errgroup"

	"bushel/detect/yolo"
	"bushel/eval/score"
	"bushel/internal/files/document"
	"bushel/schemas"
)

// minScore is low enough to trace the whole curve of precision against recall.
const minScore = 0.005

// Score runs the detector on every photo of a folder in YOLO's layout, at the photo's own size.
func Score(ctx context.Context, detector *yolo.Detector, folder string) (score.Detection, error) {
	_, scores, err := scoreUnder(ctx, detector, folder, nil)
	return scores, err
}

// scoreUnder also returns the verdict on each photo. The disturbance may be nil.
func scoreUnder(ctx context.Context, detector *yolo.Detector, folder string, disturb disturbance) ([]score.Photo, score.Detection, error) {
	examples, err := list(folder)
	if err != nil {
		return nil, score.Detection{}, err
	}
	verdicts := make([]score.Photo, len(examples))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, e := range examples {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				verdicts[i], err = e.judge(detector, disturb)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, score.Detection{}, err
	}
	scores, err := score.Detector(verdicts)
	if err != nil {
		return nil, scores, fmt.Errorf("%s: %w; images/NAME.jpg takes its labels from labels/NAME.txt", folder, err)
	}
	return verdicts, scores, nil
}

func (e example) judge(detector *yolo.Detector, disturb disturbance) (score.Photo, error) {
	found, size, err := e.find(detector, disturb)
	if err != nil {
		return score.Photo{}, fmt.Errorf("%s: %w", e.image, err)
	}
	truth, err := e.truth(size)
	if err != nil {
		return score.Photo{}, err
	}
	verdict, err := score.Judge(truth, found)
	if err != nil {
		return verdict, fmt.Errorf("%s: %w", e.image, err)
	}
	return verdict, nil
}

// find returns the candidates in the photo, and its size.
func (e example) find(detector *yolo.Detector, disturb disturbance) ([]*schemas.Detection, image.Point, error) {
	file, err := os.ReadFile(e.image)
	if err != nil {
		return nil, image.Point{}, err
	}
	picture, err := gocv.IMDecode(file, gocv.IMReadColor)
	if err == nil {
		defer picture.Close()
	}
	if err != nil || picture.Empty() {
		return nil, image.Point{}, errors.New("damaged, or not a picture")
	}
	if err = gocv.CvtColor(picture, &picture, gocv.ColorBGRToRGB); err == nil && disturb != nil {
		err = disturb(&picture)
	}
	if err != nil {
		return nil, image.Point{}, err
	}
	found, err := detector.Find(picture, minScore)
	return found, image.Pt(picture.Cols(), picture.Rows()), err
}

// truth follows YOLO in taking a photo without a label file to show no fruit.
func (e example) truth(size image.Point) ([]*schemas.Box, error) {
	boxes, err := document.ReadFile(e.labels, func(r io.Reader) ([]*schemas.Box, error) { return score.ReadLabels(r, size.X, size.Y) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return boxes, err
}
