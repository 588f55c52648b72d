package orchard

import (
	"cmp"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"bushel/internal/files/gis"
	"bushel/schemas"
)

const (
	// A track gives its direction over strideM. Beyond leapM it has a gap.
	strideM, leapM = 3.0, 12.0
	// GPS is out by gpsM, and forgets its error over gpsMemoryMS. A good fix, or a calm day's, is out by steadyGPSM.
	gpsM, steadyGPSM, gpsMemoryMS = 1.1, 0.3, 90_000
	// passM is the error of a row's distance from the camera.
	passM = 0.3
	// Rows stand from closestM to farthestM apart, and at least roomToFly times the distance from which they are filmed between them.
	closestM, farthestM, roomToFly = 2.4, 8.0, 1.25
	// usualM is the spacing of trial rows.
	usualM = 3.5
	// A value is beyond doubt if it has sureShare of the odds, give or take a share of itself. Wider shares need fewer flights.
	sureShare, spanShare, spacingShare = 0.9, 0.05, 0.08
	// Over enoughM of rows, GPS puts the spacing out by a fiftieth.
	enoughM = 35
	// Less than enoughLaneM may be a turn in the headland.
	enoughLaneM = 20
)

// Lane is a stretch of flight along a row.
type Lane struct {
	View schemas.View
	// At is on the row in view, by the camera's side and distance, or in the middle of the alley that it looks along. From above,
	// rows are told apart by the trial's spacing, so such a lane says nothing of the true one.
	At orb.Point
	// DistanceM is 0 for a camera that may be above the trees.
	LengthM, DistanceM float64
	UnixMS             int64
}

// WithFlownRows returns the orchard with the rows that flights show, or nil if they add none. Tracks are the places from which
// each flight saw fruit, and lanes finds the flights' lanes along some trial rows.
func (o *Orchard) WithFlownRows(tracks [][]orb.Point, lanes func(trial *Ground) []Lane) *Orchard {
	var with *Orchard
	for i, block := range o.Blocks {
		if !block.AwaitsFlights() {
			continue
		}
		if found, ok := block.flownRows(tracks, lanes); ok {
			// A count of trees that does not fit these rows speaks against them.
			if block, err := block.withRows(found); err == nil {
				if with == nil {
					with = new(*o)
					with.Blocks = slices.Clone(o.Blocks)
				}
				with.Blocks[i] = block
			}
		}
	}
	return with
}

func (b Block) flownRows(tracks [][]orb.Point, lanes func(*Ground) []Lane) (found Inference, ok bool) {
	plane := PlaneAt(b.Outline.Bound().Center())
	outline := plane.outline(b.Outline)
	given, _ := featureOf(gis.Feature{Properties: b.Inferred.Properties}).layout() // it was read before
	if found.Bearing, ok = flownBearing(tracks, plane, outline); !ok {
		return found, false
	} else if b.Inferred.From == FromOutline && math.Abs(math.Remainder(found.Bearing-b.Inferred.Bearing, 180)) < 1 {
		found.Bearing = b.Inferred.Bearing
	}
	found.Bearing = orDefault(given.bearing, found.Bearing)
	bare := Block{Name: b.Name, Outline: b.Outline, Inferred: &Inference{}}
	trial, err := bare.withRows(Inference{Bearing: found.Bearing, SpacingM: orDefault(given.spacingM, usualM), Through: new(plane.centre)})
	if err != nil {
		return found, false
	}
	forward := Bearing(found.Bearing)
	inside, flownM := []Lane(nil), 0.0
	for _, lane := range lanes(NewGround(&Orchard{Blocks: []Block{trial}})) {
		if within(outline, plane.Metres(lane.At), gpsM) {
			inside, flownM = append(inside, lane), flownM+lane.LengthM
		}
	}
	_, start, end := edgesOf(outline, forward, RightOf(forward))
	if flownM < min(enoughLaneM, (end-start)/2) {
		return found, false
	} else if !math.IsNaN(given.spacingM) {
		return found, true
	}
	slices.SortStableFunc(inside, func(a, b Lane) int { return cmp.Compare(a.UnixMS, b.UnixMS) })
	_, leftmost, rightmost := edgesOf(outline, RightOf(forward), forward)
	for _, view := range []schemas.View{schemas.ViewSide, schemas.ViewAlong} {
		var alike []Lane
		var rightM []float64
		for _, lane := range inside {
			// An alley on the block's edge has a row on one side only.
			if atM := r2.Dot(plane.Metres(lane.At), RightOf(forward)); lane.View == view && (view == schemas.ViewSide || min(atM-leftmost, rightmost-atM) > closestM/2) {
				alike, rightM = append(alike, lane), append(rightM, atM)
			}
		}
		if spacingM, throughM, ok := flownSpacing(alike, rightM, rightmost-leftmost); ok {
			found.SpacingM, found.Through = math.Round(100*spacingM)/100, new(plane.Degrees(r2.Scale(throughM, RightOf(forward))))
			return found, true
		}
	}
	return found, false
}

func within(outline orb.MultiPolygon, at r2.Vec, marginM float64) bool {
	return planar.MultiPolygonContains(outline, flat(at)) || planar.DistanceFrom(outline, flat(at)) <= marginM
}

// flownBearing gives the direction in which most of the tracks in a block run. Where GPS cannot tell that from the direction of the
// block's sides, those give it more exactly.
func flownBearing(tracks [][]orb.Point, plane Plane, outline orb.MultiPolygon) (bearing float64, ok bool) {
	var strides, places []r2.Vec
	bound := outline.Bound().Pad(strideM)
	for _, track := range tracks {
		from := r2.Vec{X: math.Inf(1)}
		for _, point := range track {
			at := plane.Metres(point)
			if stride := r2.Sub(at, from); r2.Norm(stride) >= strideM {
				if r2.Norm(stride) <= leapM && bound.Contains(flat(at)) && within(outline, r2.Scale(0.5, r2.Add(at, from)), strideM) {
					strides, places = append(strides, stride), append(places, at, from)
				}
				from = at
			}
		}
	}
	if len(strides) == 0 {
		return 0, false
	}
	bearing, _ = commonest(strides, 15)
	lowM, highM := math.Inf(1), math.Inf(-1)
	for _, at := range places {
		lowM, highM = min(lowM, r2.Dot(at, Bearing(bearing))), max(highM, r2.Dot(at, Bearing(bearing)))
	}
	if sides, lengthM := meanNear(sidesOf(outline), bearing, 1+math.Atan(2*gpsM/(highM-lowM))*180/math.Pi); lengthM > (highM-lowM)/2 {
		return sides, true
	}
	return bearing, true
}

// flownSpacing finds the spacing of the rows that lanes show, in order of time, and the place of one.
//
// Only some rows may be flown, so those in view lie multiples of the spacing apart. If rows could stand between them all, nothing
// tells whether they do.
func flownSpacing(lanes []Lane, rightM []float64, widthM float64) (spacingM, throughM float64, ok bool) {
	if len(lanes) < 2 {
		return 0, 0, false
	}
	var distancesM []float64
	for _, lane := range lanes {
		distancesM = append(distancesM, lane.DistanceM)
	}
	slices.Sort(distancesM)
	leastM := min(max(closestM, roomToFly*distancesM[len(distancesM)/2]), farthestM)
	// Trials go on beyond the widest planting, so that lanes which lie that far apart are seen to.
	var trialsM, spans, odds []float64
	for trialM := leastM; trialM < 3*farthestM; trialM *= 1.003 {
		rows := numbered(rightM, trialM)
		trialsM, spans = append(trialsM, trialM), append(spans, slices.Max(rows)-slices.Min(rows))
		odds = append(odds, floats.LogSumExp([]float64{logOdds(lanes, rightM, trialM, gpsM), logOdds(lanes, rightM, trialM, steadyGPSM)}))
	}
	rows, spanned := numbered(rightM, trialsM[floats.MaxIdx(odds)]), spans[floats.MaxIdx(odds)]
	if spanned == 0 || !beyondDoubt(spans, odds, spanShare) {
		return 0, 0, false
	}
	offsetM, spacingM := stat.LinearRegression(rows, rightM, nil, false)
	seenRows, besideM := spanned+1, 0.0
	if lanes[0].View == schemas.ViewAlong {
		seenRows, besideM = spanned+2, spacingM/2
	}
	if spacingM > farthestM || spacingM/2 >= leastM || seenRows*spacingM < min(enoughM, widthM/2-gpsM) {
		return 0, 0, false
	}
	// GPS drifts over the whole span by a few times what it scatters about the line.
	const driftPerScatter = 3
	driftM, seen := math.Sqrt2*gpsM, map[float64]bool{}
	var squares float64
	for i, row := range rows {
		offM := rightM[i] - offsetM - spacingM*row
		seen[row], squares = true, squares+offM*offM
	}
	if len(rows) > 3 {
		driftM = min(driftM, passM+driftPerScatter*math.Sqrt(squares/float64(len(rows)-2)))
	}
	throughM = offsetM + besideM + spacingM*math.Round(stat.Mean(rows, nil))
	spacingM, ok = fitted(spacingM, driftM/spanned, widthM, seenRows, float64(len(seen)) > spanned)
	return spacingM, throughM, ok
}

// numbered counts the rows from the first lane's to each other's.
func numbered(rightM []float64, spacingM float64) []float64 {
	rows := make([]float64, len(rightM))
	for i := 1; i < len(rows); i++ {
		rows[i] = rows[i-1] + math.Round((rightM[i]-rightM[i-1])/spacingM)
	}
	return rows
}

// fitted weighs a spacing by GPS against the block's width, which holds a whole number of rows and about half a spacing at each
// edge. A pilot who skipped none has most likely flown them all.
func fitted(spacingM, sigmaM, widthM, spanned float64, skippedNone bool) (fittedM float64, sure bool) {
	const edgesM, allFlownOdds = 1.2, 8
	var spacingsM, odds []float64
	for rows := spanned; rows <= max(spanned, 2*widthM/spacingM); rows++ {
		spare := distuv.Normal{Sigma: math.Hypot(edgesM, rows*sigmaM)}
		spacingsM = append(spacingsM, spacingM+rows*sigmaM*sigmaM/spare.Variance()*(widthM-rows*spacingM))
		odds = append(odds, spare.LogProb(widthM-rows*spacingM))
	}
	if skippedNone {
		odds[0] += math.Log(allFlownOdds)
	}
	fittedM = spacingsM[floats.MaxIdx(odds)]
	return fittedM, beyondDoubt(spacingsM, odds, spacingShare)
}

// beyondDoubt reports whether nearly all the odds, which are logarithms, are on values like the likeliest.
func beyondDoubt(values, odds []float64, alikeShare float64) bool {
	best, all, alike := values[floats.MaxIdx(odds)], floats.LogSumExp(odds), 0.0
	for i, value := range values {
		if math.Abs(value-best) <= alikeShare*best {
			alike += math.Exp(odds[i] - all)
		}
	}
	return alike >= sureShare
}

// logOdds is how well a spacing explains the steps from each lane's row to the next's, against steps of any length. Steps are
// used since GPS error changes slowly.
func logOdds(lanes []Lane, rightM []float64, spacingM, errorM float64) (sum float64) {
	// A step stays on its row with the odds of one of stayM in any other, and one in a hundred is a stray.
	const stayM, stray = 4.0, 0.01
	for i := 1; i < len(lanes); i++ {
		forgotten := 1 - math.Exp(-float64(lanes[i].UnixMS-lanes[i-1].UnixMS)/gpsMemoryMS)
		noise := distuv.Normal{Sigma: math.Sqrt(2*passM*passM + 2*errorM*errorM*forgotten)}
		stepM, odds := math.Abs(rightM[i]-rightM[i-1]), stray
		for rows := math.Floor(stepM / spacingM); rows <= stepM/spacingM+1; rows++ {
			if rows == 0 {
				odds += stayM * noise.Prob(stepM)
			} else {
				odds += spacingM * noise.Prob(stepM-rows*spacingM)
			}
		}
		sum += math.Log(odds)
	}
	return sum
}
