// Package place finds where in an orchard a flight's fruit hangs.
//
// GPS is too coarse to place one fruit, so whole passes are placed. A flight becomes samples of the camera's position
// and heading (samples.go). These are cut into candidate passes along one lane (candidates.go). The video's own motion
// measures each (odometry.go), which makes it a pass (pass.go). Rows are then chosen for a drone's passes together,
// since their GPS errors are alike (choose.go), and the row's ends fix the place along it (placed_pass.go).
//
// From above the canopy, or along the alley, the camera sees several rows. Such a candidate is a scene, whose fruit is
// placed in three dimensions (scene.go, attitude.go) and sorted into rows, of which each that is well seen makes a pass
// (scene_rows.go). Scenes on the way to a flight's work, or home from it, are transit (ways.go).
//
// A side-on pass sees a band of the trees' height (band.go). Two passes of a row side are registered by the fruit that both saw
// (register.go), and where one sees higher or lower, their overlap is cut at a seam (seam.go).
//
// An operator may name a video's row (named.go), unless the video contradicts it (contradict.go). GPS gives each pass the
// scale of its fruit's diameters (diameters.go), and each fruit is accounted for once (uses.go).
package place

// Samples.
const (
	// poseStepMS thins the camera's path. Shorter costs memory; longer blurs turns.
	poseStepMS = 150
	// Across a longer silence of telemetry, or of video, nothing is assumed. DJI's live telemetry comes every 2 s.
	maxFixGapMS, maxPoseGapMS = 6500, 2500
	// minDecimals is the coarsest position that can tell rows apart: five places are 1.1 m, and four 11 m.
	minDecimals = 5
	// defaultFocalMM is the lens of most drones, for telemetry that names none, or none that exists.
	defaultFocalMM, minFocalMM, maxFocalMM = 24, 8, 2000
	// farM is the distance from every block at which a flight is not over this orchard.
	farM = 100
)

// Candidate passes. Tighter limits cut good passes in two, which costs little; looser ones let transit in.
const (
	// minFacing is the cosine of 45 degrees between the heading and the perpendicular to the row.
	minFacing = 0.707
	// Up to turnMS at a candidate's ends, a heading that is turnAngle radians from its usual one is a turn.
	turnAngle, turnMS = 0.12, 4000
	// minLevel is the cosine of a tilt of 60 degrees. Steeper views show no one side.
	minLevel = 0.5
	// A candidate ends when the drone is this far beside, or above or below, its mean over the last memoryM and memoryMS.
	laneM, climbM     = 1.8, 2.0
	memoryM, memoryMS = 6.0, 30_000
	// jumpM between two samples is a cut in the video.
	jumpM = 8.0
	// A pass is at least this long, and at most this fast and this far from its fruit.
	minPassM, maxSpeedMPS, maxDistanceM = 3.0, 7.0, 8.0
	// maxDrift is the metres across the rows for each metre along them, above which a candidate is crossing them.
	maxDrift = 0.25
	// A candidate flies over the rows if it is overheadM above another, beyond what a hill of maxSlope explains within
	// closeM, or if it also looks down by overheadTilt radians more.
	overheadM, maxSlope, closeM, overheadTilt = 2.0, 0.4, 10.0, 0.35
	// One whose picture is under nearAgain times as wide on its fruit is as near to the trees.
	nearAgain = 1.5
	// bareFruitPerM is the density below which a candidate may not show a row at all.
	bareFruitPerM = 0.2
)

// Scenes. Angles are in radians.
const (
	// A camera looks lengthways from slantAngle off square, 42 degrees, so that no heading wavers between two kinds of pass.
	slantAngle = 0.73
	// It is above the canopy from aboveM over the usual fruit, and looks down from steepTilt, 20 degrees, to steepestTilt, 70.
	aboveM, steepTilt, steepestTilt = 2.3, 0.35, 1.22
	// A scene ends when the camera has swung by swingAngle.
	swingAngle = 0.35
	// The usual fruit hangs canopyMiddleM above the place of take-off. Beyond the canopy's edges lie canopyEdgeShare of it.
	canopyMiddleM, canopyMiddleSigmaM, canopyEdgeShare = 1.6, 0.6, 0.03
	// The depths of all fruit may be out by depthSigma against the strides, since boxes do not fit small fruit.
	depthSigma = 0.06
	// Rows are sought up to widestM to each side. A lone one is taken to be loneSpacingM from where another would stand.
	widestM, loneSpacingM = 35.0, 4.5
	// Under leastRowTilt, 26 degrees, the row in front hides a further row's lower fruit. Beyond mostRowTilt, 76, it is seen from on top,
	// unlike the rest.
	leastRowTilt, mostRowTilt = 0.45, 1.33
	// The detector misses most fruit under fewestPixels, and little from amplePixels. In between, a row counts
	// only with asManyPixels of the clearest's. From furthestRow times as far, the tracker follows it poorly.
	fewestPixels, amplePixels, asManyPixels, furthestRow = 8.5, 13.0, 0.85, 1.9
	// Nose first, a row that leaves the picture at furthestAhead times the distance is seen only at a glancing angle.
	furthestAhead = 1.25
	// Under strayShare of the fruit is no row. Nor are two that seem widestAlley times as far apart as an alley's.
	strayShare, widestAlley = 0.1, 1.9
	// A way of filming is a flight's work from enoughWorkM, or from workShare of another way's length.
	enoughWorkM, workShare = 15.0, 0.25
)

// Odometry.
const (
	// fruitM is a typical diameter, and fruitSigma its relative error as a yardstick.
	fruitM, fruitSigma = 0.07, 0.2
	// The row behind is about three times as far, so its fruit is under beyondShare of the size.
	beyondShare = 0.5
	// Fruit at under inFrontShare of that row's depth is not in it.
	inFrontShare = 0.75
	// wanderM is how far GPS error changes within a pass. It weighs GPS against that yardstick.
	wanderM = 0.7
	// GPS pulls the video's motion into place over this time. Shorter follows GPS's noise; longer the video's drift.
	pullMS = 8000
	// A place has been visited once it was within centralWidths of the picture's centre, and is then leftWidths away.
	centralWidths, leftWidths = 0.3, 0.75
	// fringeWidths is how far beyond its first and last picture's centre a pass counts.
	fringeWidths = 0.45
	// canopyM is how far fruit hangs in front of the row's line.
	canopyM = 0.25
	// endSlackM is how far from a row's drawn end its trees may be seen to stop.
	endSlackM = 4.0
)

// Diameters.
const (
	// diameterUnit is the step in which a diameter is kept, as a share of the mean.
	diameterUnit = 1.0 / 100
	// GPS error wanders by at least wanderRate metres in a second, and with the root of the time.
	wanderRate = 0.1
	// A random walk tilts a line that is fitted to it by tiltPerResidual times what the line leaves over.
	tiltPerResidual = 4.0
	// Where under leastWellSeen of the fruit was well seen, that is not like the rest.
	leastWellSeen = 0.15
	// A mean diameter outside these is no apple's, so the telemetry belongs to another flight.
	leastMeanM, largestMeanM = 0.01, 0.15
)

// Namings.
const (
	// wholeRowShare is how much of its row's length a video must seem to show, by the size of its fruit, to be all of it.
	wholeRowShare = 0.7
	// A swing of turnedAngle radians, beyond what drift explains over turnWidths of picture, faces other trees.
	turnedAngle, turnWidths = 1.75, 10.0
	// A part of a video with rivalShare of the main part's fruit is another pass, and not the way there or back.
	rivalShare = 0.5
	// Passes whose rows GPS puts otherRowM apart are not of one row.
	otherRowM = 2.5
	// A camera that moves alleySlope times as fast ahead as sideways, which is 50 degrees, looks along the alley. That
	// is judged over alleyDiameters of flight at a time, and matters from alleyShare of the fruit.
	alleySlope, alleyDiameters, alleyShare = 1.2, 30.0, 1.0 / 3
	// By its fruit's size, a video seems 0.65 to 1.45 times as long as it is, for fruit of 90 to 40 mm. Beyond shortest and
	// longest it is not the stretch named. The limit is longestBroken if it may be two passes, and longestWhole if it is
	// surely one and cannot have left the stretch. One that GPS measured is within a factor of gpsFactor.
	shortest, longest, longestBroken, longestWhole, gpsFactor = 0.45, 1.5, 1.25, 2.3, 1.35
)

// Bands of height.
const (
	// viewpointStepMS thins the camera's heights. Shorter costs memory; longer misses its bobbing.
	viewpointStepMS = 400
	// edgeMarginM is how far the canopy's depth and the camera's sway blur a picture's edge. A pass that sees no
	// further than this beyond another is a repeat.
	edgeMarginM = 0.25
	// By telemetry alone, it must see otherBandShare of a picture further: 0.7 m with the usual lens, or two to three
	// times a barometer's error. Less lets repeats add; more loses high passes whose fruit gave no registration.
	otherBandShare = 1.0 / 3
	// A rim is rimShare of the picture's height. The canopy goes on beyond one that has thinRim of its share of the
	// fruit, and fewer than minRimFruit tell nothing.
	rimShare, thinRim, minRimFruit = 1.0 / 16, 1.0 / 3, 4
)

// Registration.
const (
	// A shift in height holds for probeM, which gathers more votes the longer it is. More probes follow a barometer's
	// drift more closely, and take longer. None searches further than tallestM.
	probeM, maxProbes, tallestM = 40.0, 2, 4.0
	// sharedShare of the fruit in an overlap is found by both passes, and at nearly the same place.
	sharedShare = 0.35
	// maxGain keeps a few coincidences among sparse fruit, or two like clusters, from passing for a pattern.
	maxGain = 6.0
	// driftCost is that of a bin's drift along the row in a metre.
	driftCost = 0.5
	// Two flights' barometers differ by barometerM as a standard deviation, or by anything at otherTakeOffCost.
	barometerM, otherTakeOffCost = 0.4, 5.0
	// Unrelated fruit reaches overruleScore hardly ever, and refineScore one time in ten. The lower is enough where
	// telemetry already gives two bands, since a false overlap is then no worse than the barometer's.
	overruleScore, refineScore = 12.0, 6.0
	// A shift also needs this many times the score of any to another height.
	minRatio = 2.0
)

// The choice of rows. Costs are negative logarithms of odds, so 1 makes a choice 2.7 times less likely.
const (
	// GPS error has this standard deviation on each axis, and forgets itself over gpsMemoryMS. By gpsJump it does so between passes.
	gpsSigmaM, gpsMemoryMS, gpsJump = 1.3, 180_000, 0.15
	// passSigmaM is a pass's own error, from its distance and from how the row was drawn.
	passSigmaM = 0.5
	// maxResidualM is the farthest that a pass is moved to meet a row.
	maxResidualM = 4.5
	// minOverlapShare of the best overlap keeps out rows that a pass only touches, such as the next block's.
	minOverlapShare = 0.3
	// Pilots seldom film what is not on the map, repeat a side at once, skip rows, or resume in the wrong row.
	noRowCost, bareNoRowCost    = 7.0, 2.5
	repeatCost, laterRepeatCost = 2.0, 0.6
	skipCost, laterSkipCost     = 1.2, 0.4
	strayCost                   = 3.0
	resumeM, historyPasses      = 10.0, 12
	// They do fly a side again for the part of the trees that ran out of the picture.
	stackCost = -2.0
	// doubtfulShare of the row spacing is the residual from which a choice is flagged.
	doubtfulShare = 0.4
)
