package yolo

import (
	"errors"
	"slices"

	"bushel/detect/inference"
)

// candidate is a box in pixels, with its score.
type candidate struct{ left, top, right, bottom, score float32 }

// layout is how a family of detectors arranges its output.
type layout int

const (
	// planes is [N, 4+classes, cells]: centre x, y, width, height and class scores. bushel's own, YOLOv8 and 11.
	planes layout = iota
	// rows is the same, transposed.
	rows
	// anchored is [N, 3*cells, 5+classes], with a score for any object before the classes. YOLOv5 and v7.
	anchored
	// ranked is [N, K, 6]: the K best of left, top, right, bottom, score and class. YOLOv10 and 26.
	ranked
	// listed is [found, 7]: picture, left, top, right, bottom, class and score. YOLOv7 with its suppression inside.
	listed
)

var errLayout = errors.New("bushel knows the outputs of YOLOv8 and 11, [N,4+classes,cells]; of YOLOv5 and v7, " +
	"[N,3*cells,5+classes], for which v7 is exported with --grid; and of YOLOv10 and 26, [N,K,6]")

// layoutOf tells a layout, and its number of classes or 0 if unknown, from the shapes of one run. Columns alone would
// not do: YOLOv5 with one class has the six of YOLOv10.
func layoutOf(in, out []int64) (layout, int, error) {
	if len(out) == 2 && out[1] == 7 {
		return listed, 0, nil
	}
	if len(out) != 3 || out[0] != in[0] {
		return 0, 0, errLayout
	}
	// A pyramid has strides 8 to 32, and may add 4 or 64. YOLOv3-Tiny and its kin leave out 8.
	var cells []int64
	for _, steps := range [][]int64{{8, 16, 32}, {4, 8, 16, 32}, {8, 16, 32, 64}, {4, 8, 16}, {16, 32}} {
		sum := int64(0)
		for _, step := range steps {
			sum += (in[2] / step) * (in[3] / step)
		}
		cells = append(cells, sum)
	}
	oneACell := func(n int64) bool { return slices.Contains(cells, n) }
	threeACell := func(n int64) bool { return n%3 == 0 && oneACell(n/3) }
	switch height, width := out[1], out[2]; {
	case height > 4 && oneACell(width), height == 5 && threeACell(width):
		return planes, int(height - 4), nil
	case width > 5 && threeACell(height):
		return anchored, int(width - 5), nil
	case width > 4 && oneACell(height):
		return rows, int(width - 4), nil
	case width == 6:
		return ranked, 0, nil
	}
	return 0, 0, errLayout
}

// columns returns how many values an output of this layout has for each box, or 0 if it has too few axes.
func (l layout) columns(out []int64) int64 {
	switch {
	case len(out) == 2 && l == listed, len(out) == 3 && l == planes:
		return out[1]
	case len(out) == 3 && l != listed:
		return out[2]
	}
	return 0
}

// read returns one picture's candidates above minScore. No classes means all that a ranked or listed output names.
func (l layout) read(out inference.Tensor, classes []int, minScore float32) []candidate {
	var found []candidate
	keep := func(c candidate) {
		// Written so that a box that is not a number fails.
		if c.score > minScore && c.right-c.left > 0 && c.bottom-c.top > 0 {
			found = append(found, c)
		}
	}
	centred := func(x, y, width, height, score float32) {
		keep(candidate{x - width/2, y - height/2, x + width/2, y + height/2, score})
	}
	wanted := func(class float32) bool { return classes == nil || slices.Contains(classes, int(class)) }
	v, n := out.Values, int(out.Shape[len(out.Shape)-1])
	if l == planes {
		for _, class := range classes {
			for i, score := range v[(4+class)*n:][:n] {
				if score > minScore {
					centred(v[i], v[n+i], v[2*n+i], v[3*n+i], score)
				}
			}
		}
		return found
	}
	for r := range slices.Chunk(v, n) {
		switch {
		case l == rows:
			for _, class := range classes {
				centred(r[0], r[1], r[2], r[3], r[4+class])
			}
		case l == anchored:
			for _, class := range classes {
				centred(r[0], r[1], r[2], r[3], r[4]*r[5+class])
			}
		case l == ranked && wanted(r[5]):
			keep(candidate{r[0], r[1], r[2], r[3], r[4]})
		case l == listed && wanted(r[5]):
			keep(candidate{r[1], r[2], r[3], r[4], r[6]})
		}
	}
	return found
}

// full reports whether a model that gives only its best boxes may have left out one that matters.
func (l layout) full(out inference.Tensor, minScore float32) bool {
	// Fainter boxes fill any list, and are no evidence of fruit.
	const matters = 0.1
	// listedCap is the default of YOLOv7's export, whose output does not show it.
	const listedCap = 100
	if l != ranked {
		return l == listed && out.Shape[0] == listedCap
	}
	for r := range slices.Chunk(out.Values, 6) {
		if r[4] <= max(minScore, matters) {
			return false
		}
	}
	return true
}
