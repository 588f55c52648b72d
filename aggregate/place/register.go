package place

import (
	"math"
	"slices"
	"sort"
)

// The vote's bins, and how many of them it searches each way along the row.
const (
	binM      = 0.05
	alongBins = int(endSlackM / binM)
	columns   = 2*alongBins + 1
)

// point is a fruit on the face of a row.
type point struct{ alongM, heightM float64 }

// points returns the placed pass's fruit in order along the row.
func (s *PlacedPass) points(fromM, toM float64) (points []point) {
	for _, at := range s.among(s.positions, fromM, toM) {
		points = append(points, s.point(at))
	}
	if s.option.scale < 0 {
		slices.Reverse(points)
	}
	return points
}

func (s *PlacedPass) point(at position) point {
	return point{s.option.along(float64(at.alongM)), s.band.fruitHeightM(s.run.hanging.visit(at.index))}
}

// hough finds the shift that lays one pass's fruit on another's, by a vote of all pairs of fruit.
//
// Odometry drifts, so no one shift along the row holds for long. Each metre votes by itself, and for each shift in height
// Viterbi's method follows the best shift along the row from metre to metre. Scores are logarithms of the odds against
// chance, which at each shift is the mean vote of those beside it: trees and wires make some heights agree anyway.
type hough struct {
	// lowestM is the shift in height of the first line of bins.
	lowestM       float64
	votes, scores [][columns]float32
	// gain is the votes that the true shift gets beyond each of chance's.
	gain float64
}

// register returns the shift from our fruit to theirs, searching up to reachM above and below a guess, if one stands out.
func register(ours, theirs []point, guessM, reachM float64, minScore float32) (shift point, found bool) {
	if len(ours) == 0 || len(theirs) == 0 {
		return point{}, false
	}
	lines := 2*int(reachM/binM) + 1
	h := hough{lowestM: guessM - float64(lines/2)*binM, votes: make([][columns]float32, lines), scores: make([][columns]float32, lines)}
	perM2 := float64(len(theirs)) / ((theirs[len(theirs)-1].alongM - theirs[0].alongM + 1) * reachM)
	h.gain = min(sharedShare/(perM2*matchM2), maxGain)
	for len(ours) > 0 {
		n := max(sort.Search(len(ours), func(i int) bool { return ours[i].alongM >= ours[0].alongM+1 }), 1)
		h.vote(ours[:n], theirs)
		h.advance()
		ours = ours[n:]
	}
	return h.peak(minScore)
}

// A pair votes for the bins around its shift by these weights. Heights agree less well, since an error in a fruit's
// depth moves it up in one pass and down in the other. matchM2 is the area that they add up to.
const (
	besideWeight, upBins = 0.5, 4
	matchM2              = (1 + 2*besideWeight) * binM * upBins * binM
)

func (h *hough) vote(ours, theirs []point) {
	clear(h.votes)
	for _, a := range ours {
		for _, b := range theirs[sort.Search(len(theirs), func(i int) bool { return theirs[i].alongM >= a.alongM-endSlackM }):] {
			if !(b.alongM < a.alongM+endSlackM) {
				break
			}
			if line := (b.heightM-a.heightM-h.lowestM)/binM + 0.5; line >= 0 && line < float64(len(h.votes)) {
				h.votes[int(line)][min(max(int((b.alongM-a.alongM+endSlackM)/binM+0.5), 0), columns-1)]++
			}
		}
	}
}

// advance adds a metre's votes to the best paths so far. They are Poisson counts, whose mean a match raises by the gain.
func (h *hough) advance() {
	const chanceBins = 20 // each way
	weight, gain := float32(math.Log1p(h.gain)), float32(h.gain)
	for line := range h.scores {
		var votes [columns]float32
		for near := max(line-upBins+1, 0); near < min(line+upBins, len(h.votes)); near++ {
			share := float32(upBins-max(near-line, line-near)) / upBins
			for i, v := range &h.votes[near] {
				votes[i] += share * v
			}
		}
		var sums [columns + 1]float32
		for i, v := range &votes {
			sums[i+1] = sums[i] + v
		}
		before := h.scores[line]
		for i := 1; i < columns-1; i++ {
			low, high := max(i-chanceBins, 0), min(i+chanceBins+1, columns)
			chance := (1 + 2*besideWeight) * (sums[high] - sums[low]) / float32(high-low)
			best := before[i]
			for _, drifted := range [...]float32{before[i-1] - driftCost, before[i+1] - driftCost} {
				if drifted > best {
					best = drifted
				}
			}
			h.scores[line][i] = best + weight*(votes[i]+besideWeight*(votes[i-1]+votes[i+1])) - gain*chance
		}
	}
}

// peak returns the best shift, if it beats chance and, by a ratio test, every shift to another height. One that
// contradicts telemetry needs more votes.
func (h *hough) peak(minScore float32) (shift point, found bool) {
	best := make([]float32, len(h.scores))
	for line := range h.scores {
		off := (h.lowestM + float64(line)*binM) / barometerM
		best[line] = slices.Max(h.scores[line][:]) - float32(min(off*off/2, otherTakeOffCost))
	}
	score, rival := slices.Max(best), float32(0)
	top := slices.Index(best, score)
	for line, other := range best {
		if max(line-top, top-line) > 2*upBins {
			rival = max(rival, other)
		}
	}
	column := slices.Index(h.scores[top][:], slices.Max(h.scores[top][:]))
	return point{float64(column-alongBins) * binM, h.lowestM + float64(top)*binM}, score >= max(minScore, minRatio*rival)
}
