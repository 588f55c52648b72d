package estimate

import "math"

// AssumedStretch is the relative variance of the crop on both sides of a stretch, before any survey has shown it.
func AssumedStretch(lengthM float64) float64 {
	return square(assumedRow) + square(assumedMetre)/(2*lengthM)
}

// AssumedPanel is that of a panel's factor, if the cameras' count is of trees that lie shiftM along the row from it.
func AssumedPanel(lengthM, shiftM float64) float64 {
	return square(assumedPanel) + min(shiftM, lengthM)*square(assumedMetre/lengthM)
}

// AssumedBlock is that of a block's fruit per metre.
const AssumedBlock = assumedBlock * assumedBlock

// Expected is the share by which an interval will reach above its estimate, from the relative variances that come of
// the stretches and of the panels, and the degrees of freedom with which a survey will measure each.
func Expected(stretches, stretchFreedom, panels, panelFreedom float64) float64 {
	q := Quantity{Mean: 1}
	q.addTerm(term{source: source{cause: byRows}, own: stretches, freedom: measured(0, stretchFreedom, 0).freedom})
	q.addTerm(term{source: source{cause: byPanels}, own: panels, freedom: measured(0, panelFreedom, 0).freedom})
	_, high := q.Interval()
	return math.Max(high-1, 0)
}
