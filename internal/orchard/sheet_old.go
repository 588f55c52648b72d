package orchard

import (
	"cmp"
	"io"

	"bushel/internal/files/table"
)

// ReadPanels reads hand counts from CSV or XLSX.
func ReadPanels(r io.Reader) ([]Panel, error) {
	return readRecords(r, "block, row, from_m, to_m and fruit", func(header table.Row) func(table.Row) (Panel, error) {
		block, row, survey := header.Column("block", "block name"), header.Column("row", "row number", "row no"), header.Column("survey")
		from, to := header.Column("from_m", "start_m", "from", "start"), header.Column("to_m", "end_m", "to", "end")
		fruit := header.Column("fruit", "hand count", "fruit count", "count", "fruits", "apples")
		if min(row, from, to, fruit) < 0 {
			return nil
		}
		return func(line table.Row) (Panel, error) {
			fromM, err1 := measure(line, from, "m")
			toM, err2 := measure(line, to, "m")
			count, err3 := line.Count(fruit)
			return Panel{Record: Record{Block: line.Text(block), Survey: line.Text(survey)}, Row: line.Text(row), FromM: min(fromM, toM), ToM: max(fromM, toM), Fruit: count}, cmp.Or(err1, err2, err3, checkWidth(line, header))
		}
	})
}

// checkWidth catches a decimal comma between cells that commas separate, which would shift every later number.
func checkWidth(line, header table.Row) error {
	if _, err := line.Number(header.Width()); err == nil {
		return line.Errorf("more numbers than the header has columns; with decimal commas, separate the cells by semicolons")
	}
	return nil
}

// ReadWeights reads weighed samples from CSV or XLSX. Without a fruit column, each line is one fruit.
func ReadWeights(r io.Reader) ([]Weight, error) {
	return readRecords(r, "block, fruit, and mass_kg, mass_g or mass_lb", func(header table.Row) func(table.Row) (Weight, error) {
		block, survey := header.Column("block", "block name"), header.Column("survey")
		fruit := header.Column("fruit", "fruit count", "count", "fruits", "apples")
		mass, name, kilograms := -1, "", 0.0
		for _, unit := range []struct {
			name      string
			kilograms float64
		}{{"lb", 0.45359237}, {"g", 0.001}, {"kg", 1}} {
			if column := header.Column("mass_"+unit.name, "weight_"+unit.name); column >= 0 {
				mass, name, kilograms = column, unit.name, unit.kilograms
			}
		}
		if mass < 0 {
			return nil
		}
		return func(line table.Row) (Weight, error) {
			value, err := measure(line, mass, name)
			sample := Weight{Record: Record{Block: line.Text(block), Survey: line.Text(survey)}, Fruit: 1, MassKG: value * kilograms}
			if fruit >= 0 && err == nil {
				sample.Fruit, err = line.Count(fruit)
			}
			if err = cmp.Or(err, checkWidth(line, header)); err == nil && CheckMass(sample.MassG()) != nil {
				err = line.Errorf("%w", CheckMass(sample.MassG()))
			}
			return sample, err
		}
	})
}
