package photos

import (
	"context"
	"fmt"

	"bushel/detect/yolo"
)

const (
	// One photo in sampleEvery is tried with both networks: more choose surely, and take longer.
	sampleEvery = 10
	// dullRatio is how many times more fruit the second network must be sure of. The rows behind, which it sees
	// too, give it less than that.
	dullRatio = 3
	sureScore = 0.35
)

// Choose returns the detector, or its network for dull fruit where a sample of the photos calls for that. It reads no labels.
func Choose(ctx context.Context, detector *yolo.Detector, folder string) (*yolo.Detector, error) {
	dull, err := detector.ForDullFruit()
	if dull == nil || err != nil {
		return detector, err
	}
	examples, err := list(folder)
	if err != nil {
		return nil, err
	}
	sure := map[*yolo.Detector]int{}
	for i := 0; i < len(examples) && ctx.Err() == nil; i += sampleEvery {
		for _, d := range []*yolo.Detector{detector, dull} {
			found, _, err := examples[i].find(d, nil)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", examples[i].image, err)
			}
			for _, f := range found {
				if f.Score >= sureScore {
					sure[d]++
				}
			}
		}
	}
	if sure[dull] > dullRatio*(sure[detector]+1) {
		return dull, nil
	}
	return detector, nil
}
