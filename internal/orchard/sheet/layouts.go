package sheet

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"bushel/internal/files/table"
	"bushel/internal/orchard"
	"bushel/internal/orchard/unit"
)

func layoutOf(kind orchard.Kind) layout {
	return map[orchard.Kind]layout{
		orchard.KindPanels:  {"block, row, fruit, and from_m, to_m or tree or from_tree, to_tree", openPanels},
		orchard.KindWeights: {"block, fruit, and mass_kg, mass_g, mass_lb or mass_oz", openWeights},
		orchard.KindSizes:   {"block, date, and diameter_mm, diameter_cm or diameter_in", openSizes},
		orchard.KindPicked:  {"block, date, and bins, tonnes, kg, lb or bushels", openPicked},
	}[kind]
}

const (
	apples = "(?:fruits?|apples?)"
	mass   = "(?:mass|weight|wt)"
	mean   = "(?:mean|average|avg|ave|av)"
	number = "(?:number|no|nr|num)"
)

var (
	rowHeading      = headed("row|row" + number)
	fromHeading     = headed("(?:from|start)LENGTH?")
	toHeading       = headed("(?:to|end)LENGTH?")
	fromTreeHeading = headed("(?:from|first|start)tree"+number+"?|tree(?:from|start)", "tree"+number+"?|treeid")
	toTreeHeading   = headed("(?:to|last|end)tree" + number + "?|tree(?:to|end)")
	treesHeading    = headed("trees|" + number + "(?:of)?trees|treecount|treescounted")
	fruitHeading    = headed("fruit", "handcount|"+apples+"(?:count|counted|weighed|sampled)", "count|"+apples,
		"(?:"+number+"|n|count|total)(?:of)?"+apples, "n|samplesize|quantity|qty")

	totalMassHeading = headed("(?:total|sample|net|totalsample|totalfruit)?"+mass+"(?:total|of(?:the)?sample)?MASS?", "(?:total)?MASS")
	meanMassHeading  = headed(mean + apples + "?" + mass + "MASS?|" + mass + mean + "MASS?|" + mean + "?" + mass + "?MASS?(?:per" + apples + "|each)MASS?")
	fruitMassHeading = headed(apples + mass + "MASS?|" + mass + "of" + apples + "MASS?")

	diameterHeading = headed(apples+"?(?:diameter|diam|dia|calibre|caliber|caliper|calliper)LENGTH?", apples+"?sizeLENGTH?", "LENGTH")
	binsHeading     = headed("bins?(?:picked|harvested|count)?|(?:picked|harvested|total|" + number + "(?:of)?)bins")
	pickedHeading   = headed("(?:picked|harvested|total|net|yield|harvest)?" + "(?:" + mass + "MASS?|MASS)(?:picked|harvested)?")

	treeRange = regexp.MustCompile(`^(\d+) *(?:-|–|to) *(\d+)$`)
)

func openPanels(h *header) lineReader {
	row, fruit, from, to := h.find(rowHeading), h.find(fruitHeading), h.find(fromHeading), h.find(toHeading)
	first, last, trees := h.find(fromTreeHeading), h.find(toTreeHeading), &column{at: -1}
	byMetres := from.found() && to.found()
	if !byMetres && !last.found() {
		trees = h.find(treesHeading)
	}
	if !row.found() || !fruit.found() || !byMetres && !first.found() && !trees.found() {
		return nil
	}
	return func(line table.Row) (orchard.Measurement, error) {
		if line.Text(fruit.at) == "" && line.Text(row.at) != "" {
			return nil, errUncounted
		}
		p := &orchard.Panel{Row: nameIn(line, row)}
		var err1, err2, err3 error
		if p.Fruit, err3 = line.Count(fruit.at); byMetres && (line.Text(from.at)+line.Text(to.at) != "" || !first.found()) {
			p.FromM, err1 = from.read(line, unit.Metre, cmp.Or(to.unit, unit.Metre))
			p.ToM, err2 = to.read(line, unit.Metre, cmp.Or(from.unit, unit.Metre))
			p.FromM, p.ToM = min(p.FromM, p.ToM), max(p.FromM, p.ToM)
			if line.Text(first.at) != "" && line.Text(last.at) != "" && cmp.Or(err1, err2) == nil {
				p.FromTree, p.ToTree, err1 = readTrees(line, first.at, last.at, -1)
			}
		} else {
			p.FromTree, p.ToTree, err1 = readTrees(line, first.at, last.at, trees.at)
		}
		return p, cmp.Or(err1, err2, err3)
	}
}

// readTrees reads one tree, a range in one cell, or a first tree with a last one or with a number of trees.
func readTrees(line table.Row, first, last, trees int) (from, to int, err error) {
	var err2 error
	if ends := treeRange.FindStringSubmatch(cmp.Or(line.Text(first), line.Text(trees))); ends != nil {
		from, err = line.With(0, ends[1]).Count(0)
		to, err2 = line.With(0, ends[2]).Count(0)
	} else if first < 0 {
		return 0, 0, line.Errorf("%.40q does not say which trees; write a range such as 11-15, or add the column from_tree", line.Text(trees))
	} else if from, err = line.Count(first); line.Text(last) != "" {
		to, err2 = line.Count(last)
	} else if to = from; line.Text(trees) != "" {
		to, err2 = line.Count(trees)
		to = min(to, 1) * (from + to - 1)
	}
	if err = cmp.Or(err, err2); err == nil && min(from, to) < 1 {
		err = line.Errorf("trees are numbered from 1")
	}
	return min(from, to), max(from, to), err
}

func openWeights(h *header) lineReader {
	fruit, weight := h.find(fruitHeading), h.find(totalMassHeading)
	isMean := func(float64) bool { return false }
	if !weight.found() {
		weight, isMean = h.find(meanMassHeading), func(float64) bool { return true }
	}
	if !weight.found() {
		// "Fruit weight" is one fruit's in the trade, unless no fruit weighs so much.
		weight, isMean = h.find(fruitMassHeading), func(massG float64) bool { return orchard.CheckMass(massG) == nil }
	}
	if !weight.found() {
		return nil
	}
	read := func(line, massLine table.Row) (*orchard.Weight, error) {
		massG, err := weight.read(massLine, unit.Gram, 0)
		w := &orchard.Weight{Fruit: 1, MassKG: massG / 1000}
		if err == nil && fruit.found() {
			w.Fruit, err = line.Count(fruit.at)
		}
		if isMean(massG) {
			w.MassKG *= float64(w.Fruit)
		}
		if w.Fruit == 1 {
			w.MassesG = []float64{massG}
		}
		if err == nil && w.Fruit == 0 {
			err = line.Errorf("a sample of no fruit has no mass")
		}
		return w, cmp.Or(err, at(line, orchard.CheckMass(w.MassG())))
	}
	var run []float64 // the masses of the latest lines whose fruit are 1, 2 and so on
	return func(line table.Row) (orchard.Measurement, error) {
		w, err := read(line, line)
		// Grams with a mark before three digits are thousands, unless an apple can be the decimals.
		if thousands, marked := line.AsThousands(weight.at); err != nil && marked && weight.unit == unit.Gram {
			w, err = read(line, thousands)
		}
		if w.Fruit != len(run)+1 {
			run = nil
		}
		if w.Fruit == len(run)+1 {
			run = append(run, w.MassKG)
		}
		if err == nil && len(run) == 3 && run[2] < 2*run[0] {
			err = line.Errorf("the column %.40q seems to number the fruit, not to count them; remove it, so that each line is one fruit", h.Text(fruit.at))
		}
		return w, err
	}
}

// leastBareMM is the least diameter without a unit that can only be in millimetres.
const leastBareMM = 15

func openSizes(h *header) lineReader {
	diameter, weight := h.find(diameterHeading), h.find(totalMassHeading)
	if !weight.found() {
		weight = h.find(fruitMassHeading)
	}
	if !diameter.found() {
		return nil
	}
	return func(line table.Row) (orchard.Measurement, error) {
		var assumed unit.Unit
		if bare, err := line.Number(diameter.at); err == nil && bare >= leastBareMM {
			assumed = unit.Millimetre
		}
		diameterMM, err := diameter.read(line, unit.Millimetre, assumed)
		s := &orchard.SizeSample{DiametersMM: []float64{diameterMM}}
		if err = cmp.Or(err, at(line, orchard.CheckDiameter(diameterMM))); err != nil || line.Text(weight.at) == "" {
			return s, err
		}
		// A wrong guess of grams cannot pass the check against the diameter.
		massG, err := weight.read(line, unit.Gram, unit.Gram)
		s.MassesG = []float64{massG}
		return s, cmp.Or(err, at(line, orchard.CheckFruit(diameterMM, massG)))
	}
}

func openPicked(h *header) lineReader {
	bins, weight := h.find(binsHeading), h.find(pickedHeading)
	if !bins.found() && !weight.found() {
		return nil
	}
	return func(line table.Row) (orchard.Measurement, error) {
		p := &orchard.Picked{}
		var err1, err2 error
		if line.Text(weight.at) != "" || !bins.found() {
			p.Tonnes, err1 = readPicked(line, weight)
		}
		if bins.found() && (line.Text(bins.at) != "" || line.Text(weight.at) == "") {
			p.Bins, err2 = line.Number(bins.at)
			err2 = cmp.Or(checkMark(line, bins.at), err2)
		}
		if err := cmp.Or(err1, err2); err != nil || p.Bins == 0 && p.Tonnes == 0 {
			return nil, err // a day on which nothing was picked
		} else if min(p.Bins, p.Tonnes) < 0 {
			return nil, at(line, errors.New("what was picked is below zero"))
		}
		return p, nil
	}
}

// readPicked gives tonnes. No one weighs a pick to a thousandth of a smaller unit, so there a comma marks thousands.
func readPicked(line table.Row, weight *column) (float64, error) {
	if thousands, marked := line.AsThousands(weight.at); marked && weight.unit != unit.Tonne {
		if !strings.Contains(line.Text(weight.at), ",") {
			return 0, checkMark(line, weight.at)
		}
		line = thousands
	}
	return weight.read(line, unit.Tonne, 0)
}

func checkMark(line table.Row, column int) error {
	if _, marked := line.AsThousands(column); marked {
		return line.Errorf("column %d: %q could mark thousands or decimals; write it without the mark, or with fewer decimals", column+1, line.Text(column))
	}
	return nil
}

// at adds the line to an error, if there is one.
func at(line table.Row, err error) error {
	if err != nil {
		err = line.Errorf("%w", err)
	}
	return err
}
