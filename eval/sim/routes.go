package sim

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	// HeadlandM is how far beyond a row's end a pass starts and stops, so that its first picture shows no fruit.
	HeadlandM = 2.2
	// standOffM is the middle of the alley.
	standOffM = RowSpacingM / 2
	// aboveM is the usual height of flight over the canopy, and aboveHeadlandM how far it runs on beyond a row's end.
	aboveM, aboveHeadlandM = 7.0, 3.0
)

// Pass flies sideways along a row side, facing it, through the given distances along it in turn.
func Pass(side RowSide, metresPerSecond, fromM float64, toM ...float64) Path {
	return Vantage{}.Pass(side, metresPerSecond, fromM, toM...)
}

// Above flies sideways over the canopy, looking down at a row side by 45 degrees.
func Above(side RowSide, heightM, metresPerSecond, fromM float64, toM ...float64) Path {
	return Vantage{HeightM: heightM}.Above(side, metresPerSecond, fromM, toM...)
}

// Routes lists the names that Route knows.
func Routes() []string {
	return []string{"sideways", "hover", "return", "wander", "oblique", "forward", "above", "orbit", "serpentine"}
}

// Route returns a usual way to fly. The serpentine takes in every row; the others keep to the vantage's row.
func (o *Orchard) Route(v Vantage, name string, metresPerSecond float64) (Path, error) {
	if name == "above" {
		return v.Above(RowSide{cmp.Or(v.Row, 1), Right}, metresPerSecond, -aboveHeadlandM, o.LengthM()+aboveHeadlandM), nil
	}
	v = o.complete(v)
	side, speed, headland := RowSide{v.Row, Right}, metresPerSecond, o.headlandM(v)
	length, start, end := o.LengthM(), -headland, o.LengthM()+headland
	// turned looks from the alley towards the row's far end, and so starts and stops early.
	turned := func(degrees, earlyM float64) Path {
		from, to := v.Facing(side, start-earlyM), v.Facing(side, end-earlyM)
		from.YawDegrees += degrees
		to.YawDegrees += degrees
		return Start(from).Along(side, to, speed)
	}
	switch name {
	case "sideways":
		return v.Pass(side, speed, start, end), nil
	case "hover":
		return v.Pass(side, speed, start, length/2).Hover(6).Along(side, v.Facing(side, end), speed), nil
	case "return":
		return v.Pass(side, speed, start, end, start), nil
	case "wander":
		return v.Pass(side, speed, start, 0.3*length).Hover(2).
			Along(side, v.Facing(side, 0.8*length), 1.5*speed).
			Along(side, v.Facing(side, 0.2*length), speed).
			Along(side, v.Facing(side, 0.5*length), 0.6*speed).
			Along(side, v.Facing(side, end), speed), nil
	case "oblique":
		return turned(35, headland), nil
	case "forward":
		return turned(90, 2*headland), nil
	case "orbit":
		return o.orbit(v, speed), nil
	case "serpentine":
		return o.Serpentine(v, o.Sides(), speed), nil
	}
	return nil, fmt.Errorf("unknown path %q: choose one of %s", name, strings.Join(Routes(), ", "))
}

// orbit flies once around a row, facing it all the way. Around a row of one tree, that is a circle.
func (o *Orchard) orbit(v Vantage, metresPerSecond float64) Path {
	const stepDegrees = 10
	first, last := TreeSpacingM/2, o.LengthM()-TreeSpacingM/2
	around := func(alongM, yaw float64) Pose {
		sin, cos := sinCos(yaw)
		return Pose{At: Vec{alongM - v.DistanceM*cos, rowY(v.Row) - v.DistanceM*sin, v.HeightM}, YawDegrees: yaw}
	}
	path := Start(around(first, -90))
	for half, side := range []Side{Right, Left} {
		along := [...]float64{last, first}[half]
		for turn := 0; turn <= 180; turn += stepDegrees {
			path = path.Along(RowSide{v.Row, side}, around(along, float64(-90-180*half-turn)), metresPerSecond)
		}
	}
	return path
}

// Serpentine takes off outside the block, flies the row sides in turn with a turn in the headland after each, and
// comes home over the middle of the block. Two of them over different sides make a flight with a change of battery.
func (o *Orchard) Serpentine(v Vantage, sides []RowSide, metresPerSecond float64) Path {
	const transitSpeed, transitHeightM, homePitchDegrees = 3, 4.5, -35
	v = o.complete(v)
	home := Pose{At: Vec{-6, -RowSpacingM, 0.2}}
	aloft := home
	aloft.At.Z = v.HeightM
	path := Start(home).Hover(1).To(aloft, 1)
	from, to := -o.headlandM(v), o.LengthM()+o.headlandM(v)
	for _, side := range sides {
		path = path.To(v.Facing(side, from), transitSpeed).Along(side, v.Facing(side, to), metresPerSecond)
		from, to = to, from
	}
	over := path.last().Pose
	over.At.Z, over.PitchDegrees = transitHeightM, homePitchDegrees
	path = path.To(over, 2)
	over.At.X, over.At.Y, over.YawDegrees = o.LengthM()/2, rowY(o.Rows)/2, -135
	path = path.To(over, transitSpeed)
	over.At.X, over.At.Y = home.At.X, home.At.Y
	home.YawDegrees = over.YawDegrees
	return path.To(over, transitSpeed).To(home, 2)
}
