// Package sizing works out a block's fruit sizes and mass, and their growth until picking.
//
// Each survey or day of calipers is reduced to a few readings (visit.go). A Kalman filter (filter.go) weighs them
// against one another and against the defaults (model.go), and a Crop adds up the blocks.
package sizing

import "bushel/schemas"

// Evidence is what is known of one block's fruit in one season.
type Evidence struct {
	// Surveys are the block's, oldest first. The figures are those of the last; there may be none.
	Surveys []Survey
	// Samples are by caliper on days that have no survey. They show growth and the relation of mass to
	// diameter, and correct no survey's Measured. If the last survey measured nothing, the latest after it stand in.
	Samples []Sample
	// Picking is the day to project to; empty for none. One that is not after the last survey is as none.
	Picking schemas.Day
	// Southern says that the orchard lies south of the equator, which tells when fruit stops growing.
	Southern bool
}

// Survey is what the cameras measured of a block, and the samples that joined it.
type Survey struct {
	Day schemas.Day
	// Passes are those that had a scale. There may be none.
	Passes  []Pass
	Samples []Sample
	Weights []Weight
}

// Pass is the diameters of the well-seen fruit of one pass.
type Pass struct {
	Day schemas.Day
	// Counts[i] is the fruit of i up to i+1 mm.
	Counts []float32
	// Fruit is the visible fruit that the pass stands for.
	Fruit float64
	// ScaleSigma is the relative standard deviation of its scale, which all its diameters share.
	ScaleSigma float64
}

// Sample is fruit that was measured by caliper. MassesG is empty, or has a mass for each.
type Sample struct {
	Day                  schemas.Day
	DiametersMM, MassesG []float64
}

// Weight is fruit that was weighed together.
type Weight struct {
	Day   schemas.Day
	Fruit int
	MassG float64 // of them all
}

// Distribution holds the share of the fruit, by number, of each whole millimetre of diameter. It is nil if unknown.
type Distribution []float64

// Result is a block's fruit as measured and at picking.
type Result struct {
	// Measured is as of the last survey. Neither weights nor the picking day change it.
	Measured Distribution
	// Picked is on the picking day or, without one, Measured. MassesG is a fruit's mass for each of its millimetres.
	// With a picking day, earlier surveys give Picked and MassG even if the last measured nothing.
	Picked  Distribution
	MassesG []float64
	// MassG is the mean on that day; 0 if nothing was measured or weighed. Weighed says that a balance stands behind it.
	MassG   float64
	Weighed bool
	// OwnSigma and SharedSigma are standard deviations of the logarithm of MassG: of errors that are the block's own,
	// and of those that all blocks share, such as the cameras' bias and the season's weather.
	OwnSigma, SharedSigma float64
}
