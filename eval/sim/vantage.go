package sim

import (
	"cmp"
	"math"
)

// Vantage is where a route flies in relation to the trees.
type Vantage struct {
	// Row is flown from its right, so the rows with lower numbers stand behind it; 0 takes 1.
	Row int
	// HeightM is the camera's, above the ground beneath it; 0 takes the canopy's middle.
	HeightM float64
	// DistanceM is from the row's trunks; 0 takes the middle of the alley.
	DistanceM float64
}

func (o *Orchard) complete(v Vantage) Vantage {
	return Vantage{cmp.Or(v.Row, 1), cmp.Or(v.HeightM, o.canopy.middleM), cmp.Or(v.DistanceM, standOffM)}
}

// headlandM is HeadlandM, and more where the far side of the canopy is further off than usual.
func (o *Orchard) headlandM(v Vantage) float64 {
	furtherM := v.DistanceM - standOffM + fruitFarM*(o.canopy.depthScale-1)
	return HeadlandM + max(furtherM, 0)*filmMM/2/usualFocalMM
}

// Facing is the pose that looks squarely at a side of any row, at a distance along it. It knows no orchard, so a
// height of 0 takes the usual trees' middle.
func (v Vantage) Facing(side RowSide, alongM float64) Pose {
	sign := side.Side.sign()
	at := Vec{alongM, rowY(side.Row) + sign*cmp.Or(v.DistanceM, standOffM), cmp.Or(v.HeightM, usualMiddleM)}
	return Pose{At: at, YawDegrees: -90 * sign}
}

// Pass flies sideways along a row side, through the given distances along it in turn.
func (v Vantage) Pass(side RowSide, metresPerSecond, fromM float64, toM ...float64) Path {
	path := Start(v.Facing(side, fromM))
	for _, along := range toM {
		path = path.Along(side, v.Facing(side, along), metresPerSecond)
	}
	return path
}

// Above is a pass from over the canopy, with the camera aimed at its middle. A height of 0 takes 7 m, and a distance
// of 0 that from which it looks down by 45 degrees.
func (v Vantage) Above(side RowSide, metresPerSecond, fromM float64, toM ...float64) Path {
	v.HeightM = cmp.Or(v.HeightM, aboveM)
	v.DistanceM = cmp.Or(v.DistanceM, max(v.HeightM-usualMiddleM, standOffM))
	path := v.Pass(side, metresPerSecond, fromM, toM...)
	for i := range path {
		path[i].PitchDegrees = math.Atan2(usualMiddleM-v.HeightM, v.DistanceM) * 180 / math.Pi
	}
	return path
}
