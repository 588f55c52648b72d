package yolo

// span is a tile's extent along one side of the picture, in pixels.
type span struct {
	from, to       int
	ownFrom, ownTo int // the boxes centred here are this tile's to report
	input          int // the network's side, with padding
}

// cut covers a side with the fewest equal tiles. A positive fixed is the only input size that the network takes.
func (d *Detector) cut(side, limit, fixed int) []span {
	if fixed > 0 {
		limit = min(limit, fixed)
	}
	overlap := min(tileOverlap, limit/2)
	count := max(1, ceilDiv(side-overlap, limit-overlap))
	length := ceilDiv(side+(count-1)*overlap, count)
	input := ceilDiv(length, d.step) * d.step
	if fixed > 0 {
		input = fixed
	} else if d.layout == ranked {
		input = max(input, smallestTile) // it fails with fewer cells than ranks
	}
	spans := make([]span, count)
	for i := range spans {
		from := i * (length - overlap)
		spans[i] = span{from: from, to: min(side, from+length), ownTo: side, input: input}
		if i > 0 {
			// Neighbours share a few pixels, since each centres a box a little differently. Suppression keeps one.
			const shared = 4
			spans[i].ownFrom, spans[i-1].ownTo = from+overlap/2-shared, from+overlap/2+shared
		}
	}
	return spans
}

func (s span) place(inTile float32) float32 {
	return min(max(inTile, 0)+float32(s.from), float32(s.to))
}

func (s span) owns(low, high float32) bool {
	centre := (low + high) / 2
	return high > low && centre >= float32(s.ownFrom) && centre <= float32(s.ownTo)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
