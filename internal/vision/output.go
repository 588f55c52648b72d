package vision

import "errors"

// candidate is a box in pixels, with its score.
type candidate struct{ left, top, right, bottom, score float32 }

// readOutput reads the layout of the shipped detectors and of single-class YOLOv8 and later.
func readOutput(out tensor, minScore float32) ([]candidate, error) {
	if len(out.shape) != 3 || out.shape[1] != 5 {
		return nil, errors.New("expected [N,5,candidates]: centre x, y, width, height and score")
	}
	n, v := int(out.shape[2]), out.values
	var found []candidate
	for i, score := range v[4*n : 5*n] {
		if score > minScore {
			x, y, halfWidth, halfHeight := v[i], v[n+i], v[2*n+i]/2, v[3*n+i]/2
			found = append(found, candidate{x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight, score})
		}
	}
	return found, nil
}
