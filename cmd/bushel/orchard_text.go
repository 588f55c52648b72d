package main

import (
	"strings"
	"unicode"

	"bushel/internal/orchard"
)

// orchardText lists an orchard's blocks.
func orchardText(o *orchard.Orchard) string {
	g := orchard.NewGround(o)
	lengthsM := make([]float64, len(o.Blocks))
	for _, row := range g.Rows {
		lengthsM[row.Block] += row.LengthM()
	}
	return plain(o.Name) + "\n" + tabulate("BLOCK\tID\tCULTIVAR\tHA\tROWS\tFIRST\tLAST\tMETRES", func(row func(string, ...any)) {
		for b, block := range o.Blocks {
			row("%s\t%s\t%s\t%.2f\t%d\t%s\t%s\t%.0f", plain(block.Name), block.ID, plain(block.Cultivar), g.AreasHa[b],
				len(block.Rows), plain(block.Rows[0].Name), plain(block.Rows[len(block.Rows)-1].Name), lengthsM[b])
		}
	})
}

// plain keeps a user's text from moving a terminal's cursor.
func plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
