package track

const (
	// A canopy runs out of the picture if the fruit within edgeBand of the picture's height from its edge is at least
	// edgeDensity as dense as over the whole picture. Fewer than fewestJudged fruit say nothing.
	edgeBand, edgeDensity, fewestJudged = 0.08, 0.5, 50
)

// coverage adds up what the camera's path let it tell of the counted fruit, as each leaves the view.
type coverage struct {
	Fruit uint32
	// Flat had no parallax against the ground, and Top and Bottom hung at those edges of the picture.
	Flat, Top, Bottom uint32
}

// add takes a fruit, and half the picture's height.
func (c *coverage) add(f *fruit, halfHeight float64) {
	edge := float32(halfHeight * (1 - 2*edgeBand))
	c.Fruit++
	c.Flat += one(!f.Surveyed)
	c.Top, c.Bottom = c.Top+one(f.Place.Down < -edge), c.Bottom+one(f.Place.Down > edge)
}

func (c *coverage) warnings() (warnings []string) {
	if float64(c.Flat) > troubledShare*float64(c.Fruit) {
		warnings = append(warnings, "windfalls could not be told from fruit on the trees, so any in view are in the count: that takes pictures from a camera that moves along the row")
	}
	for _, edge := range []struct {
		name, pass string
		fruit      uint32
	}{{"top", "higher", c.Top}, {"bottom", "lower", c.Bottom}} {
		if c.Fruit >= fewestJudged && float64(edge.fruit) > edgeDensity*edgeBand*float64(c.Fruit) {
			warnings = append(warnings, "the canopy runs out of the "+edge.name+" of the picture, so the count is of part of it: add a "+edge.pass+" pass, or fly further from the row")
		}
	}
	return warnings
}
