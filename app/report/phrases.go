package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bushel/schemas"
)

// leastShare of the fruit is worth showing, since it rounds to 1 %.
const leastShare = 0.005

func calibration(y schemas.Yield) string {
	if !y.Calibrated {
		return "uncalibrated"
	}
	return fmt.Sprintf("calibrated by a factor of %.2f", y.Factor)
}

// MassOf gives the mean mass, and where it comes from.
func (m measures) MassOf(y schemas.Yield) string {
	text := m.Mass.With(y.MassG) + " a fruit " + cmp.Or(map[schemas.MassSource]string{
		schemas.MassSet: "as set", schemas.MassDiameter: "by its diameter", schemas.MassWeighed: "as weighed", schemas.MassMixed: "on average, from sources that differ by block",
	}[y.MassFrom], "assumed")
	if y.PickingDate != "" && (y.MassFrom == schemas.MassDiameter || y.MassFrom == schemas.MassWeighed) {
		text += " and grown to picking"
	}
	return text
}

// Interval gives the crop's interval, and what it takes in.
func (m measures) Interval(y schemas.Yield) string {
	if y.Tonnes == 0 {
		return ""
	}
	text := fmt.Sprintf("The 95 %% interval of %s to %s takes in ", m.Crop.Of(y.TonnesLow), m.Crop.With(y.TonnesHigh))
	switch {
	case y.MassFrom == schemas.MassMixed:
		return text + "the number of fruit and, in blocks that were measured, its size and its growth to any picking date."
	case y.MassFrom != schemas.MassDiameter && y.MassFrom != schemas.MassWeighed:
		return text + "the number of fruit, and no error in its mass."
	case y.PickingDate == "":
		return text + "the number of fruit and its size."
	}
	return text + "the number of fruit, its size, and its growth to picking."
}

// Shortfall says how much of a total was not flown for itself.
func (m measures) Shortfall(y schemas.Yield) string {
	var sentences []string
	if y.Borrowed > 0 {
		sentences = append(sentences, fmt.Sprintf("Borrowed from like blocks, for those never flown: %s fruit, or %s.",
			whole(y.Borrowed), percent(float64(y.Borrowed)/float64(y.Fruit))))
	}
	if y.MissingHa > 0 {
		sentences = append(sentences, fmt.Sprintf("Missing from every figure, for lack of a like block: %s.", m.Area.With(y.MissingHa)))
	}
	return strings.Join(sentences, " ")
}

// standing says why a block has no figure of its own; it is empty if it has.
func standing(b schemas.BlockYield) string {
	const most = 3
	switch {
	case len(b.BorrowedFrom) > most:
		return fmt.Sprintf("borrowed from %d blocks", len(b.BorrowedFrom))
	case len(b.BorrowedFrom) > 0:
		return "borrowed from " + strings.Join(b.BorrowedFrom, ", ")
	case b.Coverage > 0:
		return ""
	case b.NonBearing:
		return "non-bearing"
	}
	return "not flown"
}

func cultivarName(c schemas.CultivarYield) string { return cmp.Or(c.Cultivar, "unnamed") }

// packedOn says which day a pack-out is of.
func packedOn(y schemas.Yield) string {
	if y.PickingDate == "" {
		return "as measured"
	}
	return "at picking"
}

// Grade names a class of diameters.
func (m measures) Grade(g schemas.Grade) string {
	switch {
	case m.Diameter.size == 1:
		return g.Name
	case g.FromMM == 0:
		return "under " + m.Diameter.Exact(g.ToMM)
	case strings.HasSuffix(g.Name, "and over"):
		return m.Diameter.Exact(g.FromMM) + " and over"
	}
	return m.Diameter.bare(g.FromMM) + " to " + m.Diameter.Exact(g.ToMM)
}

// Minimum names the least size that is packed, which the blocks of a sum need not share.
func (m measures) Minimum(p *schemas.Packout, blocks []schemas.BlockYield) string {
	if !slices.ContainsFunc(blocks, func(b schemas.BlockYield) bool { return tenths(b.Harvest.MinSizeMM) == p.Undersize.ToMM }) {
		return "its block's minimum size"
	}
	return "the minimum of " + m.Diameter.Exact(p.Undersize.ToMM)
}

// unsized names the blocks that have a crop and no sizes.
func unsized(blocks []schemas.BlockYield) (names []string) {
	for _, block := range blocks {
		if block.Tonnes > 0 && block.Packout == nil {
			names = append(names, block.Name)
		}
	}
	return names
}

// fate says what became of a record.
func fate(r schemas.RecordUse) string {
	switch {
	case r.Unused != "":
		return "not used: " + r.Unused
	case r.Survey == "":
		return "shows growth"
	}
	return "in survey " + r.Survey
}

// used gives a flight's used fruit, and what it adds beyond its count.
func used(f schemas.FlightUse) string {
	if f.UsedAgain == 0 {
		return whole(f.Used)
	}
	return fmt.Sprintf("%s (+%s more)", whole(f.Used), whole(f.UsedAgain))
}

// comparisons gives the lines of an issued forecast: the whole, the picked part if that is less, and the picked blocks.
func comparisons(o schemas.Outcome) []schemas.Comparison {
	lines := []schemas.Comparison{{Tonnes: o.Tonnes, TonnesLow: o.TonnesLow, TonnesHigh: o.TonnesHigh}}
	if o.Total != nil && len(o.Unpicked) == 0 {
		lines[0] = *o.Total
	} else if len(o.Blocks) > 1 {
		lines = append(lines, *o.Total)
		lines[1].Block = "picked blocks"
	}
	lines[0].Block = "orchard"
	for _, c := range o.Blocks {
		if c.IssuedAs != "" {
			c.Block += " (was " + c.IssuedAs + ")"
		}
		lines = append(lines, c)
	}
	return lines
}

func signed(share float64) string { return fmt.Sprintf("%+.1f %%", 100*share) }

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
